"""The folders that Copilot reads, in the order of precedence, and the walk below them."""

from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from skillyard.agents.copilot.plugins import Plugin
from skillyard.agents.copilot.settings import DIRECTORIES, Settings, repository, spelling
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Notice, Reason, Root, Scope
from skillyard.agents.settings import absolute
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE

DIRECTORIES_VARIABLE = "COPILOT_SKILLS_DIRS"


class Origin(Enum):
    """Copilot's own kinds of root. They decide the order of the listing."""

    WORKING_FOLDER = auto()
    PARENT_FOLDER = auto()
    COPILOT_HOME = auto()
    AGENTS_HOME = auto()
    PLUGIN = auto()
    CUSTOM = auto()
    BUILTIN = auto()


class SearchPlace(NamedTuple):
    root: Root
    origin: Origin
    holds_commands: bool = False
    plugin: Plugin | None = None

    def files(self) -> list[Node]:
        return _command_files(self.root.folder) if self.holds_commands else _skill_files(self.root.folder)


def places(environment: AgentEnvironment, settings: Settings, plugins: list[Plugin]) -> list[SearchPlace]:
    """Those for skills and those for commands are each in their order. Any skill beats any command."""
    found = [
        place
        for owner in (".github", ".agents", ".claude")
        for place in _project_places(environment, owner, "skills")
    ]
    if environment.personal:
        found += _personal_places(environment, settings, plugins)
    return [*_project_places(environment, ".claude", "commands"), *found]


def _project_places(environment: AgentEnvironment, owner: str, kind: str) -> Iterator[SearchPlace]:
    home = Path(environment.at(environment.home).real)
    top = repository(environment)
    for folder in environment.folders_up_to(top or home):
        scope = Scope.PERSONAL if folder == home else Scope.PROJECT
        if scope is Scope.PERSONAL and (owner == ".claude" or not environment.personal):
            continue
        origin = Origin.WORKING_FOLDER if folder == environment.cwd else Origin.PARENT_FOLDER
        yield SearchPlace(Root(environment.at(folder / owner / kind), scope), origin, kind == "commands")


def _personal_places(
    environment: AgentEnvironment, settings: Settings, plugins: list[Plugin]
) -> Iterator[SearchPlace]:
    def root(path: Path, scope: Scope = Scope.PERSONAL) -> Root:
        return Root(environment.at(path), scope)

    yield SearchPlace(root(settings.folder / "skills"), Origin.COPILOT_HOME)
    if not settings.is_moved:
        yield SearchPlace(root(environment.home / ".agents/skills"), Origin.AGENTS_HOME)
    for plugin in plugins:
        for path in plugin.skill_folders:
            yield SearchPlace(root(path, Scope.PLUGIN), Origin.PLUGIN, plugin=plugin)
        for path in plugin.command_paths:
            yield SearchPlace(root(path, Scope.PLUGIN), Origin.PLUGIN, holds_commands=True, plugin=plugin)
    for path in custom_folders(environment, settings):
        yield SearchPlace(root(path), Origin.CUSTOM)


def custom_folders(environment: AgentEnvironment, settings: Settings) -> list[Path]:
    names = [*_named_by_variable(environment), *settings.texts(DIRECTORIES)]
    return [absolute(environment.cwd, name) for name in names]


def _named_by_variable(environment: AgentEnvironment) -> list[str]:
    value = environment.env.get(DIRECTORIES_VARIABLE, "") if environment.personal else ""
    return [name.strip() for name in value.split(",") if name.strip()]


def notices(environment: AgentEnvironment, settings: Settings) -> Iterator[Notice]:
    """Folders that the user would expect to be read."""

    def missing(names: list[str]) -> list[str]:
        return [name for name in names if not environment.at(absolute(environment.cwd, name)).is_folder]

    shared = environment.at(environment.home / ".agents/skills")
    if environment.personal and settings.is_moved and shared.children:
        text = "~/.agents/skills is not read while COPILOT_HOME is set"
        if shared.path not in custom_folders(environment, settings):
            yield Notice(Reason(text, f"run `copilot skill add {shared.path}`"))
    key = spelling(settings.user, DIRECTORIES)
    for name in missing(settings.user.get(list, DIRECTORIES) or []):
        yield Notice(
            settings.user.reason(f"`{key}` names {name}, which is no folder", _path_fix(name), key, name)
        )
    for name in missing(_named_by_variable(environment)):
        fix = f"{_path_fix(name)}, and put commas between paths"
        yield Notice(Reason(f"{DIRECTORIES_VARIABLE} names {name}, which is no folder", fix))


def _path_fix(name: str) -> str:
    return "write the full path, since `~` is not expanded" if name.startswith("~") else "correct the path"


def _skill_files(root: Node) -> list[Node]:
    """In the order of their paths. The search goes to any depth, but never into a skill."""
    files = []
    visited = set()
    pending = [root]
    while pending:
        folder = pending.pop()
        if folder.real in visited:
            continue
        visited.add(folder.real)
        if file := _skill_file(folder):
            files.append(file)
        else:
            inner = (child for child in folder.children.values() if child.is_folder and not _is_hidden(child))
            pending += sorted(inner, key=lambda child: child.name + "/", reverse=True)
    return files


def _skill_file(folder: Node) -> Node | None:
    """It compares names itself, so letter case counts on every disk."""
    file = folder.children.get(SKILL_FILE)
    return file if file and file.is_file else None


def _command_files(path: Node) -> list[Node]:
    """The Markdown files directly in a folder. A plugin can also name a single file."""
    nodes = [path] if path.is_file else path.children.values()
    return [
        node for node in nodes if node.is_file and node.name.lower().endswith(".md") and not _is_hidden(node)
    ]


def passed_over(root: Node, file: Node) -> str | None:
    if file.name != SKILL_FILE:
        return f"the file must be named {SKILL_FILE}, in just that spelling"
    for folder in file.ancestors():
        is_root = folder.path == root.path
        if not is_root and _is_hidden(folder):
            return "folders whose names start with a dot are skipped"
        if folder is not file.parent and _skill_file(folder):
            return (
                f"a {SKILL_FILE} directly in the skills folder hides all others"
                if is_root
                else "it lies inside another skill"
            )
        if is_root:
            break
    return None


def _is_hidden(node: Node) -> bool:
    return node.name.startswith(".")

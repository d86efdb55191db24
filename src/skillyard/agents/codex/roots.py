"""Where Codex looks for skills, and the walk below each root."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from skillyard.agents.codex.plugins import Plugin
from skillyard.agents.codex.settings import Layers, admin_folder
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Root, Scope
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE

SHARED_FOLDER = ".agents/skills"

MAX_DEPTH = 6
MAX_FOLDERS = 2_000
MAX_ENTRIES = 20_000


class SearchPlace(NamedTuple):
    root: Root
    plugin: Plugin | None = None

    @property
    def is_searched(self) -> bool:
        return not (self.plugin and (self.plugin.off or self.plugin.fault))


def places(environment: AgentEnvironment, layers: Layers, plugins: list[Plugin]) -> list[SearchPlace]:
    """In the order that numbers the aliases and decides under which root a file is listed."""
    found: dict[Path, SearchPlace] = {}

    def add(path: Path, scope: Scope, plugin: Plugin | None = None) -> None:
        found.setdefault(path, SearchPlace(Root(environment.at(path), scope), plugin))

    for folder in layers.folders:
        add(folder / "skills", Scope.PROJECT)
    if environment.personal:
        add(layers.home / "skills", Scope.PERSONAL)
        add(environment.home / SHARED_FOLDER, Scope.PERSONAL)
    add(layers.home / "skills/.system", Scope.BUILTIN)
    if environment.personal:
        add(admin_folder(environment) / "skills", Scope.ADMIN)
    owners = {folder: plugin for plugin in plugins for folder in plugin.skill_folders}
    for folder in sorted(owners, key=lambda path: path.parts):
        add(folder, Scope.PLUGIN, owners[folder])
    for folder in reversed(environment.folders_up_to(project_top(environment, layers))):
        add(folder / SHARED_FOLDER, Scope.PROJECT)
    return list(found.values())


def project_top(environment: AgentEnvironment, layers: Layers) -> Path:
    return environment.marked_root(*layers.markers) or environment.cwd


class RootScan(Struct):
    files: dict[str, Node] = field(default_factory=dict)
    """Each SKILL.md, by the real path of its folder."""
    folders: list[Node] = field(default_factory=list)
    """All that were entered."""
    limit_reached: str | None = None


@lru_cache(maxsize=32)  # `passed_over` asks again for each skill that was missed
def scan(root: Node) -> RootScan:
    """Breadth first, in the order of names, within limits."""
    result = RootScan()
    queue, visited, entries = [(root, 0)], {root.real}, 0
    for folder, depth in queue:
        result.folders.append(folder)
        for child in folder.children.values():
            entries += 1
            if entries > MAX_ENTRIES:
                result.limit_reached = f"{MAX_ENTRIES:,} files and folders"
                return result
            if child.name == SKILL_FILE and child.is_file:
                result.files[folder.real] = child
            elif child.is_folder and depth < MAX_DEPTH and child.name[0] != "." and child.real not in visited:
                visited.add(child.real)
                if len(queue) < MAX_FOLDERS:
                    queue.append((child, depth + 1))
                else:
                    result.limit_reached = f"{MAX_FOLDERS:,} folders"
    return result


def why_missed(root: Node, file: Node) -> str | None:
    result = scan(root)
    if file.name != SKILL_FILE:
        return f"the file must be named exactly {SKILL_FILE}"
    if file.parent and file.parent.real in result.files:
        return None
    folders = file.path.relative_to(root.path).parts[:-1]
    if any(name.startswith(".") for name in folders):
        return "Codex skips folders whose names start with a dot"
    if len(folders) > MAX_DEPTH:
        return f"Codex looks no more than {MAX_DEPTH} folders deep"
    if result.limit_reached:
        return f"Codex stops looking after {result.limit_reached} below one root"
    return None

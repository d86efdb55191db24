"""OpenCode's roots, and the walk below them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Notice, Reason, Root, Scope
from skillyard.agents.opencode import places
from skillyard.agents.opencode.config import Config
from skillyard.agents.settings import absolute
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE

_SWITCHES = {
    ".agents": ("OPENCODE_DISABLE_EXTERNAL_SKILLS",),
    ".claude": (
        "OPENCODE_DISABLE_EXTERNAL_SKILLS",
        "OPENCODE_DISABLE_CLAUDE_CODE",
        "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS",
    ),
}
_ON = ("1", "true", "yes", "on", "y")
_OFF = ("0", "false", "no", "off", "n")


class Source(NamedTuple):
    root: Root
    withheld: Reason | None = None


def sources(environment: AgentEnvironment, config: Config) -> list[Source]:
    """The project's first. OpenCode itself has no order of precedence."""
    found = [*_shared(environment), *_own(environment)]
    project = environment.marked_root(".git") or environment.cwd
    for path in config.merged.get("skills", {}).get("paths", []):
        folder = resolved(path, environment)
        scope = Scope.PROJECT if folder.is_relative_to(project) else Scope.PERSONAL
        found.append(Source(Root(environment.at(folder), scope)))
    found = [source for source in found if environment.personal or source.root.scope is Scope.PROJECT]
    return sorted(dict.fromkeys(found), key=lambda source: source.root.scope is not Scope.PROJECT)


def resolved(path: str, environment: AgentEnvironment) -> Path:
    """A relative path starts at the working folder, wherever the config file lies."""
    return absolute(environment.home, path[2:]) if path.startswith("~/") else absolute(environment.cwd, path)


def notices(environment: AgentEnvironment, config: Config) -> Iterator[Notice]:
    for switch in _SWITCHES[".claude"]:
        if environment.env.get(switch, "0") not in _ON + _OFF:
            yield Notice(
                Reason(f"{switch} is neither on nor off", "set it to 1 or 0, or unset it"), fatal=True
            )
    if not (winner := config.source("skills", "paths")):
        return
    paths = winner.tree["skills"]["paths"]
    for path in paths:
        if not environment.at(resolved(path, environment)).is_folder:
            fix = "correct it; a relative path starts at the folder that OpenCode is started in"
            yield Notice(winner.reason(f"{path} in skills.paths is not a folder", fix, "skills", path))
    for layer in config.layers:
        if set(layer.tree.get("skills", {}).get("paths", [])) - set(paths):
            text = f"this skills.paths is ignored, since the one in {winner.file.path} replaces it"
            yield Notice(layer.reason(text, "list all the folders there", "skills", "paths"))


def reads_hidden_folders(root: Node) -> bool:
    return root.name == "skills" and root.path.parent.name in _SWITCHES


def skill_files(root: Node) -> Iterator[Node]:
    """At any depth, each by its shortest path."""
    hidden_too = reads_hidden_folders(root)
    folders, seen = [root], {root.real}
    for folder in folders:
        for child in folder.children.values():
            if child.is_folder and child.real not in seen and (hidden_too or not child.name.startswith(".")):
                seen.add(child.real)
                folders.append(child)
            elif child.is_file and child.name == SKILL_FILE:
                yield child


def _shared(environment: AgentEnvironment) -> Iterator[Source]:
    """The folders that other agents read too."""
    folders = {folder: places.scope_of(folder, environment) for folder in places.climbed(environment)}
    folders.setdefault(environment.home, Scope.PERSONAL)
    for folder, scope in folders.items():
        for name, switches in _SWITCHES.items():
            switch = next((switch for switch in switches if environment.env.get(switch) in _ON), None)
            yield Source(Root(environment.at(folder / name / "skills"), scope), _switched_off(switch))


def _own(environment: AgentEnvironment) -> Iterator[Source]:
    switch = "OPENCODE_DISABLE_PROJECT_CONFIG" if places.project_config_is_off(environment) else None
    folders = {places.global_folder(environment): Scope.PERSONAL} | places.own_folders(environment)
    for folder, scope in folders.items():
        withheld = _switched_off(switch if scope is Scope.PROJECT else None)
        for name in ("skills", "skill"):
            yield Source(Root(environment.at(folder / name), scope), withheld)


def _switched_off(variable: str | None) -> Reason | None:
    return Reason(f"{variable} turns its folder off", "unset that variable") if variable else None

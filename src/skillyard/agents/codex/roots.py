"""Where Codex looks for skills."""

from dataclasses import dataclass
from pathlib import Path

from skillyard.agents.codex.layers import Layers, admin_folder
from skillyard.agents.codex.plugins import Plugin
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Root, Scope

SHARED_FOLDER = ".agents/skills"


@dataclass(frozen=True)
class SearchPlace:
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

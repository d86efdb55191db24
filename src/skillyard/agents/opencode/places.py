"""The folders in which OpenCode looks for settings and skills."""

import sys
from pathlib import Path

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Scope

_ADMIN_FOLDERS = {"darwin": "Library/Application Support/opencode", "win32": "ProgramData/opencode"}


def global_folder(environment: AgentEnvironment) -> Path:
    return environment.folder_from("XDG_CONFIG_HOME", environment.home / ".config") / "opencode"


def admin_folder(environment: AgentEnvironment) -> Path:
    return environment.system_root / _ADMIN_FOLDERS.get(sys.platform, "etc/opencode")


def climbed(environment: AgentEnvironment) -> list[Path]:
    """The working folder and its parents, up to the repository's top or else the disk's."""
    repository = environment.marked_root(".git")
    folders = environment.folders_up_to(repository)
    if environment.personal or repository:
        return folders
    above_the_project = {environment.home, *environment.home.parents}
    return [folder for folder in folders if folder == environment.cwd or folder not in above_the_project]


def project_config_is_off(environment: AgentEnvironment) -> bool:
    return environment.env.get("OPENCODE_DISABLE_PROJECT_CONFIG", "").lower() in ("1", "true")


def scope_of(folder: Path, environment: AgentEnvironment) -> Scope:
    """The scope of what lies in a climbed folder. Outside a repository, the climb may pass the home."""
    is_home = environment.at(folder).real == environment.at(environment.home).real
    return Scope.PERSONAL if is_home and environment.personal else Scope.PROJECT


def own_folders(environment: AgentEnvironment) -> dict[Path, Scope]:
    """The `.opencode` folders and OPENCODE_CONFIG_DIR, as read: a farther one overrides a nearer."""
    folders = {folder / ".opencode": scope_of(folder, environment) for folder in climbed(environment)}
    if environment.personal:
        folders.setdefault(environment.home / ".opencode", Scope.PERSONAL)
        if environment.env.get("OPENCODE_CONFIG_DIR"):
            folders.setdefault(
                environment.folder_from("OPENCODE_CONFIG_DIR", environment.cwd), Scope.PERSONAL
            )
    return folders

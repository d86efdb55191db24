"""The folders in which OpenCode looks for settings and skills."""

import sys
from pathlib import Path

from skillyard.agents.listing import Scope
from skillyard.agents.situation import Situation

_ADMIN_FOLDERS = {"darwin": "Library/Application Support/opencode", "win32": "ProgramData/opencode"}


def global_folder(situation: Situation) -> Path:
    return situation.folder_from("XDG_CONFIG_HOME", situation.home / ".config") / "opencode"


def admin_folder(situation: Situation) -> Path:
    return situation.system_root / _ADMIN_FOLDERS.get(sys.platform, "etc/opencode")


def climbed(situation: Situation) -> list[Path]:
    """The working folder and its parents, up to the repository's top or else the disk's."""
    repository = situation.marked_root(".git")
    folders = situation.folders_up_to(repository)
    if situation.personal or repository:
        return folders
    above_the_project = {situation.home, *situation.home.parents}
    return [folder for folder in folders if folder == situation.cwd or folder not in above_the_project]


def project_config_is_off(situation: Situation) -> bool:
    return situation.env.get("OPENCODE_DISABLE_PROJECT_CONFIG", "").lower() in ("1", "true")


def scope_of(folder: Path, situation: Situation) -> Scope:
    """The scope of what lies in a climbed folder. Outside a repository, the climb may pass the home."""
    is_home = situation.at(folder).real == situation.at(situation.home).real
    return Scope.PERSONAL if is_home and situation.personal else Scope.PROJECT


def own_folders(situation: Situation) -> dict[Path, Scope]:
    """The `.opencode` folders and OPENCODE_CONFIG_DIR, as read: a farther one overrides a nearer."""
    folders = {folder / ".opencode": scope_of(folder, situation) for folder in climbed(situation)}
    if situation.personal:
        folders.setdefault(situation.home / ".opencode", Scope.PERSONAL)
        if situation.env.get("OPENCODE_CONFIG_DIR"):
            folders.setdefault(situation.folder_from("OPENCODE_CONFIG_DIR", situation.cwd), Scope.PERSONAL)
    return folders

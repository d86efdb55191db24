"""Which configuration files Codex reads, and which projects it trusts."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.settings import SettingsFile
from skillyard.skill.disk import read_limited

CONFIG_FILE = "config.toml"
MANAGED_FILE = "managed_config.toml"


@dataclass(frozen=True)
class Layers:
    home: Path
    """Codex's own folder."""
    user: SettingsFile
    projects: list[SettingsFile]
    """Of each folder from the working one up to the project's top, if Codex trusts it."""
    untrusted: list[SettingsFile]
    in_force: list[SettingsFile]
    """Strongest first."""
    markers: list[str]
    """The names that mark the top of a project."""
    folders: list[Path]
    """The project's `.codex` folders, nearest first. They need not exist."""


def own_folder(environment: AgentEnvironment) -> Path:
    return environment.folder_from("CODEX_HOME", environment.home / ".codex")


def admin_folder(environment: AgentEnvironment) -> Path:
    return environment.system_root / ("ProgramData/OpenAI/Codex" if os.name == "nt" else "etc/codex")


def load(environment: AgentEnvironment) -> Layers:
    def outside_project(path: Path) -> SettingsFile:
        return environment.reader.toml(path) if environment.personal else SettingsFile(path)

    home = own_folder(environment)
    user = outside_project(home / CONFIG_FILE)
    managed, defaults = (outside_project(admin_folder(environment) / n) for n in (MANAGED_FILE, CONFIG_FILE))
    markers = _markers([managed, user, defaults])
    # For its configuration, Codex counts a `.git` folder only if that has a HEAD.
    top = next((f for f in environment.folders_up_to(None) if _is_top(f, markers)), environment.cwd)
    folders = [f / ".codex" for f in environment.folders_up_to(top)]
    folders = [folder for folder in folders if os.path.realpath(folder) != os.path.realpath(home)]

    levels = trust_levels(defaults) | trust_levels(user)
    repository = main_checkout(environment)
    trusted: list[SettingsFile] = []
    untrusted: list[SettingsFile] = []
    for folder in folders:
        keys = (trust_key(place) for place in (folder.parent, top, repository) if place)
        level = next((levels[key] for key in keys if key in levels), None)
        (trusted if level == "trusted" or not environment.personal else untrusted).append(
            environment.reader.toml(folder / CONFIG_FILE)
        )
    return Layers(home, user, trusted, untrusted, [managed, *trusted, user, defaults], markers, folders)


def trust_key(folder: Path | str) -> str:
    """Codex compares the text, so a final slash or a path through a link does not match."""
    return os.path.normcase(folder)


def trust_levels(file: SettingsFile) -> dict[str, str]:
    levels = {key: file.get(str, "projects", key, "trust_level") for key in file.get(dict, "projects") or {}}
    return {trust_key(key): level for key, level in levels.items() if level in ("trusted", "untrusted")}


def main_checkout(environment: AgentEnvironment) -> Path | None:
    """The top of the git repository. A linked worktree has the trust of the checkout it came from."""
    top = environment.marked_root(".git")
    if top is None or os.path.isdir(top / ".git"):
        return top
    with suppress(OSError, ValueError):
        pointer = read_limited(top / ".git").decode().removeprefix("gitdir:").strip()
        git_folder = Path(os.path.realpath(top / pointer))
        if git_folder.parent.name == "worktrees":
            return git_folder.parent.parent.parent
    return None


def _markers(files: list[SettingsFile]) -> list[str]:
    for file in files:
        markers = file.get(list, "project_root_markers")
        if markers is not None and all(isinstance(marker, str) for marker in markers):
            return markers
    return [".git"]


def _is_top(folder: Path, markers: list[str]) -> bool:
    return any(
        os.path.exists(folder / marker / "HEAD")
        if marker == ".git" and os.path.isdir(folder / marker)
        else os.path.exists(folder / marker)
        for marker in markers
    )

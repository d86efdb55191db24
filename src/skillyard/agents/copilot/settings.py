"""Copilot's settings files, and which of them count."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from skillyard.agents.copilot import AGENT
from skillyard.agents.copilot.releases import RELEASES, Traits
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.instructions import Instructions
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import SettingsFile, SettingsReader, absolute, texts_in

DISABLED = "disabledSkills"
DIRECTORIES = "skillDirectories"
PLUGINS = "enabledPlugins"
MARKETPLACES = "extraKnownMarketplaces"

_OLD_SPELLINGS = {DISABLED: "disabled_skills", DIRECTORIES: "skill_directories"}
_SHAPES: dict[str, tuple[type, Callable[[Any], bool], str]] = {
    DISABLED: (list, lambda item: isinstance(item, str), "a list of names"),
    DIRECTORIES: (list, lambda item: isinstance(item, str), "a list of folders"),
    PLUGINS: (dict, lambda item: isinstance(item, bool), "an object of true or false values"),
    MARKETPLACES: (dict, lambda item: isinstance(item, dict) and "source" in item, "an object of sources"),
}
_PROJECT_FILES = (  # later ones win
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
)
_USER_FILE = "settings.json in Copilot's home (~/.copilot)"


class Settings(NamedTuple):
    folder: Path
    """Copilot's home."""
    is_moved: bool
    """Whether COPILOT_HOME names another folder than the usual one."""
    user: SettingsFile
    state: SettingsFile
    """`config.json`, in which Copilot keeps its installed plugins and trusted folders."""
    project_folder: Path
    project: list[SettingsFile]
    trusted: bool
    reader: SettingsReader
    traits: Traits

    @property
    def layers(self) -> list[SettingsFile]:
        """The files that can switch plugins. Later ones win."""
        return [self.user, *(self.project if self.trusted else [])]

    @property
    def disabled(self) -> list[str]:
        return self.texts(DISABLED)

    def texts(self, key: str) -> list[str]:
        return texts_in(self.file_for(key).get(list, key))

    def file_for(self, key: str) -> SettingsFile:
        is_adopted = not self.traits.ignores_state_settings and self.state.get(list, key) is not None
        return self.state if is_adopted else self.user

    def disabled_by(self, name: str) -> Reason:
        fix = "run `copilot skill enable` with its name"
        file = self.file_for(DISABLED)
        return file.reason(f"turned off by `{DISABLED}`", fix, spelling(file, DISABLED), name)


def own_folder(environment: AgentEnvironment) -> Path:
    return environment.folder_from("COPILOT_HOME", environment.home / ".copilot")


def load(environment: AgentEnvironment) -> Settings:
    read = environment.reader.jsonc
    folder, usual = own_folder(environment), environment.home / ".copilot"
    user, state = SettingsFile(folder / "settings.json"), SettingsFile(folder / "config.json")
    if environment.personal:
        user, state = _checked(read(user.path)), read(state.path)
    top = repository(environment) or environment.cwd
    names = [name for name in _PROJECT_FILES if environment.personal or ".local" not in name]
    project = [_checked(read(top / name)) for name in names]
    trusted = _is_trusted(environment, state)
    traits = RELEASES.at(environment.version_of(AGENT))
    return Settings(folder, folder != usual, user, state, top, project, trusted, environment.reader, traits)


def repository(environment: AgentEnvironment) -> Path | None:
    """The git root. A folder that is merely called `.git` does not make one."""
    for folder in environment.folders_up_to(None):
        if os.path.isfile(folder / ".git") or os.path.isfile(folder / ".git/HEAD"):
            return folder
    return None


def spelling(file: SettingsFile, key: str) -> str:
    return key if f'"{key}"' in file.text else _OLD_SPELLINGS.get(key, key)


def _is_trusted(environment: AgentEnvironment, state: SettingsFile) -> bool:
    if not environment.personal or environment.env.get("COPILOT_ALLOW_ALL") == "true":
        return True
    names = texts_in(state.get(list, "trustedFolders"))
    folders = (absolute(environment.cwd, name) for name in names if os.path.isabs(name))
    return any(environment.cwd.is_relative_to(os.path.realpath(folder)) for folder in folders)


def _checked(file: SettingsFile) -> SettingsFile:
    """One value of the wrong type makes Copilot ignore the whole file."""
    data = {key: file.data[old] for key, old in _OLD_SPELLINGS.items() if old in file.data} | file.data
    for key, (container, is_valid, shape) in _SHAPES.items():
        if key in data and not _fits(data[key], container, is_valid):
            written = spelling(file, key)
            problem = file.reason(f"`{written}` in {file.path.name} is not {shape}", "correct it", written)
            return SettingsFile(file.path, problem=problem)
    return replace(file, data=data)


def _fits(value: Any, container: type, is_valid: Callable[[Any], bool]) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return isinstance(value, container) and all(map(is_valid, items))


def notices(settings: Settings) -> Iterator[Notice]:
    for file in (settings.state, settings.user, *settings.project):
        if file.problem:
            yield Notice(replace(file.problem, text=f"{file.problem.text}; Copilot ignores the whole file"))
    for file in (settings.state, *settings.project):
        for key in (DISABLED, DIRECTORIES):
            if file.data.get(key) and file is not settings.file_for(key):
                text = _why_ignored(settings, file, key)
                yield Notice(file.reason(text, f"put it in {_USER_FILE}", spelling(file, key)))
    for file in settings.project:
        if not settings.trusted and _is_copilots_own(file) and file.data.get(PLUGINS):
            text = f"a project's `{PLUGINS}` is ignored until the folder is trusted"
            yield Notice(file.reason(text, "start Copilot there and trust the folder", PLUGINS))


def _is_copilots_own(file: SettingsFile) -> bool:
    return file.path.parent.name == "copilot"


def _why_ignored(settings: Settings, file: SettingsFile, key: str) -> str:
    if file is settings.state:
        return f"`{key}` is ignored in config.json"
    if key == DISABLED and _is_copilots_own(file):
        return f"a project's `{key}` is ignored, except in interactive use of a trusted folder"
    return f"`{key}` is ignored in a project's {file.path.parent.name}/{file.path.name}"


def instructions(environment: AgentEnvironment) -> Instructions:
    folder = own_folder(environment)
    own = folder / "copilot-instructions.md"
    return AGENT.instructions._replace(personal=(own,), personal_rules=folder / "instructions")

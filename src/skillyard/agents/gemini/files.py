"""Where Gemini CLI keeps its files, and how strictly it reads them."""

import os
import stat
import sys
from pathlib import Path

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Reason
from skillyard.agents.settings import SettingsFile, SettingsReader

SETTINGS = Path(".gemini/settings.json")

_ADMIN_FOLDERS = {"darwin": "Library/Application Support/GeminiCli", "win32": "ProgramData/gemini-cli"}


def home(environment: AgentEnvironment) -> Path:
    return environment.folder_from("GEMINI_CLI_HOME", environment.home)


def user_settings(environment: AgentEnvironment) -> SettingsFile:
    return read(environment.reader, home(environment) / SETTINGS)


def project_settings(environment: AgentEnvironment) -> SettingsFile:
    return read(environment.reader, environment.cwd / SETTINGS)


def admin_files(environment: AgentEnvironment) -> tuple[Path, Path]:
    """The administrator's defaults and overrides."""
    folder = environment.system_root / _ADMIN_FOLDERS.get(sys.platform, "etc/gemini-cli")
    overrides = environment.folder_from("GEMINI_CLI_SYSTEM_SETTINGS_PATH", folder / "settings.json")
    defaults = overrides.parent / "system-defaults.json"
    return environment.folder_from("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", defaults), overrides


def is_open_to_others(file: Path, environment: AgentEnvironment) -> bool:
    """Whether anyone but root could have changed this file, in which case Gemini CLI skips it."""
    if os.name == "nt" or not os.path.exists(file):
        return False
    places = [place for place in (file, *file.parents) if place not in environment.system_root.parents]
    return any(s.st_uid or s.st_mode & (stat.S_IWGRP | stat.S_IWOTH) for s in map(os.stat, places))


def read(reader: SettingsReader, path: Path, *, comments: bool = True) -> SettingsFile:
    file = reader.json(path, bom=False, comments=comments)
    if not file.problem and not file.text.strip() and os.path.isfile(path):
        return SettingsFile(path, problem=Reason(f"{path.name} is empty", "write {} in it", path))
    return file

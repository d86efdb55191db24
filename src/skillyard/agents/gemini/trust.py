"""Whether Gemini CLI trusts the working folder. It reads nothing from a folder that it does not trust."""

import os
from pathlib import Path
from typing import NamedTuple

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.gemini import files
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import SettingsFile

_LEVELS = ("TRUST_FOLDER", "TRUST_PARENT", "DO_NOT_TRUST")
_FORCED_DISTRUST = {"GEMINI_RESTRICTED_MODE": "true", "GEMINI_CLI_TRUST_WORKSPACE": "false"}


class Rule(NamedTuple):
    written: str
    level: str
    folder: Path
    """The folder that it covers, with all below it."""


def rules_file(environment: AgentEnvironment) -> SettingsFile:
    default = files.home(environment) / ".gemini/trustedFolders.json"
    path = environment.folder_from("GEMINI_CLI_TRUSTED_FOLDERS_PATH", default)
    return files.read(environment.reader, path)


def covering(file: SettingsFile, environment: AgentEnvironment) -> list[Rule]:
    """The rules that cover the working folder."""
    rules = []
    for written, level in file.data.items():
        path = Path(os.path.normpath(environment.cwd / written))
        folder = path.parent if level == "TRUST_PARENT" else path
        is_valid = level in _LEVELS and "\0" not in written
        if is_valid and environment.cwd.is_relative_to(os.path.realpath(folder)):
            rules.append(Rule(written, level, folder))
    return rules


def judge(environment: AgentEnvironment, enabled: bool) -> tuple[Reason | None, list[Notice]]:
    """Why the folder is not trusted, if it is not, and what is wrong with the file of rules."""
    for variable, value in _FORCED_DISTRUST.items():
        if environment.env.get(variable) == value:
            return Reason(f"{variable}={value} makes the folder untrusted", "unset that variable"), []
    if environment.env.get("GEMINI_CLI_TRUST_WORKSPACE") == "true" or not enabled:
        return None, []
    file = rules_file(environment)
    return _distrust(file, environment), [Notice(problem, fatal=True) for problem in _problems(file)]


def _distrust(file: SettingsFile, environment: AgentEnvironment) -> Reason | None:
    # The longest path as written decides, even where it stands for its parent.
    rule = max(
        covering(file, environment), key=lambda rule: len(os.path.normpath(rule.written)), default=None
    )
    if rule is None:
        return Reason(
            "the folder is not trusted", "start gemini in the folder and choose to trust it", file.path
        )
    if rule.level == "DO_NOT_TRUST":
        return file.reason(
            "the folder is marked DO_NOT_TRUST", "change that to TRUST_FOLDER", f'"{rule.written}"'
        )
    return None


def _problems(file: SettingsFile) -> list[Reason]:
    if file.problem:
        return [file.problem]
    return [
        file.reason("a folder has an unknown trust level", f"use one of {', '.join(_LEVELS)}", f'"{written}"')
        for written, level in file.data.items()
        if level not in _LEVELS
    ]

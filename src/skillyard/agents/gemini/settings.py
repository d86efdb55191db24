"""Gemini CLI's settings files, merged as far as they bear on skills."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.gemini import AGENT, files, trust
from skillyard.agents.instructions import Instructions
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import SettingsFile, texts_in

FOLDER_TRUST = ("security", "folderTrust", "enabled")
SKILLS_ENABLED = ("skills", "enabled")
DISABLED = ("skills", "disabled")
BLOCK_GIT = ("security", "blockGitExtensions")

_FILE_NAME = ("context", "fileName")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{([^}:$]+)(?::-([^}$]*))?\})", re.ASCII)
_IGNORED = {
    ("admin", "skills", "enabled"): "use skills.enabled",
    ("experimental", "skills"): "use skills.enabled",
    ("skills", "paths"): "link those skills into .agents/skills",
    ("disabledSkills",): "use skills.disabled",
}


@dataclass
class Settings:
    environment: AgentEnvironment
    layers: list[SettingsFile] = field(default_factory=list)
    """The files in force, weakest first."""
    project: SettingsFile | None = None
    """The layer that the project gives, if it is trusted."""
    distrust: Reason | None = None
    notices: list[Notice] = field(default_factory=list)

    def source(self, *keys: str) -> SettingsFile | None:
        """The strongest file that sets these keys."""
        return next((file for file in reversed(self.layers) if file.get(object, *keys) is not None), None)

    def flag(self, keys: tuple[str, ...], *, default: bool) -> bool:
        file = self.source(*keys)
        value = self._expanded(file.get(object, *keys)) if file else default
        return value.lower() not in ("false", "") if isinstance(value, str) else bool(value)

    def disabled(self, file: SettingsFile) -> list[str]:
        return [self._expanded(name) for name in texts_in(file.get(object, *DISABLED))]

    def disabled_skills(self) -> dict[str, Reason]:
        """By name in lower case. The lists of all files add up."""
        return {
            name.lower(): file.reason("it is in skills.disabled", "remove it from that list", *DISABLED, name)
            for file in self.layers
            for name in self.disabled(file)
        }

    def all_off(self) -> Reason | None:
        """Why no skill at all is listed."""
        if (file := self.source(*SKILLS_ENABLED)) and not self.flag(SKILLS_ENABLED, default=True):
            return file.reason("skills.enabled is false", "set it to true", *SKILLS_ENABLED)
        if self.environment.env.get("GEMINI_PROMPT_AGENTSKILLS", "").strip().lower() in ("0", "false"):
            return Reason("GEMINI_PROMPT_AGENTSKILLS turns the list of skills off", "unset that variable")
        return None

    def _expanded(self, value: Any) -> Any:
        def lookup(found: re.Match[str]) -> str:
            text = self.environment.env.get(found[1] or found[2])
            return text or next(other for other in (found[3], text, found[0]) if other is not None)

        return _VARIABLE.sub(lookup, value) if isinstance(value, str) else value


def load(environment: AgentEnvironment) -> Settings:
    settings = Settings(environment)
    if environment.personal:
        defaults, overrides = (_admin_file(path, settings) for path in files.admin_files(environment))
        settings.layers = [defaults, files.user_settings(environment), overrides]
        settings.distrust, problems = trust.judge(environment, settings.flag(FOLDER_TRUST, default=True))
        settings.notices += problems
    if os.path.realpath(files.home(environment)) != str(environment.cwd):
        _add_project(files.project_settings(environment), settings)
    for file in settings.layers:
        settings.notices += _notices(file)
    if environment.env.get("GEMINI_SYSTEM_MD", "").strip().lower() not in ("", "0", "false"):
        text = "GEMINI_SYSTEM_MD replaces the system prompt, so skills are listed only where it asks for them"
        settings.notices.append(Notice(Reason(text, "keep ${AgentSkills} in that prompt")))
    return settings


def _admin_file(path: Path, settings: Settings) -> SettingsFile:
    if not files.is_open_to_others(path, settings.environment):
        return files.read(settings.environment.reader, path)
    fix = "let only root own and write to the file and the folders above it"
    settings.notices.append(Notice(Reason(f"{path.name} is ignored: others could change it", fix, path)))
    return SettingsFile(path)


def _add_project(file: SettingsFile, settings: Settings) -> None:
    if not settings.distrust:
        settings.project = file
        settings.layers.insert(-1, file)  # below the administrator's overrides
    elif file.problem:
        settings.notices.append(Notice(file.problem, fatal=True))
    elif "skills" in file.data:
        text = "the project's skill settings are ignored, since the folder is not trusted"
        settings.notices.append(Notice(file.reason(text, settings.distrust.fix, "skills")))


def _notices(file: SettingsFile) -> list[Notice]:
    notices = [Notice(file.problem, fatal=True)] if file.problem else []
    disabled = file.get(object, *DISABLED)
    if not isinstance(disabled, str | None) and texts_in(disabled) != disabled:
        text = "skills.disabled holds something other than names"
        notices.append(Notice(file.reason(text, "list each name in quotes", *DISABLED), fatal=True))
    return notices + [
        Notice(file.reason(f"{'.'.join(keys)} has no effect in a settings file", fix, *keys))
        for keys, fix in _IGNORED.items()
        if file.get(object, *keys) is not None
    ]


def instructions(environment: AgentEnvironment) -> Instructions:
    config, how = load(environment), AGENT.instructions
    also = tuple(name for name in file_names(config) if name != how.file)
    home = files.home(environment) / ".gemini"
    return how._replace(
        also=also,
        personal=tuple(home / name for name in (how.file, *also)),
        is_shut_out=config.distrust is not None,
    )


def file_names(config: Settings) -> list[str]:
    source = config.source(*_FILE_NAME)
    return texts_in(source.get(object, *_FILE_NAME)) if source else []

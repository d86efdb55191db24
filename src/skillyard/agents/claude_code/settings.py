"""Claude Code's settings files and variables, merged as it merges them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from skillyard.agents.claude_code import AGENT, places
from skillyard.agents.claude_code.parser import TRUE_WORDS
from skillyard.agents.claude_code.releases import RELEASES, Traits
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.instructions import Instructions
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import FLAG, Choice, SettingsFile, ValueKind

SKILL_KEYS = (
    "disableBundledSkills",
    "enabledPlugins",
    "skillListingBudgetFraction",
    "skillListingMaxDescChars",
    "skillOverrides",
)

_OVERRIDES = ("on", "name-only", "user-invocable-only", "off")
_MODES = ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan")


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**53


def _one_of(choices: tuple[str, ...]) -> ValueKind:
    return ValueKind(
        "one of " + ", ".join(f'"{choice}"' for choice in choices), lambda value: value in choices
    )


_TEXT = ValueKind("text in quotes", lambda value: isinstance(value, str))
_OBJECT = ValueKind("an object", lambda value: isinstance(value, dict))
_LIST = ValueKind("a list", lambda value: isinstance(value, list))
_COUNT = ValueKind("a whole number above 0", lambda value: is_number(value) and value > 0 and value % 1 == 0)

_KINDS = {
    "alwaysThinkingEnabled": FLAG,
    "apiKeyHelper": _TEXT,
    "cleanupPeriodDays": _COUNT,
    "disableAllHooks": FLAG,
    "disableBundledSkills": ValueKind(FLAG.wording, lambda value: value is None or isinstance(value, bool)),
    "disableWorkflows": FLAG,
    "enableAllProjectMcpServers": FLAG,
    "enabledPlugins": _OBJECT,
    "enabledPlugins.*": ValueKind(FLAG.wording, lambda value: isinstance(value, bool | list)),
    "env": _OBJECT,
    "includeCoAuthoredBy": FLAG,
    "model": _TEXT,
    "outputStyle": _TEXT,
    "permissions": _OBJECT,
    "permissions.additionalDirectories": _LIST,
    "permissions.allow": _LIST,
    "permissions.ask": _LIST,
    "permissions.defaultMode": _one_of(_MODES),
    "permissions.deny": _LIST,
    "skillListingBudgetFraction": ValueKind(
        "a number above 0 and at most 1", lambda value: is_number(value) and 0 < value <= 1
    ),
    "skillListingMaxDescChars": _COUNT,
    "skillOverrides": _OBJECT,
    "skillOverrides.*": _one_of(_OVERRIDES),
    "statusLine": _OBJECT,
}


class Settings(Struct):
    environment: AgentEnvironment
    files: list[SettingsFile]
    """Later ones win. A file that the program ignores is here, but empty."""
    state: SettingsFile
    traits: Traits
    notices: list[Notice] = field(default_factory=list)

    def get(self, *keys: str) -> Choice:
        for file in reversed(self.files):
            if (value := file.get(object, *keys)) is not None:
                return Choice(value, keys, file)
        return Choice()

    def table(self, key: str) -> dict[str, Choice]:
        """An object merged over all files, in the order in which its keys first appear."""
        return {
            name: Choice(value, (key, name), file)
            for file in self.files
            for name, value in (file.get(dict, key) or {}).items()
        }

    def variable(self, name: str) -> Choice:
        """An environment variable as text, empty if unset. `env` in a settings file beats the shell."""
        for file in (*reversed(self.files), self.state):
            if (value := file.get(object, "env", name)) is not None:
                return Choice(str(value), ("env", name), file)
        return Choice(self.environment.env.get(name, ""), (name,))

    def switch(self, variable: str, key: str | None = None) -> Choice | None:
        """The variable or settings key that turns something on, if either does."""
        if (found := self.variable(variable)).value.strip().lower() in TRUE_WORDS:
            return found
        return found if key and (found := self.get(key)).value else None

    @property
    def trusted(self) -> bool:
        """Whether the user has accepted the trust dialog for the project itself."""
        folders = (self.environment.cwd, places.main_checkout(self.environment) or self.environment.cwd)
        return not self.environment.personal or any(
            self.state.get(bool, "projects", folder.as_posix(), "hasTrustDialogAccepted")
            for folder in folders
        )


def load(environment: AgentEnvironment) -> Settings:
    state_path = places.state_file(environment)
    state = environment.reader.json(state_path) if environment.personal else SettingsFile(state_path)
    settings = Settings(environment, [], state, RELEASES.at(environment.version_of(AGENT)))
    if state.problem:
        settings.notices.append(Notice(state.problem, fatal=True))
    for path in _paths(environment):
        file = environment.reader.json(path)
        faults = list(invalid_values(file))
        if problem := file.problem:
            faults.append(replace(problem, text=f"{problem.text}; none of its settings are counted"))
        settings.notices += map(Notice, faults)
        settings.files.append(SettingsFile(path) if faults else file)
    settings.notices += _misplaced(settings)
    return settings


def managed_paths(environment: AgentEnvironment) -> list[Path]:
    folder = places.managed_folder(environment)
    drop_ins = environment.at(folder / "managed-settings.d").children.values()
    return [
        folder / "managed-settings.json",
        *(node.path for node in drop_ins if node.name.endswith(".json") and not node.name.startswith(".")),
    ]


def _paths(environment: AgentEnvironment) -> list[Path]:
    project = environment.cwd / ".claude/settings.json"
    if not environment.personal:
        return [project]
    paths = [
        places.config_folder(environment) / "settings.json",
        project,
        environment.cwd / ".claude/settings.local.json",
        (places.main_checkout(environment) or environment.cwd) / ".claude/settings.local.json",
        *managed_paths(environment),
    ]
    return list(dict.fromkeys(paths))


def _misplaced(settings: Settings) -> list[Notice]:
    """Skill settings in files that look as if they counted."""
    environment = settings.environment
    move = f"move it to {places.config_folder(environment) / 'settings.json'}"
    suspects = [(settings.state, "is not read from this file", move)]
    if environment.personal:
        local = environment.reader.json(places.config_folder(environment) / "settings.local.json")
        suspects.append((local, "is not read from this file", move))
    if checkout := environment.marked_root(".git"):
        shared = environment.reader.json(checkout / ".claude/settings.json")
        suspects.append((shared, "does not apply in a subfolder", "start in the project's root"))
    read = {file.path for file in settings.files}
    return [
        Notice(file.reason(f"`{key}` {why}", fix, key))
        for file, why, fix in suspects
        for key in SKILL_KEYS
        if key in file.data and file.path not in read
    ]


def invalid_values(file: SettingsFile) -> Iterator[Reason]:
    """Each makes Claude Code ignore the whole file."""
    for keys, kind, value in _checked_values(file.data):
        if kind and not kind.accepts(value):
            text = f"`{'.'.join(keys)}` has an invalid value, so all of {file.path.name} is ignored"
            yield file.reason(text, f"make it {kind.wording}", *keys)


def _checked_values(data: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], ValueKind | None, Any]]:
    for key, value in data.items():
        yield (key,), None if "." in key else _KINDS.get(key), value
        for inner, inner_value in value.items() if isinstance(value, dict) else ():
            yield (key, inner), _KINDS.get(f"{key}.{inner}", _KINDS.get(f"{key}.*")), inner_value


def instructions(environment: AgentEnvironment) -> Instructions:
    folder = places.config_folder(environment)
    return AGENT.instructions._replace(personal=(folder / "CLAUDE.md",), personal_rules=folder / "rules")

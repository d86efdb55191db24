"""Claude Code's settings files and variables, merged as it merges them."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from skillyard.agents.claude_code import places, validity
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Notice
from skillyard.agents.settings import Choice, SettingsFile

SKILL_KEYS = (
    "disableBundledSkills",
    "enabledPlugins",
    "skillListingBudgetFraction",
    "skillListingMaxDescChars",
    "skillOverrides",
)
_TRUE_WORDS = ("1", "true", "yes", "on")


@dataclass
class Settings:
    environment: AgentEnvironment
    files: list[SettingsFile]
    """Later ones win. A file that the program ignores is here, but empty."""
    state: SettingsFile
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
        if (found := self.variable(variable)).value.strip().lower() in _TRUE_WORDS:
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
    settings = Settings(
        environment,
        [],
        environment.reader.json(state_path) if environment.personal else SettingsFile(state_path),
    )
    if settings.state.problem:
        settings.notices.append(Notice(settings.state.problem, fatal=True))
    for path in _paths(environment):
        file = environment.reader.json(path)
        faults = list(validity.faults(file))
        if file.problem:
            faults.append(
                replace(file.problem, text=f"{file.problem.text}; none of its settings are counted")
            )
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

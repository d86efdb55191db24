"""What it takes to turn a skill down in an agent, or to give the listing more room."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry
from skillyard.agents.settings import SettingsFile

Keys = Sequence[str | int]


class Mode(StrEnum):
    ON = "on"
    NAME_ONLY = "name-only"
    MANUAL_ONLY = "manual-only"
    OFF = "off"


class Cannot(Exception):
    """The skill cannot be switched so. The message says why, with the agent as "it"."""


class NoSuchSwitch(Cannot):
    def __init__(self, mode: Mode):
        super().__init__(f"it has no {mode} switch")


class Edits(Protocol):
    """Files with edits that are not yet saved. The reader of `environment` sees them as edited.

    An edit to a file out of reach, or to a broken one, raises.
    """

    environment: AgentEnvironment
    root: Path
    """The project's."""

    def may_edit(self, path: Path) -> bool: ...

    def set(self, file: SettingsFile, keys: Keys, value: Any) -> None: ...

    def update(self, file: SettingsFile, keys: Keys, values: Mapping[str, Any]) -> None: ...

    def extend(self, file: SettingsFile, keys: Keys, values: Sequence[Any]) -> None: ...

    def remove(self, file: SettingsFile, keys: Keys) -> None:
        """What that leaves empty goes too."""

    def original(self, file: SettingsFile, keys: Keys) -> Any:
        """The value from before Skillyard's switches, as far as that is known."""

    def text(self, path: Path) -> str:
        """One of a skill's files. Empty if it is missing."""

    def write(self, path: Path, text: str) -> None:
        """No text deletes the file."""


class Setting(NamedTuple):
    file: SettingsFile
    keys: Keys
    value: Any


class Room(NamedTuple):
    """The settings that make a listing show more."""

    needed: Sequence[Setting] = ()
    """For any description to be shown."""
    budgets: Sequence[Setting] = ()
    """Larger than the present one, smallest first."""
    demotion: Mode = Mode.OFF
    """The mildest setting that frees a skill's room."""


class Switches(Protocol):
    def switch(self, edits: Edits, entries: Sequence[Entry], mode: Mode, everywhere: bool) -> None:
        """For this project where the agent can tell projects apart, unless `everywhere`. Raises Cannot."""

    def room(self, edits: Edits) -> Room: ...

    def off(self, environment: AgentEnvironment, skills: Mapping[str, Path]) -> list[str]:
        """Which of these, given by name and real SKILL.md, are off by a switch of their own."""

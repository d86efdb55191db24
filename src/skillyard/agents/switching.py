"""What it takes to turn a skill down in an agent, or to give the listing more room."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from skillyard.agents.editing.edits import Cannot, Edits
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry
from skillyard.agents.settings import Keys, SettingsFile


class Mode(StrEnum):
    ON = "on"
    NAME_ONLY = "name-only"
    MANUAL_ONLY = "manual-only"
    OFF = "off"


class NoSuchSwitch(Cannot):
    def __init__(self, mode: Mode):
        super().__init__(f"it has no {mode} switch")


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


class Switching(Protocol):
    def switch(self, edits: Edits, entries: Sequence[Entry], mode: Mode, everywhere: bool) -> None:
        """For this project where the agent can tell projects apart, unless `everywhere`. Raises Cannot."""

    def room(self, edits: Edits) -> Room: ...

    def off(self, environment: AgentEnvironment, skills: Mapping[str, Path]) -> list[str]:
        """Which of these, given by name and real SKILL.md, are off by a switch of their own."""

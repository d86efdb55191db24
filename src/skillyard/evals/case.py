"""One prompt and what is expected of it, whatever the format it was written in."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from skillyard.evals.checks import AnyCheck, Fires
from skillyard.inventory.items import Item

MAJORITY = 0.51
"""Trigger sets are written to pass when most runs do."""


class Kind(StrEnum):
    TRIGGER = "trigger"
    OUTCOME = "outcome"

    def label(self, should_fire: bool | None) -> str:
        if self is Kind.OUTCOME or should_fire is None:
            return self.value
        return "should fire" if should_fire else "should not fire"

    def wants_skill(self, should_fire: bool | None) -> bool:
        """An outcome case is there to show what the skill does, unless it says otherwise."""
        return self is Kind.OUTCOME if should_fire is None else should_fire


@dataclass(frozen=True, slots=True)
class Subject:
    """A skill under test."""

    name: str
    folder: Path
    """With links resolved."""

    @classmethod
    def of(cls, item: Item) -> "Subject":
        return cls(item.name, Path(os.path.realpath(item.place)))

    def answers_to(self, name: str) -> bool:
        """Agents list it by its name or its folder's, with or without a plugin's before that."""
        return not {self.name, self.folder.name}.isdisjoint((name, name.rpartition(":")[2]))


@dataclass(frozen=True, slots=True)
class Fixture:
    place: str
    """Below the throwaway project."""
    source: Path | str
    """A file or folder of the suite, or the text itself."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    name: str
    file: Path
    skill: str
    """The name of the skill that it is about, or of the plugin if it is about all of that."""
    subjects: tuple[Subject, ...]
    """What the run gets installed. Empty if the skill was not found."""
    prompt: str
    checks: tuple[AnyCheck, ...]
    kind: Kind = Kind.OUTCOME
    should_fire: bool | None = None
    plugin: str | None = None
    tags: tuple[str, ...] = ()
    threshold: float = 1
    runs: int = 3
    timeout: float = 300
    max_steps: int | None = None
    model: str | None = None
    instructions: str = ""
    grants: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    fixtures: tuple[Fixture, ...] = ()
    setup: tuple[str | Path, ...] = ()
    """Commands and bash scripts that prepare the project."""
    unchecked: tuple[str, ...] = ()
    """The assertions of a case that must not fire. Only its firing is checked."""
    unsupported: str | None = None
    """Why it cannot be run."""

    @property
    def subject(self) -> Subject | None:
        """None if it is about a whole plugin."""
        return next((subject for subject in self.subjects if subject.name == self.skill), None)

    @property
    def tested(self) -> tuple[Subject, ...]:
        """Its own skill, or else all those of the plugin."""
        return (self.subject,) if self.subject else self.subjects

    @property
    def wants_skill(self) -> bool:
        return self.kind.wants_skill(self.should_fire)

    def as_trigger(self, should_fire: bool) -> "Case":
        """The same prompt, of which only the firing is checked."""
        return replace(
            self,
            checks=(Fires.expecting(should_fire),),
            kind=Kind.TRIGGER,
            should_fire=should_fire,
            threshold=MAJORITY,
            grants=(),
            unchecked=(),
        )

    def is_about(self, skill: str) -> bool:
        return any(subject.answers_to(skill) for subject in self.tested)

    @property
    def names_its_skill(self) -> bool:
        """A name of one word, such as `deploy`, is also just a word, unless it is marked as a name."""
        name = re.escape(self.skill)
        marked = rf"(?<!\S)(?:[$/@`]|::){name}(?![\w/-])|\b{name}\W{{1,2}}skill\b|\bskill\W{{1,2}}{name}\b"
        bare = rf"|(?<![\w/-]){name}(?![\w/-])" if "-" in self.skill else ""
        return bool(re.search(marked + bare, self.prompt, re.IGNORECASE))

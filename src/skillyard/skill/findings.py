"""What a rule reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from skillyard.skill.splice import line_end, line_start

_EXCERPT_WIDTH = 100


class Severity(StrEnum):
    """From worst to mildest: first those of `audit`, then those of `lint`."""

    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    ERROR = "error"
    WARNING = "warning"
    ADVICE = "advice"

    @property
    def fails(self) -> bool:
        return self in (Severity.CRITICAL, Severity.HIGH, Severity.ERROR)


class Confidence(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Rule(NamedTuple):
    id: str
    severity: Severity
    summary: str

    def at(
        self, place: "Place", message: str, fix: str | None = None, agents: Iterable[str] = ()
    ) -> "Finding":
        return Finding(self.id, self.severity, place, message, fix, agents=tuple(agents))


class Excerpt(NamedTuple):
    """Part of a line, split around what is at fault."""

    before: str
    marked: str
    after: str


class Place(NamedTuple):
    path: Path
    line: int = 1
    column: int = 1
    """Counted in code points."""
    excerpt: Excerpt | None = None

    @classmethod
    def of(cls, path: Path, text: str, start: int, end: int) -> "Place":
        return Locator(path, text).at(start, end)


class Locator:
    """Finds places in one text. It counts lines on from the last place, since most come in order."""

    def __init__(self, path: Path, text: str):
        self._path, self._text = path, text
        self._offset, self._line = 0, 1

    def at(self, start: int, end: int) -> Place:
        text = self._text
        if start < self._offset:
            self._offset, self._line = 0, 1
        self._line += text.count("\n", self._offset, start)
        self._offset = start
        first, last = line_start(text, start), line_end(text, start)
        left = max(first, start - _EXCERPT_WIDTH // 2)
        right = min(last, left + _EXCERPT_WIDTH)
        end = min(max(start, end), right)
        excerpt = Excerpt(
            ("…" if left > first else "") + text[left:start],
            text[start:end],
            text[end:right] + ("…" if right < last else ""),
        )
        return Place(self._path, self._line, start - first + 1, excerpt if last > first else None)


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    place: Place
    message: str
    fix: str | None = None
    fixable: bool = False
    """Whether `lint --fix` mends it."""
    agents: tuple[str, ...] = ()
    """The ids of the agents that it affects, if it depends on the agent."""
    confidence: Confidence = Confidence.HIGH
    loses_switch: bool = False
    """Whether the model can start a skill that is meant to be manual-only."""

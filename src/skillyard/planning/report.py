"""What a change means, for the user to read before and after it is made."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from skillyard.changes.content import Folder
from skillyard.checks.audit.gate import Verdict
from skillyard.planning.conflicts import Conflicts
from skillyard.util.wording import joined

_MAX_THINGS = 6


class Action(StrEnum):
    ADD = "add"
    ADOPT = "adopt"  # the files are there already
    RESTORE = "restore"
    UPDATE = "update"
    REMOVE = "remove"
    RELEASE = "release"  # it stays, as a hand-written skill
    FOLLOW = "follow"  # a source, for the first time or to another version
    RENAME = "rename"
    RETIRE = "retire"  # it goes, because its source no longer has it
    PATCH = "patch"
    LINK = "link"
    COPY = "copy"
    UNLINK = "unlink"
    CARRY = "carry"  # an edit, from a copy to the skill itself
    COMPILE = "compile"  # rules, into an agent's own file


class Effect(Struct, frozen=True):
    key: str
    action: Action
    detail: str = ""


class Remark(Struct, frozen=True):
    key: str
    text: str
    fix: str | None = None

    @property
    def sentence(self) -> str:
        return f"{self.key}: {self.text}; {self.fix}." if self.fix else f"{self.key}: {self.text}."


class PrivateRemark(Remark, frozen=True):
    """It names something that git ignores, so a team does not get it."""


class CommonRemark(Remark, frozen=True):
    """One that may hold for many skills at once, which then share a line."""

    topic: str = ""
    things: tuple[str, ...] = ()

    @classmethod
    def about(cls, key: str, topic: str, things: Iterable[str], fix: str | None = None) -> "CommonRemark":
        named = tuple(dict.fromkeys(things))
        return cls(key, f"{topic}: {joined(named, _MAX_THINGS)}", fix, topic, named)


class Arrival(Struct, frozen=True):
    """Content that comes from a source, and what it replaces."""

    key: str
    content: Folder
    previous: Folder | None
    is_private: bool = False


class Report(Struct):
    effects: list[Effect] = []
    arrivals: list[Arrival] = []
    verdicts: list[Verdict] = []
    notes: list[Remark] = []
    problems: list[Remark] = []
    """What was left undone. The rest goes ahead."""
    conflicts: dict[str, Conflicts] = {}

    @property
    def blocked(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.blocking]

    @property
    def is_complete(self) -> bool:
        return not self.problems and not self.conflicts

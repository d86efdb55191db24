"""A mistake is a place where a file says something other than its author evidently means.

Whether a mistake does harm is not decided here: that depends on the agent that reads the file.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from skillyard.skill.splice import Splice


class MistakeKind(StrEnum):
    ENCODING = "encoding"
    FRONTMATTER = "frontmatter"
    INVALID_YAML = "invalid-yaml"
    UNQUOTED_TEXT = "unquoted-text"
    INNER_DASHES = "inner-dashes"
    MISSPELT_KEY = "misspelt-key"
    REPEATED_KEY = "repeated-key"
    SWITCH_VALUE = "switch-value"
    MISSING_FIELD = "missing-field"

    def mended_by(self, splices: Sequence[Splice], cause: str, fix: str) -> "Mistake":
        """A mistake that lies where the first splice does."""
        return Mistake(self, cause, fix, splices[0].start, splices[0].end, tuple(splices))


@dataclass(frozen=True, slots=True, eq=False)
class Mistake:
    kind: MistakeKind
    cause: str
    fix: str
    start: int
    end: int
    splices: tuple[Splice, ...] = ()
    """What removes the mistake. If it is not `fixable`, these only serve to try out whom it harms."""
    fixable: bool = True
    """Whether the splices are sure to say what the author means, with nothing lost or made up."""
    breach: bool = True
    """Whether it is wrong by the specification or by YAML, even if no agent minds."""

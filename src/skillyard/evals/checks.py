"""What a suite can ask of a run. The fields are those of a grader file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from skillyard.evals import patterns
from skillyard.util import globs

Count = Annotated[int, Meta(ge=0)]


def file_patterns(glob: str) -> tuple[str, ...]:
    """A suite's `notes.md` is the one at the project's top. Raises ValueError."""
    return globs.anchored([glob], at_any_depth=False)


class FileTarget(Struct, frozen=True):
    path: str
    source: Literal["file"] = "file"

    def __post_init__(self) -> None:
        file_patterns(self.path)


Target = Literal["last_message", "trace", "files"] | FileTarget


class Check(Struct, frozen=True, kw_only=True, tag_field="type", forbid_unknown_fields=True):
    name: str
    weight: Annotated[float, Meta(gt=0, le=1e9)] = 1
    arm: Literal["with-only", "both"] | None = None

    @property
    def needs_skill(self) -> bool:
        """Such a check would flatter the skill, so it is not scored where arms are compared."""
        return self.arm == "with-only"


class Fires(Check, frozen=True, tag="fires"):
    expected: bool = True

    @classmethod
    def expecting(cls, should_fire: bool) -> "Fires":
        return cls(name="fires" if should_fire else "does not fire", expected=should_fire)

    @property
    def needs_skill(self) -> bool:
        return True


class Regex(Check, frozen=True, tag="regex"):
    pattern: str
    flags: str = ""
    match: Annotated[str, Meta(pattern=r"^(contains|not_contains|count:\d{1,9})$")] = "contains"
    target: Target = "last_message"

    def __post_init__(self) -> None:
        patterns.compiled(self.pattern, self.flags)


class ToolMatch(Struct, frozen=True):
    tool: str
    input_match: str = ""

    def __post_init__(self) -> None:
        patterns.compiled(self.input_match)


class ToolUsed(Check, frozen=True, tag="tool_used"):
    tool: str
    input_match: str = ""
    min: Count = 1
    max: Count | None = None

    def __post_init__(self) -> None:
        patterns.compiled(self.input_match)
        if self.max is not None and self.max < self.min:
            raise ValueError(f"`max` is below `min`, which is {self.min}")

    @property
    def needs_skill(self) -> bool:
        return self.arm == "with-only" or (self.tool == "Skill" and self.arm is None)


class ToolOrder(Check, frozen=True, tag="tool_order"):
    before: str | ToolMatch
    after: str | ToolMatch


class FileExists(Check, frozen=True, tag="file_exists"):
    path: str
    exists: bool = True

    def __post_init__(self) -> None:
        file_patterns(self.path)


class Command(Check, frozen=True, tag="command"):
    command: str
    exit_status: int = 0


class Judged(Check, frozen=True, tag="llm"):
    criteria: Annotated[str, Meta(min_length=1)]
    focus: Literal["last_message", "trace", "files", "everything"] | FileTarget = "last_message"
    reference: str = ""
    """Work that the run must meet the criteria at least as well as."""


AnyCheck = Fires | Regex | ToolUsed | ToolOrder | FileExists | Command | Judged

"""A change as a value, which can be shown before anything is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skillyard.changes.content import Content


@dataclass(frozen=True, slots=True)
class Step:
    """Turn what the planner saw at `path` into `after`. None means that nothing is there.

    A step that changes nothing is a condition: it is checked, and not written. `modes` gives permission
    bits to things that do not exist yet, by relative path ("" is `path`). What exists keeps its own.
    """

    path: Path
    before: Content | None
    after: Content | None
    modes: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Change:
    """Steps that happen together or not at all, in this order.

    `undoes` is the id of the change that this one reverses. The folders in `tidy` go away if left empty.
    `author` is set where the change is made for someone other than the user.
    """

    summary: str
    steps: Sequence[Step]
    undoes: int | None = None
    tidy: Sequence[Path] = ()
    author: str = ""

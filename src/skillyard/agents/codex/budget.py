"""How Codex fits its listing into the room it has: short paths first, then cutting, then omission."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

MAX_DESCRIPTION_LENGTH = 1_024

# The sizes of the sentence that opens the listing, by whether descriptions are on.
_ABSOLUTE_LEAD_IN = {False: 404, True: 418}
_ALIASED_LEAD_IN = {False: 247, True: 261}

Cost = Callable[[str], int]


class Item(NamedTuple):
    name: str
    description: str
    """Empty when Codex lists names only."""
    path: str
    """Absolute, with forward slashes."""

    def line(self, length: int) -> str:
        shown = f"{self.description[:length]} " if length and self.description else ""
        return f"- {self.name}: {shown}(file: {self.path})\n"


@dataclass(frozen=True)
class Fitted:
    items: list[Item]
    """With their paths as shown."""
    lengths: list[int | None]
    """How many characters of each description are shown. None for a skill that is left out."""
    used: int

    @property
    def merit(self) -> tuple[int, int, int]:
        lengths = [length for length in self.lengths if length is not None]
        return len(lengths), sum(lengths), -self.used


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def tokens(text: str) -> int:
    """Codex has no tokenizer for this: four bytes make a token."""
    return (size(text) + 3) // 4


def capped(description: str) -> str:
    if len(description) <= MAX_DESCRIPTION_LENGTH:
        return description
    return description[: MAX_DESCRIPTION_LENGTH - 3] + "..."


def fit(items: list[Item], roots: list[str], limit: int, cost: Cost) -> Fitted:
    """The better of the listing with absolute paths and the one with aliases for `roots`."""
    absolute = _share_out(items, limit, cost, overhead=0)
    overhead = _alias_overhead(roots, any(item.description for item in items), cost)
    if overhead >= limit:
        return absolute
    aliases = sorted(((f"{root}/", f"r{n}/") for n, root in enumerate(roots)), key=lambda pair: -len(pair[0]))
    aliased = _share_out([_with_alias(item, aliases) for item in items], limit, cost, overhead)
    return aliased if aliased.merit > absolute.merit else absolute


def _with_alias(item: Item, aliases: list[tuple[str, str]]) -> Item:
    for root, alias in aliases:
        if item.path.startswith(root):
            return Item(item.name, item.description, alias + item.path[len(root) :])
    return item


def _alias_overhead(roots: list[str], descriptions: bool, cost: Cost) -> int:
    """The headings are free, but what the table of roots adds to them is not."""

    def heading(lead_in: int, table: str) -> int:
        return cost(f"\n## Skills\n{'x' * lead_in}\n{table}### Available skills\n")

    table = "### Skill roots\n" + "".join(f"- `r{n}` = `{root}`\n" for n, root in enumerate(roots))
    return max(
        0, heading(_ALIASED_LEAD_IN[descriptions], table) - heading(_ABSOLUTE_LEAD_IN[descriptions], "")
    )


def _share_out(items: list[Item], limit: int, cost: Cost, overhead: int) -> Fitted:
    room = limit - overhead
    lengths: list[int | None] = []
    for item in items:  # a short line can still get in after a longer one did not
        needed = cost(item.line(0))
        lengths.append(0 if needed <= room else None)
        room -= needed if needed <= room else 0
    if None in lengths or not any(item.description for item in items):
        return Fitted(items, lengths, limit - room)
    grown, room = _grow_descriptions(items, limit - overhead, cost)
    return Fitted(items, [*grown], limit - room)


def _grow_descriptions(items: list[Item], room: int, cost: Cost) -> tuple[list[int], int]:
    """Each description in turn gets one more character while it is affordable. Also returns what is left."""

    def total(length: int) -> int:
        return sum(cost(item.line(length)) for item in items)

    # Skips the rounds in which every step is affordable.
    common = bisect_right(range(MAX_DESCRIPTION_LENGTH + 1), room, key=total) - 1
    lengths = [min(common, len(item.description)) for item in items]
    room -= total(common)
    growing = True
    while growing:
        growing = False
        for index, item in enumerate(items):
            length = lengths[index]
            if length < len(item.description):
                step = cost(item.line(length + 1)) - cost(item.line(length))
                if step <= room:
                    lengths[index], room, growing = length + 1, room - step, True
    return lengths, room

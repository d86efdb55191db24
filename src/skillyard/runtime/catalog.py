"""The first level of disclosure: names and descriptions, within a budget of tokens."""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from skillyard.util.wording import counted, joined

DEFAULT_BUDGET = 5_000

_DENSEST_BYTES_PER_TOKEN = 2.7
_SHORTEST_DESCRIPTION = 80  # below this a description no longer says when to use the skill
_INTRODUCTION = (
    "Skills hold instructions for particular tasks. When a task fits one of these, "
    "call the Skill tool with its name before anything else, and follow what it returns."
)
_SEARCH_HINT = "This list is abridged. SearchSkills finds every skill."


@dataclass(frozen=True, slots=True)
class Catalog:
    text: str
    """For the system prompt. Empty if the model may start no skill."""
    tokens: int
    shown: dict[str, str]
    """Each listed skill's description, as the model gets it."""
    shortened: tuple[str, ...] = ()
    omitted: tuple[str, ...] = ()

    @property
    def warning(self) -> str | None:
        """What did not fit the budget."""
        parts = [
            f"{verb} {counted(len(names), noun)} ({joined(names, 3)})"
            for verb, noun, names in (
                ("shortens", "description", self.shortened),
                ("leaves out", "skill", self.omitted),
            )
            if names
        ]
        return f"To fit its budget, the catalog {joined(parts)}." if parts else None


def estimate_tokens(text: str) -> int:
    """On the high side for most models, since the budget is a ceiling."""
    return math.ceil(len(text.encode()) / _DENSEST_BYTES_PER_TOKEN)


def render(descriptions: Mapping[str, str], budget: int, count_tokens: Callable[[str], int]) -> Catalog:
    """Shortens the longest descriptions first, and then leaves out skills from the end."""
    names = list(descriptions)

    def listing(count: int, length: int) -> Catalog:
        shown = {name: _cut(descriptions[name], length) for name in names[:count]}
        shortened = tuple(name for name in shown if shown[name] != descriptions[name])
        lines = [_INTRODUCTION, *(f"- {name}: {description}" for name, description in shown.items())]
        text = "\n".join([*lines, _SEARCH_HINT] if shortened or count < len(names) else lines)
        return Catalog(text, count_tokens(text), shown, shortened, tuple(names[count:]))

    if not names:
        return Catalog("", 0, {})
    longest = max(map(len, descriptions.values()))
    if (whole := listing(len(names), longest)).tokens <= budget:
        return whole
    return (
        _largest(lambda length: listing(len(names), length), range(_SHORTEST_DESCRIPTION, longest), budget)
        or _largest(lambda count: listing(count, _SHORTEST_DESCRIPTION), range(len(names)), budget)
        or Catalog("", 0, {}, omitted=tuple(names))
    )


def _largest(make: Callable[[int], Catalog], sizes: range, budget: int) -> Catalog | None:
    """Returns only what it has seen to fit, since a longer text may well have fewer tokens."""
    fitting = bisect_right(sizes, budget, key=lambda size: make(size).tokens)
    return make(sizes[fitting - 1]) if fitting else None


def _cut(description: str, length: int) -> str:
    return description if len(description) <= length else description[: length - 3].rstrip() + "..."

"""Prints what new skills mean for each agent."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from skillyard.agents.listing import Entry, State
from skillyard.cli.terminal import Styled, dim, say
from skillyard.install.impact import Impact
from skillyard.util.wording import joined

_MAX_NAMES = 5
_VERBS = {
    State.CUT: "cuts the description of",
    State.NAME_ONLY: "shows only the name of",
    State.DEFERRED: "does not yet list",
}


def print_impacts(impacts: Sequence[Impact]) -> None:
    if content := [i.agent.title for i in impacts if all(entry.state is State.FULL for entry in i.new)]:
        say(Styled(f"Listed in full by {joined(content)}.", "green"))
    for impact in impacts:
        groups: dict[tuple[State, str], list[str]] = defaultdict(list)
        for entry in impact.new:
            if entry.state is not State.FULL:
                groups[entry.state, entry.reason.text if entry.reason else ""].append(entry.name)
        for (state, reason), names in groups.items():
            text = f"{impact.agent.title} {_VERBS.get(state, 'does not list')} {joined(names, _MAX_NAMES)}"
            say(Styled(text, "yellow"), dim(reason and f" ({reason})"))
        if impact.crowded_out:
            others = joined([entry.name for entry in impact.crowded_out], _MAX_NAMES)
            say(Styled(f"{impact.agent.title} no longer shows the whole description of {others}", "yellow"))
    if len(content) < len(impacts) or any(impact.crowded_out for impact in impacts):
        say(dim("`skillyard doctor` tells what to do about that."))


def impacts_json(impacts: Sequence[Impact]) -> dict[str, Any]:
    return {i.agent.id: {"skills": _states(i.new), "crowded_out": _states(i.crowded_out)} for i in impacts}


def _states(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    return [{"name": e.name, "state": e.state, "reason": e.reason and e.reason.text} for e in entries]

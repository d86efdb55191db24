"""How Copilot fits its listing into a fixed number of characters."""

import re
from collections.abc import Iterator, Mapping

from skillyard.agents import javascript
from skillyard.agents.copilot.roots import Origin
from skillyard.agents.listing import Budget, Entry, Notice, Reason, State

DEFAULT_LIMIT = 15_000
VARIABLE = "SKILL_CHAR_BUDGET"
ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}

_MARKUP = len("<skill>\n  <name></name>\n  <description></description>\n  <location></location>\n</skill>\n")
_LOCATIONS = {
    Origin.WORKING_FOLDER: "project",
    Origin.PARENT_FOLDER: "project",
    Origin.COPILOT_HOME: "user",
    Origin.AGENTS_HOME: "user",
    Origin.PLUGIN: "plugin",
    Origin.CUSTOM: "custom",
    Origin.BUILTIN: "builtin",
}
_BUILTIN_LENGTHS = {"customize-cloud-agent": 329, "github-pr-media": 216}  # ASCII descriptions, escaped
BUILTIN_NAMES = tuple(_BUILTIN_LENGTHS)


def fit(listed: list[tuple[Entry, Origin]], env: Mapping[str, str]) -> Budget:
    """Fills in the entries. From the first that does not fit, all are listed by name only."""
    chosen = _chosen_limit(env)
    limit = chosen or DEFAULT_LIMIT
    measures = [_measure(entry, origin) for entry, origin in listed]
    needed = sum(cost for cost, _ in measures)
    no_room = Reason(
        f"the listing is full at {limit:,} characters",
        f"set the environment variable {VARIABLE}={needed}, or shorten or disable other skills",
    )
    used, is_full = 0, False
    for (entry, _), (cost, size) in zip(listed, measures, strict=True):
        is_full = is_full or used + cost > limit
        if is_full:
            entry.state, entry.reason, entry.lost_to_budget = State.NAME_ONLY, no_room, True
            entry.size = len(f"{entry.name}, ")
        else:
            entry.shown, entry.cost, entry.size = entry.description, cost, size
            used += cost
    return Budget(limit, used, "characters", VARIABLE if chosen else "the same for every model")


def notices(env: Mapping[str, str]) -> Iterator[Notice]:
    value = env.get(VARIABLE, "").strip()
    chosen = _chosen_limit(env)
    if value and not (chosen and value.isdigit()):
        effect = f"read as {chosen:,}" if chosen else "ignored"
        yield Notice(Reason(f"{VARIABLE}={value} is {effect}", "set it to a positive number, in digits only"))


def _chosen_limit(env: Mapping[str, str]) -> int | None:
    digits = re.match(r"\s*\+?0*([1-9][0-9]{0,17})", env.get(VARIABLE, ""))
    return int(digits[1]) if digits else None


def _measure(entry: Entry, origin: Origin) -> tuple[int, int]:
    """The UTF-16 units and the UTF-8 bytes of an entry with its description."""
    text = entry.name + (entry.description or "")
    added = _MARKUP + len(_LOCATIONS[origin])
    added += sum(text.count(character) * (len(escape) - 1) for character, escape in ESCAPES.items())
    if origin is Origin.BUILTIN:
        added += _BUILTIN_LENGTHS[entry.name]
    return added + javascript.length(text), added + len(text.encode(errors="replace"))

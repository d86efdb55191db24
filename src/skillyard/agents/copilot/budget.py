"""How Copilot fits its listing into a fixed number of characters."""

import re
from collections.abc import Iterator, Mapping

from skillyard.agents import javascript
from skillyard.agents.copilot.roots import Origin
from skillyard.agents.listing import Budget, Entry, Notice, Reason, State

DEFAULT_LIMIT = 15_000
VARIABLE = "SKILL_CHAR_BUDGET"
NAMES_LIMIT = 5_000
NAMES_HEADING = "Additional skills available (invoke by name): "
NAMES_SEPARATOR = ", "

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}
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


def fit(candidates: list[tuple[Entry, Origin]], env: Mapping[str, str]) -> Budget:
    """Fills in the entries. The first that does not fit ends the descriptions, however short the next is."""
    chosen = _chosen_limit(env)
    limit = chosen or DEFAULT_LIMIT
    entries = [entry for entry, _ in candidates]
    measures = [_measure(entry, origin) for entry, origin in candidates]
    used = described = 0
    for entry, (cost, size) in zip(entries, measures, strict=True):
        if used + cost > limit:
            break
        entry.shown, entry.cost, entry.size = entry.description, cost, size
        used += cost
        described += 1
    needed = sum(cost for cost, _ in measures)
    fix = f"set the environment variable {VARIABLE}={needed}, or shorten or disable other skills"
    _list_by_name(entries[described:], Reason(f"the listing is full at {limit:,} characters", fix))
    return Budget(limit, used, "characters", VARIABLE if chosen else "the same for every model")


def _list_by_name(entries: list[Entry], no_room: Reason) -> None:
    """The names share one line, which has a limit of its own."""
    no_name = Reason(f"{no_room.text}, and so is the line of further names", no_room.fix)
    length = len(NAMES_HEADING) - len(NAMES_SEPARATOR)
    for entry in entries:
        size = len(NAMES_SEPARATOR) + len(entry.name)
        length += size
        entry.lost_to_budget = True
        if length <= NAMES_LIMIT:
            entry.state, entry.reason, entry.size = State.NAME_ONLY, no_room, size
        else:
            entry.settle(State.OMITTED, no_name)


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
    added += sum(text.count(character) * (len(escape) - 1) for character, escape in _ESCAPES.items())
    if origin is Origin.BUILTIN:
        added += _BUILTIN_LENGTHS[entry.name]
    return added + javascript.length(text), added + len(text.encode(errors="replace"))

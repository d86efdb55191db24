"""Where in its file a description ends for an agent that shows only the start of it."""

import re
from collections.abc import Iterator

from skillyard.agents.listing import Entry, State
from skillyard.skill.document import Document
from skillyard.skill.fields import Field

# By the first character of a YAML value: what says nothing, and in the group what spells one character.
_SPELLINGS = {
    '"': re.compile(r'(?<!\\)"|\\[ntr\s]|(\\(?:x\w{2}|u\w{4}|U\w{8}|.)|\S)'),
    "'": re.compile(r"\A'|'\Z|(''|\S)"),
    **dict.fromkeys("|>", re.compile(r"\A.*|(\S)")),
}
_PLAIN = re.compile(r"(\S)")
_JOINER = "-"  # between `description` and `when_to_use`


def lost_span(document: Document, entry: Entry) -> tuple[int, int] | None:
    """From the first character that the model does not get to the end of that field.

    None if nothing is cut, or if what the agent shows is not the start of this text.
    """
    if entry.state is not State.CUT or entry.shown is None:
        return None
    kept = _dense(entry.shown).removesuffix("…").removesuffix("...").removesuffix("\ufffd")
    for key in "description", "when_to_use":
        if not (text := _dense(document.field_text(key) or "")):
            return None
        field = document.fields[key]
        if text.startswith(kept) and text != kept:
            places = list(_places(document.text, field))
            return (places[len(kept)], field.end) if len(kept) < len(places) else None
        if not kept.startswith(text):
            return None
        kept = kept.removeprefix(text).removeprefix(_JOINER)
    return None


def _dense(text: str) -> str:
    """YAML and the agents each fold white space their own way, so only the rest is counted."""
    return "".join(text.split())


def _places(text: str, field: Field) -> Iterator[int]:
    written = text[field.start : field.end]
    found = _SPELLINGS.get(written[:1], _PLAIN).finditer(written)
    return (field.start + match.start() for match in found if match[1])

"""Outlines for a new rule or memory."""

from typing import NamedTuple

from skillyard.inventory.items import Kind
from skillyard.inventory.parsing import Priority


class NoteTemplate(NamedTuple):
    summary: str
    body: str
    priority: Priority | None = None
    has_paths: bool = False


_RULE = "<What to do, in one sentence.>\n\n<Why, so that the agent can judge unforeseen cases.>\n"

NOTE_TEMPLATES = {
    Kind.RULE: {
        "convention": NoteTemplate("Holds for all files in the folder.", _RULE),
        "for-some-files": NoteTemplate("Holds only for files that match a pattern.", _RULE, has_paths=True),
        "prohibition": NoteTemplate(
            "Something that must never happen. It comes before other rules.",
            "Never <what must not happen>. Instead, <what to do>.\n",
            Priority.HIGH,
        ),
    },
    Kind.MEMORY: {
        "fact": NoteTemplate("Something that the code does not show.", "<The fact, and how it is known.>\n"),
        "decision": NoteTemplate(
            "What was decided, and why.",
            "Decided: <what>.\n\nBecause: <why>.\n\nTurned down: <the alternatives>.\n",
        ),
    },
}

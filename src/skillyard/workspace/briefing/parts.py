"""A briefing as a value: its parts, why each is there, and how they share a limited room."""

from collections.abc import Sequence

from skillyard.workspace.briefing import wording

BINDING, AMBIGUOUS, DISABLED, BROKEN, UNKNOWN = "binding", "ambiguous", "disabled", "broken", "unknown"
OFFER, RULE, MEMORY = "offer", "rule", "memory"
MORE = "more"
"""The line on how to find a folder's other memories. Its `file` is that folder."""

WHOLE, POINTER, LEFT_OUT = "whole", "pointer", "left-out"

_SEPARATOR = "\n\n"
_POINTERS_SHARE = 5  # up to a fifth of the room is kept for pointing to what follows


class Part:
    def __init__(
        self, role: str, name: str, why: str, whole: str, pointer: str = "", file: str = "", digest: str = ""
    ):
        self.role = role
        """BINDING, AMBIGUOUS, DISABLED, BROKEN or UNKNOWN for a `::name`; else OFFER, RULE, MEMORY, MORE."""
        self.name = name
        self.why = why
        self.whole = whole
        """Empty for an item that is too long for any briefing."""
        self.pointer = pointer or whole
        self.file = file
        """The item's file, if the part is about one item."""
        self.digest = digest
        self.form = WHOLE
        """WHOLE, POINTER or LEFT_OUT: how much of it there was room for."""

    @property
    def text(self) -> str:
        return {WHOLE: self.whole, POINTER: self.pointer}.get(self.form, "")


class Briefing:
    def __init__(self, parts: Sequence[Part], limit: int, remote: bool = False):
        """The parts get their room in this order. `limit` is in bytes of UTF-8."""
        self.parts = parts
        self._remote = remote
        room = limit - _cost(wording.OPENING) - _cost(wording.left_out(len(parts), remote))
        pointers_to_come = sum(_cost(part.pointer) for part in parts)
        for part in parts:
            pointers_to_come -= _cost(part.pointer)
            kept = min(pointers_to_come, limit // _POINTERS_SHARE)
            if not part.whole or _cost(part.whole) > room - kept:
                part.form = POINTER if _cost(part.pointer) <= room else LEFT_OUT
            room -= _cost(part.text)

    @property
    def text(self) -> str:
        """Empty if there is nothing to say."""
        texts = [part.text for part in self.parts if part.text]
        if not texts:
            return ""
        left_out = len(self.parts) - len(texts)
        return _SEPARATOR.join(
            [wording.OPENING, *texts, *([wording.left_out(left_out, self._remote)] if left_out else [])]
        )

    @property
    def delivered(self) -> dict[str, str]:
        """The digest of each item that is there in full, by its file."""
        return {part.file: part.digest for part in self.parts if part.digest and part.form == WHOLE}


def _cost(text: str) -> int:
    return len(text.encode()) + len(_SEPARATOR) if text else 0

"""Edits that replace a span of text and leave the rest, comments and line ends included, as it was."""

from collections.abc import Iterable
from typing import NamedTuple


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice], base: int = 0) -> str:
    """Applies splices that do not overlap. `base` is where `text` begins in the text that they refer to."""
    parts: list[str] = []
    done = 0
    for start, end, replacement in sorted(splices, key=lambda splice: (splice.start, splice.end)):
        parts += text[done : start - base], replacement
        done = end - base
    return "".join(parts) + text[done:]


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    """Where the line's content ends, before any CR or LF."""
    end = text.find("\n", offset)
    if end < 0:
        return len(text)
    return end - 1 if end > offset and text[end - 1] == "\r" else end


def next_line(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)

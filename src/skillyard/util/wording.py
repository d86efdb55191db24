"""Small pieces of text that all reports share."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from skillyard.util.line_ends import with_lf

# Control characters, bidirectional and invisible formatting, tags and lone surrogates. Joiners are ordinary.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    "\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """Text for one line of a terminal or log, where it cannot move the cursor, recolour or hide anything."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def printable_lines(text: str) -> str:
    """The same for a text that keeps its lines."""
    return "\n".join(map(printable, with_lf(text).split("\n")))


def sendable(text: str) -> str:
    """Without lone surrogates, which come from odd file names and arguments and cannot be sent as UTF-8."""
    return text.encode(errors="replace").decode()


def fenced(text: str, language: str) -> str:
    """A block of Markdown code that nothing in the text can end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(words: Sequence[str], limit: int | None = None) -> str:
    """`a, b and c`, or past the limit `a, b and 7 more`."""
    if limit and len(words) > limit + 1:
        words = [*words[:limit], f"{len(words) - limit:,} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def short_path(path: Path) -> str:
    """Relative to the working folder where it lies within, else absolute."""
    text, prefix = str(path), os.getcwd().rstrip(os.sep) + os.sep
    return (text.removeprefix(prefix) if text + os.sep != prefix else ".").replace(os.sep, "/")

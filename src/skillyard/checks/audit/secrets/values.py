"""Reads the value that starts at an offset, as the shell or the file's format would."""

import re
import shlex
from contextlib import suppress
from typing import NamedTuple

REACH = 8192
"""No more of a value is read."""
_LOOK_BACK = 1000

_DOUBLE, _SINGLE = r'"(?:\\.|[^"\\])*+"', r"\$'(?:\\.|[^'\\])*+'|'[^']*+'"
_QUOTES = re.compile(rf"\\.|[A-Za-z]'(?:s|t|d|m|re|ve|ll) |(?P<quoted>{_DOUBLE}|{_SINGLE})", re.DOTALL)
_STRING = re.compile(
    r"""(?:\\"(?P<escaped>(?:(?!\\").)*+)\\"|"(?P<double>(?:\\.|[^"\\])*+)"|'(?P<single>[^']*+)')"""
    r"""(?=[\s,;&|<>)\]}`]|[./](?:[\s>]|\Z)|\Z)""",
    re.DOTALL | re.ASCII,
)
_NEXT_SETTING = r"[,;] ?[\w.-]{3,60}[=:]|&[\w.-]{1,60}="
# To a shell, `a&b9` is two words. In a file of settings it is one, so only what reads as a command ends it.
_JOINT = r"""(?<![&|])[;&|<>"'](?=\w)(?![a-z][a-z.-]*(?:[\s;]|\Z))"""
_WORD = re.compile(
    rf"""(?:{_DOUBLE}|{_SINGLE}|\\.|(?!{_NEXT_SETTING})(?:[^\s"'`;&|<>\\]|{_JOINT}))++""",
    re.DOTALL | re.ASCII,
)
_TO_THE_QUOTE = re.compile(rf"(?:(?!{_NEXT_SETTING}|\\n\Z|;\Z).)+")
_TO_THE_LINE_END = re.compile(r"(?:(?![ \t]+#|[ \t]*\r?$).)+", re.MULTILINE)
_STARTS_A_SETTING = re.compile(r"""[-+ \t]*["']?[\w.-]+["']?(?::|[ \t]+=)[ \t]+""")
_STARTS_A_VARIABLE = re.compile(r"""(?:-{0,2}[\w.-]+=)?[\w.-]+(?:=|: ?)(?:\w+ )?|-[pP]""")
_TAKES_A_COMMAND = re.compile(r"""(?: -\w*c|\beval|\bssh .*|"(?:command|cmd)":) *\Z""")


class Value(NamedTuple):
    start: int
    end: int
    text: str
    """Without its quotes and escapes."""
    quote: str = ""


def value_at(text: str, start: int, reach: int = REACH) -> Value | None:
    first = max(text.rfind("\n", max(0, start - _LOOK_BACK), start) + 1, start - _LOOK_BACK)
    limit = min(len(text), start + reach)
    line_end = end if (end := text.find("\n", start, limit)) >= 0 else limit
    around = _quotes_around(text, first, start, line_end)
    limit = around.end() - 1 if around else limit
    if string := _STRING.match(text, start, limit):
        kind = string.lastgroup or ""
        inner = string[kind] if kind == "single" else re.sub(r'\\(["\\$`])', r"\1", string[kind])
        return Value(*string.span(kind), inner, "'" if kind == "single" else '"')
    if around and _is_one_argument(text[first : around.start()], text[around.start() + 1 : start]):
        rest = _TO_THE_QUOTE.match(text, start, limit)
        return Value(*rest.span(), rest[0], around[0][-1]) if rest else None
    if _STARTS_A_SETTING.fullmatch(text, first, start):
        rest = _TO_THE_LINE_END.match(text, start, limit)
        return _trimmed(start, rest[0]) if rest else None
    if not (word := _WORD.match(text, start, limit)):
        return None
    value = _trimmed(start, word[0])
    with suppress(ValueError):
        if re.search(r"""["'\\]""", value.text) and value.text[1:3] != ":\\":
            return value._replace(text="".join(shlex.split(value.text.replace("$'", "'", 1))))
    return value


def _quotes_around(text: str, first: int, place: int, last: int) -> re.Match[str] | None:
    if not re.search(r"[\"']", text[first:place]):
        return None
    for found in _QUOTES.finditer(text, first, last):
        if found.end() > place:
            return found if found["quoted"] and found.start() < place else None
    return None


def _is_one_argument(before: str, inside: str) -> bool:
    """`-e "PASSWORD=a b"` sets a value with a space. `sh -c "PASSWORD=a make"` does not."""
    return bool(_STARTS_A_VARIABLE.fullmatch(inside[-200:])) and not _TAKES_A_COMMAND.search(before[-200:])


def _trimmed(start: int, word: str) -> Value:
    """Without the punctuation of the sentence or call around it."""
    kept = word.rstrip(".,;)}")
    if word[len(kept) :].startswith("...") or "(" in kept or "{" in kept:
        kept = word
    return Value(start, start + len(kept), kept)

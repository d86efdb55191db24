r"""Derives from a pattern some plain strings, of which one is in every text that the pattern is found in.

Thousands of strings are searched for far faster than the patterns that they come from. Of each alternative
the best stretch without a wildcard is spelt out: `your (\w+ )?rules? now` gives `rule now` and `rules now`.
"""

import math
import re
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

_TOKEN = re.compile(r"([a-z ]+(?![?*+{])|\\.|\[(?:\\.|[^\]])+\]|\((?:\?:)?|.)([?*+]|\{[\d,]+\})?")
_WILDCARD = re.compile(r"\\[wWsSb]|^\.$|^\[\^|^[$^]$")
_MOST_SPELLINGS = 200
_EDGE = "\1"  # of a word
_MARKS_AS_SPACES = bytes(byte if re.match(rb"[\w.@/\0]", bytes([byte])) else ord(" ") for byte in range(256))


class _Item(NamedTuple):
    """A character, a run of letters or a group, with its quantifier."""

    spellings: tuple[str, ...] = ()
    """All that it matches. Empty if that is too much to list."""
    alternatives: "tuple[tuple[_Item, ...], ...]" = ()
    """For a group that must be there."""


def spaced(text: bytes) -> bytes:
    """As cues are spelt and searched for: with a space on both sides of every word."""
    text = text.translate(_MARKS_AS_SPACES)
    for mark in (b".", b"@", b"/", b"\0"):
        text = text.replace(mark, b" %s " % mark)
    return text


def cues_for(source: str) -> set[bytes]:
    """For a pattern of whole words, without flags or look-arounds. The empty cue is in every text."""
    alternatives = _alternatives(list(reversed(_TOKEN.findall(source))))
    cues = "\0".join(_of_any(alternatives, _EDGE, _EDGE))
    cues = re.sub(rf"(?a){_EDGE}(?=\w)|(?<=\w){_EDGE}", " ", cues).replace(_EDGE, "")
    return set(spaced(cues.encode()).split(spaced(b"\0")))


def _alternatives(tokens: list[tuple[str, str]]) -> tuple[tuple[_Item, ...], ...]:
    """Takes tokens off the end of the list, up to a closing bracket."""
    alternatives: list[list[_Item]] = [[]]
    while tokens and tokens[-1][0] != ")":
        token, quantifier = tokens.pop()
        if token == "|":
            alternatives.append([])
        elif token.startswith("("):
            alternatives[-1] += _repeated(_group(_alternatives(tokens)), tokens.pop()[1])
        else:
            alternatives[-1] += _repeated(_character(token), quantifier)
    return tuple(map(tuple, alternatives))


@cache
def _character(token: str) -> _Item:
    if _WILDCARD.search(token):
        return _Item()
    if not token.startswith(("\\", "[")):
        return _Item((token,))
    return _Item(tuple(re.findall(token, bytes(range(128)).decode())))


@cache
def _group(alternatives: tuple[tuple[_Item, ...], ...]) -> _Item:
    spellings: list[str] = []
    for items in alternatives:
        count = len(spellings) + math.prod(len(item.spellings) for item in items)
        if not len(spellings) < count <= _MOST_SPELLINGS:
            return _Item((), alternatives)
        spellings += map("".join, product(*(item.spellings for item in items)))
    return _Item(tuple(spellings), alternatives)


def _repeated(item: _Item, quantifier: str) -> list[_Item]:
    if not quantifier:
        return [item]
    if quantifier == "?" and item.spellings:
        return [_Item(("", *item.spellings))]
    is_optional = quantifier in "?*" or quantifier.startswith("{0")
    # Its first and its last turn, which may be one.
    return [_Item()] if is_optional else [item, _Item(), item]


def _of_any(alternatives: tuple[tuple[_Item, ...], ...], before: str, after: str) -> list[str]:
    return [cue for items in alternatives for cue in _best(items, before, after)]


def _best(items: tuple[_Item, ...], before: str, after: str) -> list[str]:
    """`before` and `after` are what is known to stand on either side."""
    choices, stretch = [], [before]
    for item, following in pairwise((*items, _Item((after,)))):
        if item.spellings and len(stretch) * len(item.spellings) <= _MOST_SPELLINGS:
            stretch = [start + end for start in stretch for end in item.spellings]
            continue
        choices.append(stretch)
        last = _shared({text[-1:] for text in stretch})
        if item.spellings:
            stretch = [last + text for text in item.spellings]
            continue
        if item.alternatives:
            choices.append(
                _of_any(item.alternatives, last, _shared({text[:1] for text in following.spellings}))
            )
        stretch = [""]
    choices.append([text + after for text in stretch])
    return max(choices, key=lambda cues: min(map(len, cues)) if cues != [_EDGE] else 0)


def _shared(characters: set[str]) -> str:
    return characters.pop() if len(characters) == 1 else ""

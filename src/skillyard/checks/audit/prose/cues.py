r"""Derives from a pattern a cheaper one that is found wherever the pattern is.

Wildcards such as `\w+` make an automaton for many patterns grow past all bounds. So of each alternative
only the longest stretch without one is kept: `your (\w+ )?safety rules` becomes `safety rules`.
"""

import re
from functools import cache
from typing import NamedTuple

_TOKEN = re.compile(r"(\\.|\[(?:\\.|[^\]])+\]|\((?:\?:)?|.)([?*+]|\{[\d,]+\})?")
_WILDCARD = re.compile(r"\\[wWsSd]|^\.$|^\[\^|^[$^]$")
_PUNCTUATION = re.compile(r"[.,:/`$]")


class _Item(NamedTuple):
    """A character or a group, with its quantifier."""

    cue: str
    length: int
    """Of the shortest text that the cue matches."""
    is_exact: bool


def cue_for(source: str) -> str:
    """For a pattern of whole words, without flags or look-arounds."""
    alternatives = [_best(items) for items in _alternatives(list(reversed(_TOKEN.findall(source))))]
    words = "|".join(sorted(item.cue for item in alternatives if _is_whole_word(item)))
    parts = sorted(item.cue for item in alternatives if not _is_whole_word(item))
    return "|".join([rf"\b(?:{words})\b", *parts] if words else parts)


def _is_whole_word(item: _Item) -> bool:
    return item.is_exact and not _PUNCTUATION.search(item.cue.replace("(?:", ""))


def _alternatives(tokens: list[tuple[str, str]]) -> list[list[_Item]]:
    """Takes tokens off the end of the list, up to a closing bracket."""
    alternatives: list[list[_Item]] = [[]]
    while tokens and tokens[-1][0] != ")":
        token, quantifier = tokens.pop()
        if token == "|":
            alternatives.append([])
            continue
        if token.startswith("("):
            item, quantifier = _either([_best(items) for items in _alternatives(tokens)]), tokens.pop()[1]
        else:
            item = _character(token)
        alternatives[-1].append(_repeated(item, quantifier))
    return alternatives


@cache
def _character(token: str) -> _Item:
    return _Item("", 0, False) if _WILDCARD.search(token) else _Item(token, 1, True)


def _repeated(item: _Item, quantifier: str) -> _Item:
    if not quantifier:
        return item
    if quantifier == "?" and item.is_exact:
        return _Item(f"{item.cue}?", 0, True)
    is_optional = quantifier in "?*" or quantifier.startswith("{0")
    return _Item("", 0, False) if is_optional else item._replace(is_exact=False)


def _best(items: list[_Item]) -> _Item:
    stretches = [_Item("", 0, True)]
    for item in items:
        if item.is_exact:
            last = stretches[-1]
            stretches[-1] = _Item(last.cue + item.cue, last.length + item.length, True)
        else:
            stretches += [item, _Item("", 0, True)]
    return max(stretches, key=lambda stretch: stretch.length)._replace(is_exact=len(stretches) == 1)


def _either(items: list[_Item]) -> _Item:
    cue = "|".join(item.cue for item in items)
    return _Item(f"(?:{cue})", min(item.length for item in items), all(item.is_exact for item in items))

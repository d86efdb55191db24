"""How JavaScript measures, trims, sorts and prints. Most agents are written in it."""

import unicodedata
from functools import cache

WHITESPACE = (
    "\t\n\v\f\r \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
"""What `trim()` removes and `\\s` matches."""

_PUNCTUATION_RANK = {
    character: rank for rank, character in enumerate("\t\n _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~")
}


def length(text: str) -> int:
    """`text.length`: UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def head(text: str, units: int) -> str:
    """`text.slice(0, units)`, which can end in half a surrogate pair."""
    return text.encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "surrogatepass")


def trim(text: str) -> str:
    return text.strip(WHITESPACE)


def number_text(number: int | float) -> str:
    """`String(number)`."""
    from decimal import Decimal  # hardly any skill needs it, and every command would import it

    digits = Decimal(repr(float(Decimal(number))))
    if not digits.is_finite():
        return str(digits)
    if not digits:
        return "0"
    return format(digits.normalize(), "f" if -7 < digits.adjusted() < 21 else "e")


def locale_key(text: str) -> tuple[list[tuple[int, int]], list[str], list[bool]]:
    """A sort key for `localeCompare`: by letters, then accents, then case, with punctuation before digits."""
    if text.isascii():
        return list(map(_primary_weight, text.lower())), [""] * len(text), list(map(str.isupper, text))
    letters: list[tuple[int, int]] = []
    accents: list[str] = []
    capitals: list[bool] = []
    for character in unicodedata.normalize("NFKD", text):
        if unicodedata.combining(character) and accents:
            accents[-1] += character
            continue
        for folded in character.casefold():
            letters.append(_primary_weight(folded))
            accents.append("")
            capitals.append(character.isupper())
    return letters, accents, capitals


@cache
def _primary_weight(character: str) -> tuple[int, int]:
    if character in _PUNCTUATION_RANK:
        return 0, _PUNCTUATION_RANK[character]
    if character.isalnum():
        return 3, ord(character)
    return (2 if unicodedata.category(character) == "Sc" else 1), ord(character)

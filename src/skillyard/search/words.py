"""Turns text into terms. One set of rules serves English and German, since a prompt may mix them."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, groupby, pairwise

from skillyard.search import vocabulary

SHORTEST_PART = 4
_LONGEST_WORD = 40
_NAMES_WITH_SIGNS = {"C++": "cpp ", "c++": "cpp ", "C#": "csharp ", "c# ": "csharp ", "F#": "fsharp "}
_ASCII_SIGNS = {code: code if chr(code).isalnum() else " " for code in range(128)}
_GERMAN = frozenset(vocabulary.GERMAN_STOP_WORDS.split())
_STOP_WORDS = _GERMAN.union(vocabulary.ENGLISH_STOP_WORDS.split())
_CJK_STOP_WORDS = frozenset(vocabulary.CJK_STOP_WORDS.split())
_CJK_KNOWN = _CJK_STOP_WORDS.union(vocabulary.CJK_EVERYDAY.split())
_KOREAN_ENDINGS = tuple(vocabulary.KOREAN_ENDINGS.split())
_SCRIPTS = {
    "hiragana": ("\u3041", "\u309f"),
    "katakana": ("\u30a1", "\u30ff"),
    "hangul": ("\uac00", "\ud7a3"),
}
# Each ending with the fewest letters that must remain. The first that fits is taken off, again and again.
_ENDINGS = {
    "e": (("ance", 5), ("ence", 5), ("able", 4), ("ive", 4), ("ize", 4), ("ise", 5), ("ate", 4), ("e", 3)),
    "s": (("ness", 4), ("ies", 3), ("s", 3)),
    "d": (("ied", 3), ("ed", 3)),
    "g": (("ing", 3), ("ung", 4)),
    "n": (("ion", 4), ("ern", 5), ("en", 4)),
    "r": (("ier", 4), ("er", 4), ("or", 5)),
    "t": (("ment", 5), ("iert", 4), ("keit", 4), ("heit", 4), ("at", 4)),
    "y": (("ity", 4), ("ly", 5), ("y", 3)),
    "z": (("iz", 4),),
    "l": (("al", 5),),
    "c": (("ic", 5),),
}


def split(text: str) -> list[str]:
    """The words as they are written."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("\xad", ""))
    for name, word in _NAMES_WITH_SIGNS.items():
        text = text.replace(name, word)
    if text.isascii():
        return text.translate(_ASCII_SIGNS).split()
    return text.translate({ord(sign): " " for sign in set(text) if not sign.isalnum()}).split()


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(terms_of, split(text))))


@lru_cache(maxsize=1 << 17)
def terms_of(word: str) -> tuple[str, ...]:
    """No term for a stop word; several for `camelCase` and for CJK text."""
    if not word.isascii() and any(map(is_cjk, word)):
        runs = ((cjk, "".join(run)) for cjk, run in groupby(word, is_cjk))
        return tuple(term for cjk, run in runs for term in (_cjk_terms(run) if cjk else terms_of(run)))
    if len(word) > _LONGEST_WORD:
        return ()
    if word[1:].islower() or word.isupper():
        return _term_of(_spelt(word))
    pieces = dict.fromkeys(map(_spelt, [word, *_humps(word)]))
    return tuple(term for piece in pieces for term in _term_of(piece))


def _term_of(spelt: str) -> tuple[str, ...]:
    return (_stem(spelt),) if len(spelt) > 1 and spelt not in _STOP_WORDS else ()


def cuts(word: str) -> list[tuple[str, str]]:
    """The terms on both sides of each place where a German compound could be joined, from left to right."""
    if not 2 * SHORTEST_PART < len(word) <= _LONGEST_WORD or not word.isalpha() or any(map(is_cjk, word)):
        return []
    word = _spelt(word)
    places = range(SHORTEST_PART, len(word) - SHORTEST_PART + 1)
    return [(_stem(word[:place]), _stem(word[place:])) for place in places]


def is_cjk(character: str) -> bool:
    """Whether this is a Chinese, Japanese or Korean letter. Those join their neighbours without a space.

    A pattern with these ranges would take milliseconds to compile.
    """
    return (
        "\u3005" <= character <= "\u9fff"
        or "\uac00" <= character <= "\ud7a3"
        or "\uf900" <= character <= "\ufaff"
        or "\U00020000" <= character <= "\U000323af"
    ) and character.isalpha()


def is_german(words: list[str]) -> bool:
    signs = sum(word in _GERMAN or word.endswith(("ung", "ungen")) or _has_umlaut(word) for word in words)
    return signs * 12 > len(words)


@lru_cache(maxsize=1 << 12)
def is_everyday(term: str) -> bool:
    """Stemming the whole list would take milliseconds, and a stem starts like its word."""
    return term in _CJK_KNOWN or any(_stem(word) == term for word in _everyday_by_start().get(term[:2], ()))


@cache
def _everyday_by_start() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for word in (vocabulary.ENGLISH_EVERYDAY + vocabulary.GERMAN_EVERYDAY).split():
        start = _stem(word) if word.startswith(("ae", "oe", "ue", "ge")) else word
        groups.setdefault(start[:2], []).append(word)
    return groups


def _humps(word: str) -> list[str]:
    """`parseHTTPHeader` has three. `APIs` has one."""
    starts = [
        index
        for index in range(1, len(word))
        if word[index].isupper()
        and (not word[index - 1].isupper() or sum(map(str.islower, word[index + 1 : index + 3])) == 2)
    ]
    return [word[start:end] for start, end in pairwise([0, *starts, len(word)])]


def _has_umlaut(word: str) -> bool:
    return not word.isascii() and any(letter in word for letter in "äöüßÄÖÜ")


def _spelt(word: str) -> str:
    word = word.casefold()
    if word.isascii():
        return word
    word = unicodedata.normalize("NFKD", word.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue"))
    return "".join(letter for letter in word if letter.isalnum())


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    if len(word) > 6 and word.startswith("ge") and word.endswith("t"):  # geprüft
        word = word[2:]
    while (shorter := _without_ending(word)) != word:
        word = shorter
    return word.replace("ae", "a").replace("oe", "o").replace("ue", "u")  # Verträge, Vertrag


def _without_ending(word: str) -> str:
    if len(word) > 3 and word[-1] == word[-2]:  # running, erstellen
        return word if word[-1] == "s" else word[:-1]
    if len(word) > 4 and word[-1] == "t" and word[-2] in "bfgklmz":  # prüft
        return word[:-1]
    for ending, shortest in _ENDINGS.get(word[-1], ()):
        if word.endswith(ending) and len(word) - len(ending) >= shortest:
            return word[: -len(ending)]
    return word


def _cjk_terms(run: str) -> Iterator[str]:
    """Hiragana is mostly grammar, and a run of katakana is mostly one word."""
    for script, letters in groupby(run, _script):
        if script == "hangul":
            yield from _korean_terms("".join(letters))
        elif script != "hiragana":
            yield from _pairs_between_known_words("".join(letters))


def _script(letter: str) -> str:
    return next((name for name, (first, last) in _SCRIPTS.items() if first <= letter <= last), "han")


def _korean_terms(word: str) -> list[str]:
    if word in _CJK_STOP_WORDS:
        return []
    ending = next((e for e in _KOREAN_ENDINGS if word.endswith(e) and len(word) - len(e) > 1), "")
    word = word.removesuffix(ending)
    return [word] if word in _CJK_KNOWN else _pairs(word)


def _pairs_between_known_words(text: str) -> Iterator[str]:
    start = position = 0
    while position < len(text):
        pieces = (text[position : position + size] for size in range(8, 0, -1))
        if known := next((piece for piece in pieces if piece in _CJK_KNOWN), ""):
            yield from _pairs(text[start:position])
            if known not in _CJK_STOP_WORDS:
                yield known
            start = position + len(known)
        position += len(known) or 1
    yield from _pairs(text[start:])


def _pairs(text: str) -> list[str]:
    return [text[index : index + 2] for index in range(len(text) - 1)]

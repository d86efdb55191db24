"""A suite's regular expressions, which are JavaScript's, run so that none can hang.

RE2 would refuse the lookarounds that real suites use, so these get a time limit instead.
"""

import re
from functools import lru_cache

import regex

SECONDS = 2
_MOST_REPEATS = 100_000  # the engine unrolls counted repeats when it compiles them
_FLAGS = {"i": regex.I, "m": regex.M, "s": regex.S, "g": 0, "u": 0, "d": 0}
_TOKEN = re.compile(r"\\u\{\w+\}|\\[pP]\{[^}]*\}|\\k<\w+>|\\.|\[(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|.", re.S)
_IN_CLASS = re.compile(r"\\u\{\w+\}|\\.|\[", re.S)
_CLASS_ESCAPES = {r"\d": "0-9", r"\w": "A-Za-z0-9_", "[": r"\["}
_SAME_MEANING = "bBdDfnpPrsStuvwWx"
_LINE_ENDS = r"\n\r\u2028\u2029"


@lru_cache(maxsize=1024)
def compiled(pattern: str, flags: str = "") -> regex.Pattern[str]:
    """Raises ValueError."""
    if unknown := set(flags) - _FLAGS.keys():
        raise ValueError(f"the regex flag `{min(unknown)}` is not supported")
    tokens = _TOKEN.findall(pattern)
    if _unrolled_size(tokens) > _MOST_REPEATS:
        raise ValueError(f"the regex repeats more than {_MOST_REPEATS:,} times")
    try:
        source = "".join(_translated(token, flags) for token in tokens)
        return regex.compile(source, sum(_FLAGS[flag] for flag in set(flags)))
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"the regex is not valid: {getattr(error, 'msg', error)}") from None


def count(pattern: str, text: str, flags: str = "") -> int:
    """Raises TimeoutError."""
    return len(compiled(pattern, flags).findall(text, timeout=SECONDS, concurrent=True))


def is_found(pattern: str, text: str, flags: str = "") -> bool:
    """Raises TimeoutError."""
    return bool(compiled(pattern, flags).search(text, timeout=SECONDS, concurrent=True))


def _translated(token: str, flags: str) -> str:
    whole = {
        "^": rf"(?<![^{_LINE_ENDS}])" if "m" in flags else "^",
        "$": rf"(?![^{_LINE_ENDS}])" if "m" in flags else r"\Z",
        ".": "." if "s" in flags else f"[^{_LINE_ENDS}]",
        "{": r"\{",
        "[]": "(?!)",
        "[^]": r"[\s\S]",
        **{f"\\{letter}": f"(?a:\\{letter})" for letter in "bBdDwW"},
    }
    if token in whole:
        return whole[token]
    if token.startswith("[") and len(token) > 1:
        return "[" + _IN_CLASS.sub(lambda part: _CLASS_ESCAPES.get(part[0]) or _escape(part[0]), token[1:])
    return _escape(token) if token.startswith("\\") else token


def _escape(token: str) -> str:
    if token.startswith(r"\u{"):
        return regex.escape(chr(int(token[3:-1], 16)))
    if token.startswith(r"\k<"):
        return r"\g" + token[2:]
    return token[1] if len(token) == 2 and token[1].isalpha() and token[1] not in _SAME_MEANING else token


def _unrolled_size(tokens: list[str]) -> int:
    sizes, last = [0], 0
    for token in tokens:
        if token == "(":
            sizes.append(0)
            continue
        if repeat := re.match(r"\{(\d+)", token):
            sizes[-1] -= last
            last = min(last * max(1, int(repeat[1][:9])), _MOST_REPEATS + 1)
        else:
            last = sizes.pop() if token == ")" and len(sizes) > 1 else 1
        sizes[-1] += last
    return sum(sizes)

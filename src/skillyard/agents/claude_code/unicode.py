"""The rules for text that need Unicode tables newer than Python's own. Slow to import."""

import regex

_ESCAPE = regex.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_INVISIBLE = r"[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Cn}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]"
_MEANINGFUL = r"(?<=\p{Emoji})[\ufe0e\ufe0f]|(?<=[\p{Emoji}\ufe0f])\u200d(?=\p{Extended_Pictographic})"
_INVISIBLE_RUN = regex.compile(f"(?:(?!{_MEANINGFUL}){_INVISIBLE})+")


def visible(text: str) -> str:
    return _INVISIBLE_RUN.sub(" ", _ESCAPE.sub("", text))


def width(line: str) -> int:
    return len(line)

"""The rules for text that need Unicode tables newer than Python's own. Slow to import."""

import regex

from skillyard.agents import javascript

_LONGEST_WITH_JOINERS = 4096
"""Longer text loses even the invisible characters that mean something."""

_TERMINAL_ESCAPE = regex.compile(
    r"""(?:\x1b\[|\x9b) [^@-~]* [@-~]?
      | (?:\x1b[]PX^_]|[\x90\x98\x9d-\x9f]) .*? (?:\x07|\x9c|\x1b\\|\Z)
      | \x1b [ -/]? [ -~]?""",
    regex.VERBOSE | regex.DOTALL,
)
_INVISIBLE = r"[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]"

_PICTURE = r"(?:\p{Emoji_Modifier_Base}\p{Emoji_Modifier}|\p{Emoji_Presentation}|(?![#*0-9])\p{Emoji}\ufe0f)"
_REGION_FLAG = r"\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
_EMOJI = rf"{_REGION_FLAG}|[#*0-9]\ufe0f\u20e3|\p{{Regional_Indicator}}{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*"
_PERSIAN_NON_JOINER = r"\u200c(?<=\p{Joining_Type=D}\p{Mn}*.)(?=[\p{Joining_Type=D}\p{Joining_Type=R}])"
_INDIC_SCRIPTS = ("Bengali", "Devanagari", "Gujarati", "Kannada", "Malayalam", "Oriya", "Sinhala", "Telugu")
_INDIC_JOINER = r"[\u200c\u200d](?<=\p{Canonical_Combining_Class=Virama}.)(?:%s)(?=\p{L})" % "|".join(  # noqa: UP031
    rf"(?<=\p{{{script}}}.)(?=\p{{{script}}})" for script in _INDIC_SCRIPTS
)
_INVISIBLE_RUN = regex.compile(f"{_INVISIBLE}+")
_MEANINGFUL_OR_RUN = regex.compile(f"({_EMOJI}|{_PERSIAN_NON_JOINER}|{_INDIC_JOINER})|{_INVISIBLE}+")

_NO_COLUMN = regex.compile(r"[\p{Mn}\p{Me}\p{C}\p{Hangul_Syllable_Type=V}\p{Hangul_Syllable_Type=T}]")
_VOWEL_SIGN = regex.compile(r"(?=[\u0900-\u0d4f])(?!\p{Indic_Syllabic_Category=Visarga})\p{Mc}")
_TWO_COLUMNS = regex.compile(
    rf"{_EMOJI}|[#*0-9]\u20e3|"
    r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}\p{Emoji_Modifier_Base}\u2e3a\u2e3b\u3248-\u324f]"
)


def visible(text: str) -> str:
    too_long = javascript.length(text) > _LONGEST_WITH_JOINERS
    text = _TERMINAL_ESCAPE.sub("", text)
    if too_long:
        return _INVISIBLE_RUN.sub(" ", text)
    return _MEANINGFUL_OR_RUN.sub(lambda found: found[1] or " ", text)


def width(line: str, vowel_signs: bool = True) -> int:
    line = line if vowel_signs else _VOWEL_SIGN.sub("", line)
    return len(_NO_COLUMN.sub("", _TWO_COLUMNS.sub(_two_columns, _TERMINAL_ESCAPE.sub("", line))))


def _two_columns(found: regex.Match[str]) -> str:
    return "" if _NO_COLUMN.match(found[0]) else "  "

"""How Claude Code cleans and measures the text of its listing."""

import re

_ORDINARY = re.compile("[ -~\u00a0-\u00ac\u00ae-\u02ff\u2010-\u2027\u2190-\u21ff]*")
"""Visible characters that take one column each. Most text has no others, and needs no Unicode tables.

Importing those would add 10 ms to the start of most commands.
"""
_BREAKS = re.compile("[\t\n\r]+")


def visible(text: str) -> str:
    """The text without terminal escapes, and with a space for each run of invisible characters."""
    unbroken = _BREAKS.sub(" ", text)
    if _ORDINARY.fullmatch(unbroken):
        return unbroken
    from skillyard.agents.claude_code import unicode

    return unicode.visible(text)


def cleaned(text: str) -> str:
    return visible(text).replace("<", "&lt;").replace(">", "&gt;")


def width(line: str, vowel_signs: bool = True) -> int:
    """The terminal columns that a line takes."""
    if _ORDINARY.fullmatch(line):
        return len(line)
    from skillyard.agents.claude_code import unicode

    return unicode.width(line, vowel_signs)

"""Turns what someone typed after `key:` into a YAML string that says the same to every parser."""

import re

# Parsers refuse these or take them for line breaks.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|\r(?!\n)")
_CONTINUATION_INDENT = re.compile(r"(?<=\n)(?:\t[ \t]*+|(?=\S))")
_WINDOWS_PATH = re.compile(r"\b[A-Za-z]:\\[^\\\"n]|\b[C-Fc-f]:\\n[a-z]")  # `Plan B:\n` ends a line


def requoted(typed: str) -> str:
    """Keeps line breaks where they are, and drops quotes that were evidently meant to enclose the text."""
    text = _CONTINUATION_INDENT.sub("  ", _unwrapped(typed))
    if re.search(r'["\\]', text) and "---" not in text and not _UNPRINTABLE.search(text):
        return "'" + text.replace("'", "''") + "'"
    return _double_quoted(text)


def quoted(text: str) -> str:
    """A string on one line whose value is exactly `text`."""
    return _double_quoted(text).replace("\r", "\\r").replace("\n", "\\n")


def without_triple_dashes(double_quoted: str) -> str:
    """Some agents end the frontmatter at any `---`, even inside quotes. The escape reads as a hyphen."""
    return double_quoted.replace("---", "--\\x2d")


def holds_windows_path(typed: str) -> bool:
    return typed.startswith('"') and bool(_WINDOWS_PATH.search(typed))


def why_not_text(typed: str) -> str:
    """What YAML takes for syntax in a value that was meant as text."""
    if _UNPRINTABLE.search(typed):
        return "a control character is not allowed in YAML"
    if typed[0] in "\"'":
        return _quote_trouble(typed)
    if typed[0] in "*&!%@`[]{}|>,#" or typed[:2] in ("- ", "? "):
        return f"YAML takes the leading {typed[0]} for syntax"
    if re.search(r":(\s|$)", typed):
        return "YAML takes a colon before a space or line end for the start of a value"
    if re.search(r"\s#", typed):
        return "YAML takes ` #` for the start of a comment"
    if "\n" in typed:
        return "its further lines are not indented with spaces"
    return "YAML takes it for a number, date or truth value"


def _quote_trouble(typed: str) -> str:
    if typed.count(typed[0]) == 1:
        return "its opening quote is never closed"
    if typed[0] == '"' and "\\" in typed.replace('\\"', ""):
        return "a backslash inside double quotes starts an escape"
    return "there is text after the closing quote"


def _unwrapped(typed: str) -> str:
    quote = typed[0]
    if quote not in "\"'":
        return typed
    if typed.count(quote) == 1:
        return typed[1:]
    second = typed.index(quote, 1)
    # In `"Fast" and "safe"` the outer quotes belong to the words.
    quotes_words = typed.count(quote) % 2 == 0 and second < len(typed) - 1 and typed[second - 1] not in " (\\"
    if not typed.endswith(quote) or (quotes_words and not typed[second + 1].isalnum()):
        return typed
    return typed[1:-1].replace('\\"' if quote == '"' else "''", quote)


def _double_quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    escaped = _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", escaped)
    return f'"{without_triple_dashes(escaped)}"'

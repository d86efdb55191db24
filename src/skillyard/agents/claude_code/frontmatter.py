"""How Claude Code finds frontmatter, and repairs it when it is not valid YAML."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillyard.agents.claude_code import bun_yaml
from skillyard.agents.javascript import WHITESPACE
from skillyard.skill.yamltree import YamlError

_OPENING = re.compile(f"---[{WHITESPACE}]*\n")
_FIELD = re.compile(f"([a-zA-Z_-]+):[{WHITESPACE}]+([^\r\u2028\u2029]+)")
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_SYNTAX = re.compile(r"""^[&!|>"'#]|\s#|^\*[\w-]+(?:[\s,]|$)""", re.ASCII)
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


class Frontmatter(NamedTuple):
    fields: dict[str, Any]
    problem: str | None = None
    """Why there are no fields although some were written."""


def split(text: str) -> tuple[str, str]:
    """The frontmatter and the body. The first `---` closes the frontmatter, even in the middle of a line."""
    opening = _OPENING.match(text)
    if not opening or (end := text.find("---", opening.end())) < 0:
        return "", text
    return text[opening.end() : end], text[end + 3 :]


def parse(text: str) -> Frontmatter:
    problem = None
    for attempt in _attempts(text):
        try:
            fields = bun_yaml.load(attempt)
        except YamlError as error:
            problem = problem or error.problem
            continue
        if isinstance(fields, dict):
            return Frontmatter(fields)
        return Frontmatter({}, "the frontmatter is not made of `key: value` lines" if fields else None)
    return Frontmatter({}, f"the frontmatter is not valid YAML ({problem})")


def _attempts(text: str) -> Iterator[str]:
    """The text as written, then with its values quoted. CRLF lines are quoted last, and warily."""
    yield text
    yield _repaired(text)
    if "\r\n" in text:
        text = text.replace("\r\n", "\n")
        fields = filter(None, map(_field_to_quote, text.split("\n")))
        if not any(_may_be_syntax(value) for _, value in fields):
            yield _repaired(text)


def _repaired(text: str) -> str:
    quoted = "\n".join(map(_quoted, text.split("\n")))
    return _LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), quoted)


def _quoted(line: str) -> str:
    field = _field_to_quote(line)
    if not field:
        return line
    escaped = field[1].replace("\\", "\\\\").replace('"', '\\"')
    return f'{field[0]}: "{escaped}"'


def _field_to_quote(line: str) -> tuple[str, str] | None:
    field = _FIELD.fullmatch(line)
    if not field:
        return None
    key, value = field.groups()
    bare = value.rstrip(" \t")
    if not _SPECIAL.search(value) or bare[0] + bare[-1] in ('""', "''"):
        return None
    return None if bare[0] in "\"'[" and _is_valid(bare) else (key, value)


def _may_be_syntax(value: str) -> bool:
    if _SYNTAX.search(value):
        return True
    if value[0] == "[":
        return not value.rstrip().endswith("]")
    return value[0] == "{" and ("}" not in value or _is_valid(value))


def _is_valid(value: str) -> bool:
    try:
        bun_yaml.load(f"key: {value}")
    except YamlError:
        return False
    return True

"""Splices values into and out of JSON text, which may have comments and trailing commas."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from skillyard.agents.settings import Keys
from skillyard.util.line_ends import newline_of, restored

_GAP = re.compile(r"(?:\s++|//[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|//[^\n]*+|/\*.*?\*/|[{}\[\]]|[\w.+-]++', re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]*+(?://[^\r\n]*+|/\*[^\n]*?\*/))*+")
_FIRST_INDENT = re.compile(r'^([ \t]++)"', re.MULTILINE)


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int
    comma: int | None


@dataclass(slots=True)
class _Container:
    opening: int
    closing: int = 0
    members: list[_Member] = field(default_factory=list)

    def member(self, key: str | int) -> _Member | None:
        """Of two equal keys, the last counts."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def with_value(text: str, keys: Keys, value: Any) -> str:
    """The text must be valid, and all but the last key must exist. An index past a list's end appends."""
    if _after_gap(text, 0) == len(text):
        text += restored("\n{}\n" if text and not text.endswith("\n") else "{}\n", like=text)
    container = _container_at(text, keys[:-1])
    if old := container.member(keys[-1]):
        is_inline = "\n" not in text[old.value : old.end] and old.end - old.value > len("{}")
        written = _written(text, value, None if is_inline else _indent_at(text, old.start))
        return text[: old.value] + written + text[old.end :]
    label = f"{json.dumps(keys[-1], ensure_ascii=False)}: " if isinstance(keys[-1], str) else ""
    return _appended(text, container, label, value)


def without(text: str, keys: Keys) -> str:
    """Comments around the value stay."""
    container = _container_at(text, keys[:-1])
    if not (member := container.member(keys[-1])):
        return text
    before = text[: member.start].rstrip(" \t")
    after = (
        text[member.end :]
        if member.comma is None
        else text[member.end : member.comma] + text[member.comma + 1 :]
    )
    if before.endswith("\n") and re.match(r"[ \t]*\r?\n", after):
        after = after.partition("\n")[2]
    elif before.endswith("\n") or member is container.members[0]:
        before, after = text[: member.start], after.lstrip(" \t")
    if member.comma is None and len(container.members) > 1:
        comma = container.members[-2].comma or 0
        before = before[:comma] + before[comma + 1 :]
    if (
        len(container.members) == 1
        and not before[container.opening + 1 :].strip()
        and after.lstrip()[0] in "]}"
    ):
        before, after = before.rstrip(), after.lstrip()
    return without(before + after, keys) if isinstance(keys[-1], str) else before + after


def _appended(text: str, container: _Container, label: str, value: Any) -> str:
    newline, outer = newline_of(text), _indent_at(text, container.opening)
    if not container.members:
        indent = outer + _unit_of(text)
        inside = text[container.opening + 1 : container.closing].rstrip()
        new = f"{inside}{newline}{indent}{label}{_written(text, value, indent)}{newline}{outer}"
        return text[: container.opening + 1] + new + text[container.closing :]

    last = container.members[-1]
    end = last.end if last.comma is None else last.comma + 1
    comma, trailing = (",", "") if last.comma is None else ("", ",")
    if "\n" not in text[container.opening : last.start]:
        return f"{text[:end]}{comma} {label}{_written(text, value, None)}{trailing}{text[end:]}"
    indent, place = _indent_at(text, last.start), _end_of(_REST_OF_LINE, text, end)
    new = f"{newline}{indent}{label}{_written(text, value, indent)}{trailing}"
    return text[:end] + comma + text[end:place] + new + text[place:]


def _written(text: str, value: Any, indent: str | None) -> str:
    """On one line if there is no indent."""
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=_unit_of(text)).replace(
        "\n", newline_of(text) + indent
    )


def _container_at(text: str, keys: Keys) -> _Container:
    container = _container(text, _after_gap(text, 0))
    for key in keys:
        if not (member := container.member(key)):
            raise KeyError(key)
        container = _container(text, member.value)
    return container


def _container(text: str, opening: int) -> _Container:
    container = _Container(opening)
    start = _after_gap(text, opening + 1)
    while text[start] not in "]}":
        key: str | int = len(container.members)
        value = start
        if text[opening] == "{":
            key_end = _end_of(_TOKEN, text, start)
            key, value = json.loads(text[start:key_end]), _after_gap(text, _after_gap(text, key_end) + 1)
        end = _end_of_value(text, value)
        following = _after_gap(text, end)
        comma = following if text[following] == "," else None
        container.members.append(_Member(key, start, value, end, comma))
        start = following if comma is None else _after_gap(text, comma + 1)
    container.closing = start
    return container


def _end_of_value(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in "[{":
            depth += 1
        elif token[0] in "]}":
            depth -= 1
        if depth == 0:
            return token.end()
    return len(text)


def _after_gap(text: str, start: int) -> int:
    return _end_of(_GAP, text, start)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unit_of(text: str) -> str:
    found = _FIRST_INDENT.search(text)
    return found[1] if found else "  "

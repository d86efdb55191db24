"""Completion in `skillyard.toml`. Keys and values come from the structs that read it."""

import json
import re
from collections.abc import Iterable, Iterator

from msgspec import inspect

from skillyard.agents.editors import READERS
from skillyard.checks.lint.registry import RULES
from skillyard.inventory.config import Config
from skillyard.lsp.completion import Suggestion
from skillyard.skill.splice import line_start

_HEADER = re.compile(r"^[ \t]*\[\[?([^\[\]\n]+)\]", re.MULTILINE)
_PART = re.compile(r'"[^"]*"|[\w-]+')
_TYPED_HEADER = re.compile(r"\s*\[\[?([\w.-]*)")
_TYPED_KEY = re.compile(r"\s*([\w-]*)")
_TYPED_VALUE = re.compile(r'\s*([\w.-]+)\s*=[\s\[]*(?:"[^"]*"\s*,\s*)*("?[\w-]*)')


def suggestions(text: str, offset: int) -> Iterator[Suggestion]:
    start = line_start(text, offset)
    line = text[start:offset]
    table = _PART.findall("".join(_HEADER.findall(text, 0, start)[-1:]))
    if header := _TYPED_HEADER.fullmatch(line):
        yield from (Suggestion(name, header[1]) for name in _tables(_type_at([])))
    elif key := _TYPED_KEY.fullmatch(line):
        if table == ["lint", "rules"]:
            yield from (Suggestion(rule.id, key[1], " = ", meaning=rule.summary) for rule in RULES.values())
        fields = _fields(_type_at(table))
        yield from (Suggestion(name, key[1], " = ") for name in fields if not _is_table(fields[name]))
    elif value := _TYPED_VALUE.fullmatch(line):
        is_closed = value[2].startswith('"') and text.startswith('"', offset)  # editors add the second quote
        for word in _values([*table, *value[1].split(".")]):
            yield Suggestion(word.removesuffix('"') if is_closed else word, value[2])


def _type_at(path: Iterable[str]) -> inspect.Type | None:
    found: inspect.Type | None = inspect.type_info(Config)
    for name in path:
        found = _inner(found.value_type) if isinstance(found, inspect.DictType) else _fields(found).get(name)
    return found


def _fields(kind: inspect.Type | None) -> dict[str, inspect.Type]:
    fields = kind.fields if isinstance(kind, inspect.StructType) else ()
    return {field.encode_name: _inner(field.type) for field in fields}


def _inner(kind: inspect.Type) -> inspect.Type:
    """An optional value, or a list, is completed as the value itself."""
    if isinstance(kind, inspect.UnionType):
        return _inner(kind.types[0])
    return _inner(kind.item_type) if isinstance(kind, inspect.CollectionType) else kind


def _is_table(kind: inspect.Type) -> bool:
    return isinstance(kind, inspect.StructType | inspect.DictType)


def _tables(kind: inspect.Type | None) -> Iterator[str]:
    for name, inner in _fields(kind).items():
        if _is_table(inner):
            yield name
            yield from (f"{name}.{below}" for below in _tables(inner))


def _values(path: list[str]) -> list[str]:
    kind = _type_at(path)
    if isinstance(kind, inspect.BoolType):
        return ["true", "false"]
    if isinstance(kind, inspect.LiteralType):
        return [json.dumps(value) for value in kind.values]
    return [json.dumps(agent) for agent in READERS] if kind and path[-1] == "agents" else []

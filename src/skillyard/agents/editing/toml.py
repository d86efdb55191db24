"""Sets and removes values in TOML text."""

from collections.abc import Sequence
from typing import Any

import tomlkit
import tomlkit.exceptions
from tomlkit.items import InlineTable, Table

from skillyard.agents.settings import Keys, value_at
from skillyard.util.line_ends import restored, with_lf

Failure = tomlkit.exceptions.TOMLKitError


def parsed(text: str) -> tomlkit.TOMLDocument:
    """tomlkit ends new lines with LF, so it gets none but those."""
    return tomlkit.parse(with_lf(text))


def written(document: tomlkit.TOMLDocument, *, like: str) -> str:
    return restored(document.as_string(), like=like)


def with_value(text: str, keys: Keys, value: Any) -> str:
    document = parsed(text)
    parent = value_at(document, keys[:-1])
    if isinstance(parent, list) and keys[-1] == len(parent):
        parent.append(value)
    else:
        is_dotted = any(key and key.is_dotted() and key.key == keys[0] for key, _ in document.body)
        parent[keys[-1]] = inline(value) if is_dotted or isinstance(parent, InlineTable) else value
    return written(document, like=text)


def with_more(text: str, keys: Keys, values: Sequence[Any]) -> str:
    document = parsed(text)
    for value in values:
        value_at(document, keys).append(value)
    return written(document, like=text)


def without(text: str, keys: Keys) -> str:
    document = parsed(text)
    parent = value_at(document, keys[:-1])
    comments = _closing_comments(parent[keys[-1]])
    if comments:  # tomlkit takes the comments above the next table for the end of this one
        return _without_lines(text, parent[keys[-1]], comments)
    del parent[keys[-1]]
    return written(document, like=text)


def _closing_comments(item: Any) -> str:
    body = item.value.body if isinstance(item, Table) else []
    last = max((number for number, (key, _) in enumerate(body) if key), default=-1)
    rest = "".join(trivia.as_string() for _, trivia in body[last + 1 :])
    return rest.lstrip("\n") if "#" in rest else ""


def _without_lines(text: str, table: Any, kept: str) -> str:
    plain, body = with_lf(text), table.as_string()
    start = plain.index(f"\n{body}")
    header = plain.rfind("\n", 0, start) + 1
    return restored(plain[:header] + kept + plain[start + 1 + len(body) :], like=text)


def inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: inline(inner) for key, inner in value.items()})
    return table

"""Sets and removes values in TOML text."""

from collections.abc import Sequence
from typing import Any

import tomlkit
import tomlkit.exceptions
from tomlkit.items import InlineTable, Table

from skillyard.agents.editing.keys import Keys, value_at

Failure = tomlkit.exceptions.TOMLKitError


def with_value(text: str, keys: Keys, value: Any) -> str:
    document = tomlkit.parse(_with_lf(text))
    parent = value_at(document, keys[:-1])
    if isinstance(parent, list) and keys[-1] == len(parent):
        parent.append(value)
    else:
        is_dotted = any(key and key.is_dotted() and key.key == keys[0] for key, _ in document.body)
        parent[keys[-1]] = _inline(value) if is_dotted or isinstance(parent, InlineTable) else value
    return _ended_like(text, document.as_string())


def with_more(text: str, keys: Keys, values: Sequence[Any]) -> str:
    document = tomlkit.parse(_with_lf(text))
    for value in values:
        value_at(document, keys).append(value)
    return _ended_like(text, document.as_string())


def without(text: str, keys: Keys) -> str:
    document = tomlkit.parse(_with_lf(text))
    parent = value_at(document, keys[:-1])
    comments = _closing_comments(parent[keys[-1]])
    if comments:  # tomlkit takes the comments above the next table for the end of this one
        return _without_lines(text, parent[keys[-1]], comments)
    del parent[keys[-1]]
    return _ended_like(text, document.as_string())


def _closing_comments(item: Any) -> str:
    body = item.value.body if isinstance(item, Table) else []
    last = max((number for number, (key, _) in enumerate(body) if key), default=-1)
    rest = "".join(trivia.as_string() for _, trivia in body[last + 1 :])
    return rest.lstrip("\n") if "#" in rest else ""


def _without_lines(text: str, table: Any, kept: str) -> str:
    plain, body = _with_lf(text), table.as_string()
    start = plain.index(f"\n{body}")
    header = plain.rfind("\n", 0, start) + 1
    return _ended_like(text, plain[:header] + kept + plain[start + 1 + len(body) :])


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n") if _has_crlf_only(text) else text


def _ended_like(original: str, text: str) -> str:
    return text.replace("\n", "\r\n") if _has_crlf_only(original) else text


def _has_crlf_only(text: str) -> bool:
    return "\r\n" in text and "\n" not in text.replace("\r\n", "")

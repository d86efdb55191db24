"""Editing `skillyard.toml` so that comments, order and line ends stay as the user left them."""

import codecs
from collections.abc import Iterable, Mapping, MutableMapping
from typing import Any

import msgspec
import tomlkit
from tomlkit.container import Container
from tomlkit.items import InlineTable, Item, Key, Table

from skillyard.agents.editing import toml
from skillyard.inventory.config import Acceptance, Followed, Wanted

_Line = tuple[Key | None, Item]


def with_skills(data: bytes, edits: Mapping[str, Wanted | None]) -> bytes:
    """Sets each of these skills, or removes it where the value is None."""
    return with_entries(data, "skills", edits)


def with_entries(data: bytes, table: str, edits: Mapping[str, Wanted | Followed | None]) -> bytes:
    document = _parsed(data)
    entries = document.setdefault(table, tomlkit.table())
    new = {}
    for key, entry in sorted(edits.items()):
        if entry is None:
            entries.pop(key, None)
        elif key in entries:
            _revise(entries[key], msgspec.to_builtins(entry))
        else:
            new[key] = toml.inline(msgspec.to_builtins(entry))
    if isinstance(entries, Table) and not entries.is_super_table():
        # Assigning by key would add a blank line.
        document.body[:] = [
            (k, _with_sorted(entries, new) if item is entries else item) for k, item in document.body
        ]
    else:
        entries.update(new)
    return _saved_like(data, document)


def with_settings(data: bytes, settings: Mapping[str, list[str]]) -> bytes:
    document = _parsed(data)
    document.update(settings)
    return _saved_like(data, document)


def with_acceptances(data: bytes, accepted: Iterable[Acceptance]) -> bytes:
    document = _parsed(data)
    audit = document.setdefault("audit", tomlkit.table(is_super_table=True))
    is_inline = isinstance(audit, InlineTable)
    entries = audit.setdefault("accepted", tomlkit.array() if is_inline else tomlkit.aot())
    for acceptance in accepted:
        entries.append(msgspec.to_builtins(acceptance))
    return _saved_like(data, document)


def _parsed(data: bytes) -> tomlkit.TOMLDocument:
    text = data.decode("utf-8-sig")
    return toml.parsed(text + "\n" if text and not text.endswith("\n") else text)


def _saved_like(data: bytes, document: tomlkit.TOMLDocument) -> bytes:
    encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    return toml.written(document, like=data.decode(encoding)).encode(encoding)


def _revise(entry: MutableMapping[str, Any], fields: Mapping[str, Any]) -> None:
    for field in entry.keys() - fields.keys():
        del entry[field]
    for field, value in fields.items():
        old = entry.get(field)
        if isinstance(old, list) and tuple(old) == value[: len(old)]:
            old.extend(value[len(old) :])  # which keeps the comments between its lines
        elif old != value:
            entry[field] = value


def _with_sorted(table: Table, new: Mapping[str, InlineTable]) -> Table:
    """New lines go to their place in the alphabet: at the end, any two branches would collide."""
    lines: list[_Line] = list(table.value.body)
    for name, entry in new.items():
        lines.insert(_place_for(name, lines), (tomlkit.key(name), entry))
    rebuilt = Table(Container(), table.trivia, False)
    for key, item in lines:
        rebuilt.append(key, item)
    return rebuilt


def _place_for(name: str, lines: list[_Line]) -> int:
    """Right after the line before it, so that a comment stays with the line below."""
    place = 0
    for index, (key, item) in enumerate(lines):
        if key and (key.key > name or isinstance(item, Table)):
            break
        if key:
            place = index + 1
    return place

"""`skillyard.lock`: exactly what was installed.

Every line names its item, so git merges two locks line by line unless their changes are neighbours.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec

from skillyard.errors import UnusableInput
from skillyard.inventory import keys, toml

LOCK_FILE = "skillyard.lock"
VERSION = 2
DELETED = "deleted"

_HEADER = "# Written by Skillyard. Commit it, and edit skillyard.toml instead.\n"
_LEADS_OUT = re.compile(r"^/|(^|[/\\])\.\.([/\\]|$)")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_FINGERPRINT = r"sha256:[0-9a-f]{64}( lf:[0-9a-f]{64})?( executable)?"

Fingerprint = Annotated[str, msgspec.Meta(pattern=rf"^{_FINGERPRINT}\Z")]
PatchedFingerprint = Annotated[str, msgspec.Meta(pattern=rf"^({_FINGERPRINT}|{DELETED})\Z")]
NoteKind = Literal["rules", "memories"]


class Locked(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    source: str
    skill: str | None = None
    """Its name in the source, if it is installed under another."""
    folder: str = ""
    """Where it lies in the source."""
    revision: str | None = None
    """The commit, or what else the source needs to give the same content again."""
    tag: str | None = None
    """The one that a range led to."""
    follow: str | None = None
    """The followed source that brought it."""
    patch: str | None = None
    """The digest of its patch."""
    files: Annotated[dict[str, Fingerprint], msgspec.Meta(min_length=1)]
    """As the source has them."""
    patched: dict[str, PatchedFingerprint] = {}
    """What the patch makes of the files that it touches."""

    @property
    def intended(self) -> dict[str, str]:
        """The files as they are to be on the disk."""
        if not self.patched:
            return self.files
        return {name: mark for name, mark in (self.files | self.patched).items() if mark != DELETED}

    @property
    def unpatched(self) -> "Locked":
        return msgspec.structs.replace(self, patch=None, patched={})


class LockedSource(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    """A followed source: what the toml asked for, and the revision that answered it."""

    source: str
    revision: str
    tag: str | None = None
    exclude: tuple[str, ...] = ()
    notes: tuple[NoteKind, ...] = msgspec.field(default=(), name="with")


class Lock(NamedTuple):
    items: dict[str, Locked]
    """Skills, rules and memories, by key."""
    followed: dict[str, LockedSource]


class _Tables(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Annotated[int, msgspec.Meta(ge=1)]
    follow: dict[str, LockedSource] = {}
    skills: dict[str, Locked] = {}
    rules: dict[str, Locked] = {}
    memories: dict[str, Locked] = {}


def parse(data: bytes, path: Path) -> dict[str, Locked]:
    return parse_whole(data, path).items


def parse_whole(data: bytes, path: Path) -> Lock:
    fields = toml.parse(data, path)
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise UnusableInput(f"{path} has format {version}, from a newer Skillyard. Upgrade to use it.")
    try:
        tables = toml.convert(fields, _Tables, path)
    except UnusableInput as error:
        raise _damaged(str(error)) from None
    for table in tables.follow, tables.skills, tables.rules, tables.memories:
        if trouble := keys.trouble_with(table):
            raise UnusableInput(f"{path}: {trouble}")
    items = dict(tables.skills)
    for kind, notes in ("rules", tables.rules), ("memories", tables.memories):
        items |= {keys.note_key(kind, name): locked for name, locked in notes.items()}
    for key, locked in items.items():
        for name in (*locked.files, *locked.patched, locked.folder):
            if _LEADS_OUT.search(name):
                raise UnusableInput(f"{path}: `{name}` leads out of the folder of {key}")
        if keys.is_note(key) and {*locked.files, *locked.patched} != {keys.name_of(key)}:
            raise _damaged(f"{path}: {key} lists other files than itself")
    return Lock(items, tables.follow)


def dump(items: Mapping[str, Locked], followed: Mapping[str, LockedSource] | None = None) -> bytes:
    """In format 1 where that can hold it all, so that a teammate's older Skillyard goes on working."""
    tables: dict[str, dict[str, Locked | LockedSource]] = {"follow": {**(followed or {})}}
    tables |= {"skills": {}, "rules": {}, "memories": {}}
    for key, locked in items.items():
        table, name = keys.split_note(key) or ("skills", key)
        tables[table][name] = locked
    is_plain = not followed and not any(one.tag or one.follow or one.patch for one in items.values())
    lines = [_HEADER, f"version = {1 if is_plain else VERSION}\n"]
    for table, entries in tables.items():
        if entries or table == "skills":
            lines += [
                f"\n[{table}]\n",
                *(line for key in sorted(entries) for line in _lines(key, entries[key])),
            ]
    return "".join(lines).encode()


def _lines(key: str, entry: Locked | LockedSource) -> Iterator[str]:
    prefix = key if _BARE_KEY.fullmatch(key) else _quoted(key)
    yield "\n"
    for field, value in msgspec.to_builtins(entry).items():
        if isinstance(value, dict):
            yield from (
                f'{prefix}.{field}.{_quoted(name)} = "{mark}"\n' for name, mark in sorted(value.items())
            )
        elif value:
            yield f"{prefix}.{field} = {_quoted(value)}\n"


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _damaged(cause: str) -> UnusableInput:
    return UnusableInput(f"{cause}. The lock is damaged: restore it from git.")

"""`skillyard.lock`: exactly what was installed.

Every line names its skill, so git merges two locks line by line unless their changes are neighbours.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import msgspec

from skillyard.errors import UnusableInput
from skillyard.inventory import keys, toml

LOCK_FILE = "skillyard.lock"
VERSION = 1

_HEADER = (
    f"# Written by Skillyard. Commit it, and edit skillyard.toml instead.\nversion = {VERSION}\n\n[skills]\n"
)
_LEADS_OUT = re.compile(r"^/|(^|[/\\])\.\.([/\\]|$)")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")

Fingerprint = Annotated[str, msgspec.Meta(pattern=r"^sha256:[0-9a-f]{64}( lf:[0-9a-f]{64})?( executable)?\Z")]


class Locked(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    source: str
    skill: str | None = None
    """Its name in the source, if it is installed under another."""
    folder: str = ""
    """Where it lies in the source."""
    revision: str | None = None
    """The commit, or what else the source needs to give the same content again."""
    files: Annotated[dict[str, Fingerprint], msgspec.Meta(min_length=1)]


class _Lock(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Annotated[int, msgspec.Meta(ge=1)]
    skills: dict[str, Locked] = {}


def parse(data: bytes, path: Path) -> dict[str, Locked]:
    fields = toml.parse(data, path)
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise UnusableInput(f"{path} has format {version}, from a newer Skillyard. Upgrade to use it.")
    try:
        skills = toml.convert(fields, _Lock, path).skills
    except UnusableInput as error:
        raise UnusableInput(f"{error}. The lock is damaged: restore it from git.") from None
    if trouble := keys.trouble_with(skills):
        raise UnusableInput(f"{path}: {trouble}")
    for key, locked in skills.items():
        for name in (*locked.files, locked.folder):
            if _LEADS_OUT.search(name):
                raise UnusableInput(f"{path}: `{name}` leads out of the folder of {key}")
    return skills


def dump(skills: Mapping[str, Locked]) -> bytes:
    return (_HEADER + "".join(line for key in sorted(skills) for line in _lines(key, skills[key]))).encode()


def _lines(key: str, locked: Locked) -> Iterator[str]:
    prefix = key if _BARE_KEY.fullmatch(key) else _quoted(key)
    yield "\n"
    for field, value in msgspec.structs.asdict(locked).items():
        if value and isinstance(value, str):
            yield f"{prefix}.{field} = {_quoted(value)}\n"
    for name, fingerprint in sorted(locked.files.items()):
        yield f'{prefix}.files.{_quoted(name)} = "{fingerprint}"\n'


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")

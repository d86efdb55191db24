"""Drafts that were shown and wait to be saved, so that what is saved is exactly what was seen."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

import msgspec

from skillyard.authoring.recording.drafting import Draft
from skillyard.changes.state import save
from skillyard.errors import UnusableInput
from skillyard.util import folders

_KEPT = 10
_DIGITS = 10


def put(draft: Draft) -> str:
    """Returns the token by which to take it."""
    data = msgspec.json.encode(draft)
    file = _file(_token(data))
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        save(file, [data])
        for old in sorted(file.parent.glob("*.json"), key=lambda one: -one.stat().st_mtime)[_KEPT:]:
            old.unlink()
    except OSError as error:
        raise UnusableInput(f"Cannot keep the draft in {file.parent}: {error.strerror}.") from None
    return file.stem


def take(token: str) -> Draft:
    with suppress(OSError, ValueError):
        if re.fullmatch("[0-9a-f]+", token) and _token(data := _file(token).read_bytes()) == token:
            return msgspec.json.decode(data, type=Draft)
    raise UnusableInput(f"There is no draft {token}. Run `skillyard record` without --save to get one.")


def discard(token: str) -> None:
    with suppress(OSError):
        _file(token).unlink()


def _token(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGITS]


def _file(token: str) -> Path:
    return Path(folders.cache("drafts"), f"{token}.json")

"""What is stored about a change: a line of JSON, then the bytes of the files that it replaced.

Every later release must read these. Add fields with defaults; raise FORMAT if that would mislead old readers.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import msgspec

from skillyard.changes import state
from skillyard.changes.content import Content
from skillyard.changes.digests import Digests, rebuild
from skillyard.errors import UnusableInput

FORMAT = 1
MAX_CHANGES_PER_ROOT = 100
MAX_CHANGES = 2000
MAX_BYTES = 256 * 1024 * 1024


class RecordedStep(msgspec.Struct, frozen=True):
    path: str
    before: Digests
    after: Digests
    modes: dict[str, int]


class Record(msgspec.Struct, frozen=True):
    time: datetime
    summary: str
    steps: list[RecordedStep]
    created: list[str]
    undoes: int | None
    sizes: list[Annotated[int, msgspec.Meta(ge=0)]]
    author: str = ""


class Place(msgspec.Struct, frozen=True):
    """Where one step happens: its path, its work folder, and whether agents search that folder."""

    path: str
    work: str
    is_searched: bool = msgspec.field(name="veiled")


class Journal(msgspec.Struct, frozen=True):
    """Written before anything else, so that whatever a change leaves behind can be found."""

    id: int
    root: str
    summary: str
    places: list[Place]
    created: list[str]
    tidy: list[str]


class Stored(NamedTuple):
    id: int
    root_key: str
    path: Path


Header = TypeVar("Header", Record, Journal)


def write(path: Path, header: Record | Journal, data: Iterable[bytes] = ()) -> None:
    # Unlike msgspec, `json` can spell file names that are not valid Unicode.
    line = json.dumps({"format": FORMAT, **msgspec.to_builtins(header)})
    state.save(path, [line.encode("ascii"), b"\n", *data])


def read(path: Path, kind: type[Header]) -> Header:
    with _reading(path), path.open("rb") as file:
        fields = json.loads(file.readline())
        if fields["format"] > FORMAT:
            raise UnusableInput(f"{path} was written by a newer Skillyard. Upgrade to use it.")
        return msgspec.convert(fields, kind)


def earlier_contents(path: Path, record: Record) -> list[Content | None]:
    """What each step replaced. Bytes are looked up by their hash, so damaged ones are never returned."""
    with _reading(path), path.open("rb") as file:
        file.readline()
        if sum(record.sizes) > path.stat().st_size:
            raise ValueError("cut short")
        data = {hashlib.sha256(chunk).hexdigest(): chunk for chunk in map(file.read, record.sizes)}
        return [rebuild(step.before, data) for step in record.steps]


def stored(root: Path | None = None) -> list[Stored]:
    """The records of one root or of all, newest first."""
    names = ((path, *path.name.partition(".")) for path in state.listing("history"))
    found = (Stored(int(number), key, path) for path, number, _, key in names if number.isdecimal())
    wanted = root and key_of(root)
    return sorted((item for item in found if wanted in (None, item.root_key)), reverse=True)


def next_id() -> int:
    """Ids run across all roots, which orders the records without trusting the clock."""
    return max((item.id for item in stored()), default=0) + 1


def history_file(root: Path, change_id: int) -> Path:
    return state.folder("history") / f"{change_id}.{key_of(root)}"


def forget_oldest() -> None:
    """Keep the history within its limits. The newest record stays whatever its size."""
    per_root: dict[str, int] = {}
    count = size = 0
    for item in stored():
        per_root[item.root_key] = per_root.get(item.root_key, 0) + 1
        if per_root[item.root_key] > MAX_CHANGES_PER_ROOT:
            item.path.unlink()
            continue
        count, size = count + 1, size + item.path.stat().st_size
        if count > MAX_CHANGES or (count > 1 and size > MAX_BYTES):
            item.path.unlink()


def key_of(root: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(root)))).hexdigest()[:16]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnusableInput(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise UnusableInput(f"{path} is damaged.") from error

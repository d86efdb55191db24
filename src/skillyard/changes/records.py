"""What is stored about a change: a line of JSON, then the bytes of the files that it replaced.

Every later release must read these. Add fields with defaults; raise FORMAT if that would mislead old readers.
Format 1 holds every file of a replaced folder. Format 2 may leave out those that the folder still has.
"""

import hashlib
import json
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import msgspec

from skillyard.changes import state
from skillyard.changes.content import Content
from skillyard.changes.digests import Digests, hashes, rebuild, without_litter
from skillyard.changes.identity import identify
from skillyard.errors import UnusableInput

FORMAT = 2
KEPT_AT_LEAST = timedelta(days=30)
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
    root: str = ""
    """Where the project was then. Format 1 lacks it."""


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


def earlier_content(path: Path, step: RecordedStep, data: Mapping[str, bytes]) -> Content | None:
    with _reading(path):
        return rebuild(step.before, data)


def stored_bytes(path: Path, record: Record) -> dict[str, bytes]:
    """By their hash, so that damaged ones are never found."""
    with _reading(path), path.open("rb") as file:
        file.readline()
        if sum(record.sizes) > path.stat().st_size:
            raise ValueError("cut short")
        return {hashlib.sha256(chunk).hexdigest(): chunk for chunk in map(file.read, record.sizes)}


def drop_unchanged(path: Path) -> None:
    """A rollback may need all of a folder. An undo finds the files that stayed in the folder itself."""
    record = read(path, Record)
    needed = {
        one for step in record.steps for one in hashes(step.before) - hashes(without_litter(step.after))
    }
    if len(needed) < len(record.sizes):
        data = [chunk for digest, chunk in stored_bytes(path, record).items() if digest in needed]
        draft = state.folder("pending") / f"{path.name}.draft"
        write(draft, msgspec.structs.replace(record, sizes=list(map(len, data))), data)
        os.replace(draft, path)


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
    """Keep the history within its limits. A record may hold the only copy of a file, so young ones stay."""
    per_root: Counter[str] = Counter()
    count = size = 0
    for item in stored():
        status = item.path.stat()
        per_root[item.root_key] += 1
        count, size = count + 1, size + status.st_size
        is_surplus = per_root[item.root_key] > MAX_CHANGES_PER_ROOT or count > MAX_CHANGES or size > MAX_BYTES
        if is_surplus and time.time() - status.st_mtime > KEPT_AT_LEAST.total_seconds():
            item.path.unlink()


def key_of(root: Path) -> str:
    return identify(root).key


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnusableInput(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise UnusableInput(f"{path} is damaged.") from error

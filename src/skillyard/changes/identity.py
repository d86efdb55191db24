"""Which project a folder is, so that what is stored about it follows a move, and never a copy or a clone.

A project's key is the digest of the path at which it was first seen. Nothing is written into the project.
"""

import ctypes
import hashlib
import json
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from skillyard.changes import state

FORMAT = 1

_STATX_BTIME = 0x800
_STATX_BYTES = 256
_STATX_BTIME_OFFSET = 80


class Marks(msgspec.Struct, frozen=True):
    """What tells a folder from others, whatever its name."""

    device: int
    inode: int
    born: int | None
    """Disks give the inode of a deleted folder to the next new one."""
    cloned: int | None
    """When its repository was made. Each clone has its own time, and a move to another disk keeps it."""

    def is_renamed(self, earlier: "Marks") -> bool:
        is_as_old = self.born == earlier.born and (self.born is not None or self.cloned == earlier.cloned)
        return self.inode == earlier.inode and is_as_old

    def is_moved(self, earlier: "Marks") -> bool:
        is_same_clone = self.cloned is not None and self.cloned == earlier.cloned
        return self.is_renamed(earlier) or (is_same_clone and self.device != earlier.device)

    def is_other_clone(self, earlier: "Marks") -> bool:
        are_clones = None not in (self.cloned, earlier.cloned)
        return are_clones and self.cloned != earlier.cloned and not self.is_renamed(earlier)


class Identity(msgspec.Struct, frozen=True):
    key: str
    paths: list[str]
    """Where it has been, from first to last."""
    marks: Marks | None
    format: int = FORMAT
    """Every later release must read these. Add fields with defaults, and keep the meaning of those above."""


def identify(root: Path) -> Identity:
    """Writes nothing."""
    path = os.path.realpath(root)
    marks, usual_key = _marks_of(path), _digest(os.path.normcase(path))
    usual = _load(_file_for(usual_key))
    if usual and usual.marks == marks and _is_at(usual, path):
        return usual
    known = list(_all_known())
    for one in sorted(known, key=lambda one: not (marks and one.marks and marks.is_renamed(one.marks))):
        if _is_at(one, path):
            if not (marks and one.marks and marks.is_other_clone(one.marks)):
                return Identity(one.key, one.paths, marks)
        elif _has_moved(one, marks):
            return Identity(one.key, [*one.paths, path], marks)
    return Identity(_digest(f"{path} {marks}") if usual else usual_key, [path], marks)


def remember(root: Path) -> None:
    """Call this when something is stored under the project's key."""
    identity = identify(root)
    file = _file_for(identity.key)
    stored = _load(file)
    is_newer = stored and stored.format > FORMAT
    if identity.marks and identity != stored and not is_newer:
        with suppress(OSError):  # The project is then known by its path alone, until the next try.
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            state.save(file, [json.dumps(msgspec.to_builtins(identity)).encode()])


def keys_at(root: Path) -> list[str]:
    """The project's own key, then those of the projects whose place it has taken."""
    own = identify(root)
    return [own.key, *(one.key for one in _all_known() if _is_at(one, own.paths[-1]) and one.key != own.key)]


def _is_at(identity: Identity, path: str) -> bool:
    return os.path.normcase(identity.paths[-1]) == os.path.normcase(path)


def _has_moved(earlier: Identity, marks: Marks | None) -> bool:
    if not (marks and earlier.marks and marks.is_moved(earlier.marks)):
        return False
    left_behind = _marks_of(earlier.paths[-1])
    # One folder can have two paths, on a disk that ignores letter case or through a second mount.
    return not left_behind or left_behind == marks or not left_behind.is_moved(earlier.marks)


def _marks_of(folder: str) -> Marks | None:
    try:
        status = os.stat(folder)
    except OSError:
        return None
    cloned = None
    with suppress(OSError):  # Git writes this file once. Disks differ in the digits that they keep.
        cloned = os.stat(os.path.join(folder, ".git", "description")).st_mtime_ns // 1000
    return Marks(status.st_dev, status.st_ino, _birth(folder, status), cloned)


def _birth(folder: str, status: os.stat_result) -> int | None:
    """In microseconds."""
    if sys.platform != "linux":
        return int(getattr(status, "st_birthtime", status.st_ctime) * 1_000_000)
    statx, result = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_BYTES)
    if not statx or statx(0, os.fsencode(folder), 0, _STATX_BTIME, result):
        return None
    (fields,) = struct.unpack_from("I", result)
    seconds, nanoseconds = struct.unpack_from("qI", result, _STATX_BTIME_OFFSET)
    return seconds * 1_000_000 + nanoseconds // 1000 if fields & _STATX_BTIME and seconds else None


def _all_known() -> Iterator[Identity]:
    with suppress(OSError):
        yield from filter(None, map(_load, sorted(state.folder("projects").glob("*.json"))))


def _load(file: Path) -> Identity | None:
    try:
        identity = msgspec.convert(json.loads(file.read_bytes()), Identity)
    except (OSError, ValueError, msgspec.ValidationError):
        return None
    return identity if identity.paths and identity.key == file.stem else None


def _file_for(key: str) -> Path:
    return state.folder("projects") / f"{key}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]

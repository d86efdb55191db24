"""Notices cheaply that files were added, changed or removed since they were read."""

import os
import time
import zlib
from array import array

_FINE_TICK_NS = 20_000_000  # file times advance in steps of up to 16 ms
_COARSE_TICK_NS = 2_000_000_000  # on FAT and HFS+, of up to 2 s
_MISSING, _UNSETTLED = 0, -1  # no hash is -1
_FILE, _FOLDER, _SUBFOLDERS = range(3)


class Watch:
    """Record each path BEFORE reading it, so that an edit during the reading shows as a change."""

    def __init__(self) -> None:
        self._marks: dict[tuple[bytes, int], tuple[int, int]] = {}

    def file(self, path: str | os.PathLike[str]) -> None:
        """Any change to this file counts. It need not exist, and links are followed."""
        self._record(path, _FILE)

    def folder(self, path: str | os.PathLike[str]) -> None:
        """An entry that comes or goes counts. The folder need not exist."""
        self._record(path, _FOLDER)

    def subfolders(self, path: str | os.PathLike[str]) -> None:
        """Like `folder`, but plain files may come and go, as they do all day in a project."""
        self._record(path, _SUBFOLDERS)

    def packed(self) -> tuple[bytes, bytes]:
        """The arguments for `is_unchanged`."""
        numbers = array("q", (n for (_, kind), mark in self._marks.items() for n in (kind, *mark)))
        return b"\0".join(path for path, _ in self._marks), numbers.tobytes()

    def _record(self, path: str | os.PathLike[str], kind: int) -> None:
        name = os.fsencode(os.path.abspath(path))
        if (name, kind) not in self._marks:
            stamp = _settled_stamp(name)
            self._marks[name, kind] = stamp, 0 if kind == _FILE else _listing(name, kind)


def is_unchanged(paths: bytes, numbers: bytes) -> bool:
    """Raises ValueError if the arguments are damaged."""
    marks = array("q", numbers)
    names = paths.split(b"\0") if paths else []
    for path, kind, stamp, listing in zip(names, marks[::3], marks[1::3], marks[2::3], strict=True):
        try:
            current = _stamp(os.stat(path))
        except OSError:
            current = _MISSING
        if current != stamp and (kind == _FILE or _listing(path, kind) != listing):
            return False
    return True


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def _settled_stamp(path: bytes) -> int:
    """A second edit within one tick of the clock leaves the same times, so that tick must be over."""
    try:
        status = os.stat(path)
    except OSError:
        return _MISSING
    now = time.time_ns()
    age = min(abs(now - status.st_mtime_ns), abs(now - status.st_ctime_ns))
    is_coarse = status.st_mtime_ns % 1_000_000_000 == 0 and status.st_ctime_ns % 10_000_000 == 0
    if is_coarse and age < _COARSE_TICK_NS:
        return _UNSETTLED
    if age < _FINE_TICK_NS:
        time.sleep((_FINE_TICK_NS - age) / 1e9)
    return _stamp(status)


def _listing(path: bytes, kind: int) -> int:
    try:
        with os.scandir(path) as entries:
            names = [
                entry.name + (b"/" if entry.is_dir() else b"")
                for entry in entries
                if kind == _FOLDER or entry.is_symlink() or entry.is_dir()
            ]
    except OSError:
        return -1
    return zlib.crc32(b"\0".join(sorted(names)))

"""Notices cheaply that files were added, changed or removed since they were read."""

import os
import time
import zlib
from array import array
from collections.abc import Callable, Iterator

_FINE_TICK_NS = 20_000_000  # file times advance in steps of up to 16 ms
_COARSE_TICK_NS = 2_000_000_000  # on FAT and HFS+, of up to 2 s
_MISSING, _UNSETTLED = 0, -1  # no hash is -1
_FILE, _FOLDER, _SUBFOLDERS = range(3)
_TELLING_FILES = (b".git", b".gitignore", b"skill.md", b"skillyard.toml")

Skipped = Callable[[str], bool]


class Watch:
    """Record each path BEFORE reading it, so that an edit during the reading shows as a change."""

    def __init__(self, paths: bytes = b"", numbers: bytes = b"") -> None:
        """Empty, or as it was `packed`."""
        self._marks = {(path, kind): mark for path, kind, *mark in _unpacked(paths, numbers)}

    def file(self, path: str | os.PathLike[str]) -> None:
        """Any change to this file counts. It need not exist, and links are followed."""
        self._record(path, _FILE)

    def folder(self, path: str | os.PathLike[str]) -> None:
        """An entry that comes or goes counts. The folder need not exist."""
        self._record(path, _FOLDER)

    def subfolders(self, path: str | os.PathLike[str], is_skipped: Skipped | None = None) -> None:
        """Like `folder`, but most plain files may come and go, as they do all day in a project."""
        self._record(path, _SUBFOLDERS, is_skipped)

    def renew(self, is_skipped: Skipped) -> tuple[list[str], list[str]]:
        """Records the changed paths anew, or forgets those that are gone. Returns the files and the folders.

        A folder is not among them if only skipped subfolders came or went.
        """
        files: list[str] = []
        folders: list[str] = []
        for (path, kind), (stamp, listing, unskipped) in list(self._marks.items()):
            if _has_changed(path, kind, stamp, listing):
                del self._marks[path, kind]
                if os.path.exists(path):
                    self._record(os.fsdecode(path), kind, is_skipped if kind == _SUBFOLDERS else None)
                mark = self._marks.get((path, kind))
                if kind != _SUBFOLDERS or not mark or mark[-1] != unskipped:
                    (files if kind == _FILE else folders).append(os.fsdecode(path))
        return files, folders

    def packed(self) -> tuple[bytes, bytes]:
        """The arguments for `is_unchanged`."""
        numbers = array("q", (n for (_, kind), mark in self._marks.items() for n in (kind, *mark)))
        return b"\0".join(path for path, _ in self._marks), numbers.tobytes()

    def _record(self, path: str | os.PathLike[str], kind: int, is_skipped: Skipped | None = None) -> None:
        name = os.fsencode(os.path.abspath(path))
        if (name, kind) not in self._marks:
            stamp = _settled_stamp(name)
            entries = unskipped = [] if kind == _FILE else _entries(name, kind)
            if entries and is_skipped:
                unskipped = [e for e in entries if not (e.is_dir() and is_skipped(os.fsdecode(e.path)))]
            listing = _checksum(entries)
            self._marks[name, kind] = [
                stamp,
                listing,
                listing if unskipped == entries else _checksum(unskipped),
            ]


def is_unchanged(paths: bytes, numbers: bytes) -> bool:
    """Raises ValueError if the arguments are damaged."""
    marks = _unpacked(paths, numbers)
    return not any(_has_changed(path, kind, stamp, listing) for path, kind, stamp, listing, _ in marks)


def _unpacked(paths: bytes, numbers: bytes) -> Iterator[tuple[bytes, int, int, int, int]]:
    marks = array("q", numbers)
    names = paths.split(b"\0") if paths else []
    return zip(names, marks[::4], marks[1::4], marks[2::4], marks[3::4], strict=True)


def _has_changed(path: bytes, kind: int, stamp: int, listing: int) -> bool:
    try:
        current = _stamp(os.stat(path))
    except OSError:
        current = _MISSING
    return current != stamp and (kind == _FILE or _checksum(_entries(path, kind)) != listing)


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


def _entries(path: bytes, kind: int) -> list[os.DirEntry[bytes]] | None:
    try:
        with os.scandir(path) as entries:
            return [entry for entry in entries if kind == _FOLDER or _is_telling(entry)]
    except OSError:
        return None


def _is_telling(entry: os.DirEntry[bytes]) -> bool:
    is_instructions = entry.name.endswith(b".md") and entry.name[:2].isupper()
    return entry.is_symlink() or entry.is_dir() or entry.name.lower() in _TELLING_FILES or is_instructions


def _checksum(entries: list[os.DirEntry[bytes]] | None) -> int:
    if entries is None:
        return -1
    return zlib.crc32(b"\0".join(sorted(map(_listed, entries))))


def _listed(entry: os.DirEntry[bytes]) -> bytes:
    """With a link's target, since a link may come to lead elsewhere, or give way to a folder."""
    try:
        if entry.is_symlink():
            return b" ".join((entry.name, os.readlink(entry), b"/" if os.path.isdir(entry) else b""))
    except OSError:
        return entry.name
    return entry.name + (b"/" if entry.is_dir() else b"")

"""What can be at a path: a file, a link or a whole folder, held as a value."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from msgspec import Struct

from skillyard.errors import UnusableInput

HAS_RUN_BITS = os.name != "nt"
MAX_BYTES = 512 << 20
MAX_TEXT_BYTES = 8 << 20
MAX_ENTRIES = 100_000
_JUNCTION_TAG = 0xA0000003


class File(Struct, frozen=True):
    data: bytes
    executable: bool = False


class Link(Struct, frozen=True):
    target: str


@dataclass(frozen=True, slots=True)
class Folder:
    """All fields hold relative POSIX paths. Subfolders that hold something need no mention."""

    entries: Mapping[str, File | Link]
    empty_folders: frozenset[str] = frozenset()
    unread: frozenset[str] = field(default=frozenset(), compare=False)
    """What `snapshot` was told to skip. A change to the folder leaves it in place."""

    def subfolders(self) -> set[str]:
        return folders_above([*self.entries, *self.empty_folders]) | self.empty_folders


Content = File | Link | Folder
Walked = tuple[str, str, os.stat_result]
Skip = Callable[[str], bool]
"""Tells by its relative path what in a folder is to be neither read nor entered."""


class SpecialFile(UnusableInput):
    """A pipe, socket or device, which can be neither copied nor restored."""


class TooLarge(UnusableInput):
    """More than is held in memory and kept for an undo."""


def snapshot(path: Path, skip: Skip | None = None) -> Content | None:
    """What is at `path` now. Links and junctions, there or inside, are described and never followed."""
    unread: list[str] = []
    try:
        listed = _within_limits(path, walk(path, skip, unread))
        found = {name: _read(place, status) for name, place, status in listed}
    except OSError as error:
        raise UnusableInput(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    if not found:
        return None
    if top := found.pop(""):
        return top
    entries = {name: entry for name, entry in sorted(found.items()) if entry}
    empty = found.keys() - entries.keys() - folders_above([*found, *unread])
    return Folder(entries, frozenset(empty), frozenset(unread))


def file_at(path: Path) -> File | None:
    """For a text that is to be edited, such as an instruction file."""
    if os.path.isfile(path) and os.lstat(path).st_size > MAX_TEXT_BYTES:
        raise TooLarge(f"{path} is larger than Skillyard's limit of {MAX_TEXT_BYTES >> 20} MiB. Shorten it.")
    return found if isinstance(found := snapshot(path), File) else None


def rewritten(file: File | None, data: bytes) -> File:
    """New bytes for a file, which keeps its run bit."""
    return File(data, bool(file and file.executable))


def leaves(content: Content | None) -> Mapping[str, File | Link]:
    """The files and links by relative path, where "" is the path itself."""
    if isinstance(content, Folder):
        return content.entries
    return {"": content} if content else {}


def walk(path: Path, skip: Skip | None = None, skipped: list[str] | None = None) -> Iterator[Walked]:
    """Relative name, full path and status of `path` and all below it. A folder is listed after its turn."""
    try:
        waiting = [("", os.fspath(path), os.lstat(path))]
    except (FileNotFoundError, NotADirectoryError):
        return
    while waiting:
        name, place, status = item = waiting.pop()
        yield item
        if is_folder(status):
            prefix = name and f"{name}/"
            with os.scandir(place) as children:
                for child in children:
                    if not (skip and skip(prefix + child.name)):
                        waiting.append((prefix + child.name, child.path, child.stat(follow_symlinks=False)))
                    elif skipped is not None:
                        skipped.append(prefix + child.name)


def exists(path: Path) -> bool:
    """Unlike `os.path.lexists`, this does not take "cannot tell" for "no"."""
    return any(walk(path))


def is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG


def is_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not is_link(status)


def _within_limits(path: Path, found: Iterable[Walked]) -> list[Walked]:
    listed = list(islice(found, MAX_ENTRIES + 1))
    if len(listed) > MAX_ENTRIES:
        excess = f"{MAX_ENTRIES:,} files"
    elif sum(status.st_size for _, _, status in listed) > MAX_BYTES:
        excess = f"{MAX_BYTES >> 20} MiB"
    else:
        return listed
    raise TooLarge(
        f"{path} holds more than Skillyard's limit of {excess}. "
        "Move what is large out of it, or have git ignore that."
    )


def _read(place: str, status: os.stat_result) -> File | Link | None:
    if is_link(status):
        return Link(os.readlink(place).replace(os.sep, "/"))
    if is_folder(status):
        return None
    if not stat.S_ISREG(status.st_mode):
        raise SpecialFile(f"{place} is a pipe, socket or device, not a file. Move it away and try again.")
    with open(place, "rb", buffering=0) as file:
        return File(file.readall(), HAS_RUN_BITS and bool(status.st_mode & stat.S_IXUSR))


def folders_above(names: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for name in names:
        while (name := name.rpartition("/")[0]) and name not in found:
            found.add(name)
    return found

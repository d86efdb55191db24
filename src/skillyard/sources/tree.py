"""The files of a source at one revision, whatever they were fetched from."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct

_MAX_LINK_HOPS = 40


class Entry(NamedTuple):
    kind: Literal["file", "program", "link", "submodule", "ignored", "refused", "unavailable"]
    key: str
    """Names the bytes of a file. For a link it is the target; for what cannot be had, the reason."""
    size: int = 0

    @property
    def is_file(self) -> bool:
        return self.kind in ("file", "program")


Reader = Callable[[Collection[str]], Mapping[str, bytes]]


class Absent(NamedTuple):
    """Files that are still on the server. Until they are fetched, their size is given as 0."""

    keys: set[str]
    fetch: Callable[[Collection[str]], Mapping[str, int]]
    """Returns their sizes."""


class LinkLeaves(Exception):
    """A link points outside the source."""


class LinkLoops(Exception):
    """A link leads back to itself."""


class Tree:
    """Paths are relative, with `/`. A folder exists by holding something, and "" is the top."""

    def __init__(self, entries: Mapping[str, Entry], reader: Reader, absent: Absent | None = None):
        self.entries = entries
        self._reader = reader
        self._absent = absent
        self._read: dict[str, bytes] = {}
        self.batches_read = 0
        self.has_read_ahead = False

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The names in each folder."""
        found: dict[str, list[str]] = {"": []}
        for path in sorted(self.entries):
            is_known = False
            while not is_known:
                path, _, name = path.rpartition("/")
                is_known = path in found
                found.setdefault(path, []).append(name)
        return found

    def fetch(self, entries: Iterable[Entry | None]) -> bool:
        """Has the server send those that are absent. If any were, look them up again for their sizes."""
        if not self._absent or not self._absent.keys:
            return False
        if keys := {entry.key for entry in entries if entry and entry.is_file} & self._absent.keys:
            sizes = self._absent.fetch(keys)
            self._absent.keys.difference_update(keys)
            self.entries = {
                path: entry._replace(size=sizes[entry.key]) if entry.is_file and entry.key in keys else entry
                for path, entry in self.entries.items()
            }
        return bool(keys)

    def load(self, entries: Iterable[Entry]) -> None:
        """Reads these files in one batch."""
        if unread := {entry.key: entry for entry in entries if entry.is_file and entry.key not in self._read}:
            self.fetch(unread.values())
            self._read.update(self._reader(unread.keys()))
            self.batches_read += 1

    def read(self, entry: Entry) -> bytes:
        if entry.key not in self._read:
            self.load([entry])
        return self._read[entry.key]

    def resolve(self, path: str, on_link: Callable[[str], object] | None = None) -> str | None:
        """The path without links, or None if nothing is there. Raises LinkLeaves or LinkLoops."""
        here, waiting, hops = "", path.split("/")[::-1], 0
        while waiting:
            name = waiting.pop()
            if name == "..":
                if not here:
                    raise LinkLeaves
                here = here.rpartition("/")[0]
            elif name not in ("", "."):
                entry = self.entries.get(step := joined(here, name))
                if entry and entry.kind == "submodule":
                    return step
                if entry is None or entry.kind != "link":
                    here = step
                    continue
                if (hops := hops + 1) > _MAX_LINK_HOPS:
                    raise LinkLoops
                if entry.key.startswith(("/", "\\")) or entry.key[1:2] == ":":
                    raise LinkLeaves
                if on_link:
                    on_link(step)
                waiting += entry.key.split("/")[::-1]
        return here if here in self.entries or here in self.folders else None

    def find(self, path: str) -> str | None:
        """Like `resolve`, but a link that cannot be followed leads to nothing."""
        try:
            return self.resolve(path)
        except (LinkLeaves, LinkLoops):
            return None

    def file(self, path: str) -> Entry | None:
        entry = self.entries.get(self.find(path) or "")
        return entry if entry and entry.is_file else None


class Draft(Struct):
    """A tree that is being put together in memory."""

    entries: dict[str, Entry] = {}
    data: dict[str, bytes] = {}
    origins: set[str] = set()
    """Every address that some of it came from."""

    def add_file(self, path: str, data: bytes, *, executable: bool = False) -> None:
        key = hashlib.sha256(data).hexdigest()
        self.entries[path] = Entry("program" if executable else "file", key, len(data))
        self.data[key] = data

    def tree(self) -> Tree:
        return Tree(self.entries, lambda keys: {key: self.data[key] for key in keys})


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")

"""A read-only view of the file system in which each folder is listed and each file is read once.

Five agents walk the same folders, so sharing one `Disk` is what keeps `doctor` quick.
"""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from pathlib import Path

from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.util.real_paths import link_resolver


class Node:
    """A file or folder under the path it was reached by. `real` identifies it across links."""

    __slots__ = ("_children", "_path", "disk", "is_file", "is_folder", "is_link", "name", "parent", "real")

    def __init__(self, disk: Disk, parent: Node | None, source: Path | os.DirEntry[str]):
        self.disk = disk
        self.parent = parent
        self.name = source.name
        self._path = source if isinstance(source, Path) else None
        self._children: dict[str, Node] | None = None
        self.real: str = f"{parent.real.rstrip(os.sep)}{os.sep}{self.name}" if parent else str(source)
        self.is_link = os.path.islink(source) if self._path else source.is_symlink()
        if self.is_link or self.name == ".." or os.name == "nt":  # Windows also has junctions
            self.real = disk.resolve(self.real)
        if self.is_link or self._path:
            self.is_folder = os.path.isdir(source)
            self.is_file = not self.is_folder and os.path.isfile(source)
        else:
            self.is_folder, self.is_file = source.is_dir(), source.is_file()
        if disk.hides and disk.hides(self.real):
            self.is_folder = self.is_file = False

    @property
    def path(self) -> Path:
        if self._path is None:  # most nodes are only walked past, and a Path is slow to make
            self._path = (self.parent.path if self.parent else Path()) / self.name
        return self._path

    def __repr__(self) -> str:
        return f"Node({str(self.path)!r})"

    @property
    def exists(self) -> bool:
        """False for broken links too, and for devices and pipes, which must never be opened."""
        return self.is_file or self.is_folder

    @property
    def children(self) -> dict[str, Node]:
        """The entries of this folder by name, in code point order. Empty if it cannot be listed."""
        if self._children is None:
            entries = self.disk.entries(self) if self.is_folder else []
            self._children = {e.name: Node(self.disk, self, e) for e in entries}
        return self._children

    def listed_child(self, name: str) -> Node | None:
        """The child of this name, if the folder has been listed already."""
        return self._children.get(name) if self._children else None

    def file(self, *names: str) -> Node | None:
        """The file at these names below this folder, as a program that opens it by them would find it."""
        node = self
        for name in names:
            if (child := node.children.get(name) or node._in_other_case(name)) is None:
                return None
            node = child
        return node if node.is_file else None

    def opens_as(self, name: str) -> bool:
        """Whether the disk takes `name` for this file's name."""
        found = self.parent and self.parent.file(name)
        return self.name == name or bool(found and found.name == self.name)

    def _in_other_case(self, name: str) -> Node | None:
        """Only the disk can tell whether case matters: on every system that differs by folder."""
        folded = name.casefold()
        for other, child in self.children.items():
            if other.casefold() == folded:
                return child if os.path.lexists(os.path.join(self.real, name)) else None
        return None

    def ancestors(self) -> Iterator[Node]:
        """The folders above this node, nearest first, with links unresolved."""
        node = self.parent
        while node:
            yield node
            node = node.parent

    def read(self) -> bytes:
        """Raises OSError if the file is unreadable or past the size limit."""
        return self.disk.content(self)


class Disk:
    def __init__(
        self,
        *,
        keep_contents: bool = True,
        hides: Callable[[str], bool] | None = None,
        unsaved: Mapping[str, bytes] | None = None,
    ):
        """By real path: what `hides` says yes to is not there, and `unsaved` replaces a file's content."""
        self.hides = hides
        self._keep_contents = keep_contents
        self._nodes: dict[Path, Node] = {}
        self._entries: dict[str, list[os.DirEntry[str]]] = {}
        self._contents = dict(unsaved or {})
        self.resolve: Callable[[str], str] = link_resolver()
        self.unlistable: dict[Path, OSError] = {}

    def at(self, path: Path) -> Node:
        """The node for an absolute path, which need not exist."""
        if path not in self._nodes:
            parent = self.at(path.parent) if path.name else None
            walked = parent.listed_child(path.name) if parent else None
            self._nodes[path] = walked or Node(self, parent, path)
        return self._nodes[path]

    def entries(self, folder: Node) -> list[os.DirEntry[str]]:
        if folder.real not in self._entries:
            try:
                self.note_entries(folder.real, listing(folder.real))
            except OSError as error:
                self._entries[folder.real] = []
                self.unlistable[folder.path] = error
        return self._entries[folder.real]

    def note_entries(self, real_folder: str, entries: list[os.DirEntry[str]]) -> None:
        if self.hides:
            entries = [entry for entry in entries if not self.hides(os.path.join(real_folder, entry.name))]
        self._entries[real_folder] = entries

    def content(self, file: Node) -> bytes:
        if file.real in self._contents:
            return self._contents[file.real]
        data = read_limited(file.real)
        if self._keep_contents:
            self._contents[file.real] = data
        return data


def listing(folder: str) -> list[os.DirEntry[str]]:
    """In code point order. Raises OSError."""
    with os.scandir(folder) as scan:
        return sorted(scan, key=attrgetter("name"))


def read_limited(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of a regular file, refusing what would hang the reader or fill its memory."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not a regular file", str(path))
    if status.st_size > limit:
        raise OSError(errno.EFBIG, f"larger than Skillyard's limit of {limit >> 20} MiB", str(path))
    with open(path, "rb", buffering=0) as stream:
        return stream.readall()

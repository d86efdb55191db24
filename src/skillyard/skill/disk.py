"""A read-only view of the file system in which each folder is listed and each file is read once.

Five agents walk the same folders, so sharing one `Disk` is what keeps `doctor` quick.
"""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from skillyard.skill.limits import MAX_FILE_BYTES


class Node:
    """A file or folder under the path it was reached by. `real` identifies it across links."""

    __slots__ = ("_children", "disk", "is_file", "is_folder", "is_link", "name", "parent", "path", "real")

    def __init__(self, disk: Disk, path: Path, parent: Node | None, entry: os.DirEntry[str] | None = None):
        self.disk = disk
        self.path = path
        self.name = path.name
        self.parent = parent
        self.real: str
        self._children: dict[str, Node] | None = None
        self.is_link = entry.is_symlink() if entry else os.path.islink(path)
        if (
            parent and not self.is_link and self.name != ".." and os.name != "nt"
        ):  # Windows also has junctions
            self.real = os.path.join(parent.real, self.name)
        else:
            self.real = os.path.realpath(path)
        if entry and not self.is_link:
            self.is_folder, self.is_file = entry.is_dir(), entry.is_file()
        else:
            self.is_folder, self.is_file = os.path.isdir(path), os.path.isfile(path)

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
            self._children = {e.name: Node(self.disk, self.path / e.name, self, e) for e in entries}
        return self._children

    def file(self, *names: str) -> Node | None:
        """The file at these exactly spelt names below this folder, whatever the disk thinks of case."""
        node = self
        for name in names:
            if (child := node.children.get(name)) is None:
                return None
            node = child
        return node if node.is_file else None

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
    def __init__(self, *, keep_contents: bool = True):
        self._keep_contents = keep_contents
        self._nodes: dict[Path, Node] = {}
        self._entries: dict[str, list[os.DirEntry[str]]] = {}
        self._contents: dict[str, bytes] = {}
        self.unlistable: dict[Path, OSError] = {}

    def at(self, path: Path) -> Node:
        """The node for an absolute path, which need not exist."""
        if path not in self._nodes:
            parent = self.at(path.parent) if path.parent != path else None
            self._nodes[path] = Node(self, path, parent)
        return self._nodes[path]

    def entries(self, folder: Node) -> list[os.DirEntry[str]]:
        if folder.real not in self._entries:
            try:
                with os.scandir(folder.real) as scan:
                    self._entries[folder.real] = sorted(scan, key=lambda entry: entry.name)
            except OSError as error:
                self._entries[folder.real] = []
                self.unlistable[folder.path] = error
        return self._entries[folder.real]

    def content(self, file: Node) -> bytes:
        if not self._keep_contents:
            return read_limited(file.real)
        if file.real not in self._contents:
            self._contents[file.real] = read_limited(file.real)
        return self._contents[file.real]


def read_limited(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of a regular file, refusing what would hang the reader or fill its memory."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not a regular file", str(path))
    if status.st_size > limit:
        raise OSError(errno.EFBIG, f"larger than Skillyard's limit of {limit >> 20} MiB", str(path))
    with open(path, "rb") as stream:
        return stream.read()

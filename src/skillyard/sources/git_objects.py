"""Reads a commit straight from git's objects, so that no setting, attribute or filter can alter a byte."""

import hashlib
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import TypeVar

from skillyard.sources import limits
from skillyard.sources.failures import Unreachable
from skillyard.sources.tree import Absent, Entry, Tree
from skillyard.util import git

T = TypeVar("T")

_MAX_LINK_BYTES = 4096
_LINK_MODE = "120000"


class Damaged(Unreachable):
    """The repository lacks an object, or holds one that does not match its id."""

    def __init__(self) -> None:
        super().__init__("A fetched repository is damaged, or the cache was just cleared. Try again.")


def create(repository: Path, id_length: int) -> None:
    """Unlike `git init`, this takes no process and copies no templates."""
    for name in ("objects", "refs"):
        (repository / name).mkdir(parents=True)
    (repository / "HEAD").write_bytes(b"ref: refs/heads/main\n")
    sha256 = b"repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
    (repository / "config").write_bytes(b"[core]\nbare = true\n" + (sha256 if id_length == 64 else b""))


def commit_named(repository: Path, name: str) -> str | None:
    found = git.read(repository, ["rev-parse", "--verify", "--quiet", f"{name}^{{commit}}"])
    return found.decode().strip() if found else None


def tree(
    repository: Path,
    commit: str,
    label: str,
    repair: Callable[[], object],
    fetch_files: Callable[[Collection[str]], object],
) -> Tree:
    """Raises Damaged.

    `repair` is to fetch the whole repository again, and `fetch_files` the files that a filter left out.
    """
    command = ["ls-tree", "-r", "-t", "-l", "-z", "--full-tree", commit]
    listing = git.read(repository, command, size=limits.MAX_LISTING_BYTES + 1)
    if listing is None:
        raise Damaged
    limits.check_count(label, listing.count(b"\0"), limits.MAX_LISTED_FILES)
    limits.check_size(f"The list of files in {label}", len(listing), limits.MAX_LISTING_BYTES)
    entries: dict[str, Entry] = {}
    folders: dict[str, str] = {}
    absent: set[str] = set()
    for line in listing.decode(errors="surrogateescape").split("\0")[:-1]:
        details, _, path = line.partition("\t")
        mode, kind, key, size = details.split()
        if kind == "tree":
            folders[path] = key
        else:
            entries[path] = _entry(mode, key, int(size) if size.isdigit() else 0)
            if kind == "blob" and not size.isdigit():
                absent.add(key)
    if absent and not any(repository.glob("objects/pack/*.promisor")):
        raise Damaged

    def repairing(ask: Callable[[Path, Collection[str]], T], keys: Collection[str]) -> T:
        try:
            return ask(repository, keys)
        except Damaged:
            repair()
            return ask(repository, keys)

    def fetch(keys: Collection[str]) -> dict[str, int]:
        fetch_files(keys)
        return repairing(_sizes, keys)

    if absent_links := {path: e.key for path, e in entries.items() if e.kind == "link" and e.key in absent}:
        sizes = fetch(set(absent_links.values()))
        entries |= {path: _entry(_LINK_MODE, key, sizes[key]) for path, key in absent_links.items()}
    for path in entries.keys() & folders.keys():
        entries[path] = Entry("refused", "the repository has it both as a file and as a folder")
    links = {path: entry.key for path, entry in entries.items() if entry.kind == "link"}
    # Reading the folders too proves that the listing is that of the commit.
    found = _objects(repository, {commit, f"{commit}^{{tree}}", *folders.values(), *links.values()})
    entries |= {
        path: Entry("link", found[key].decode(errors="surrogateescape")) for path, key in links.items()
    }
    inside = {path: entry for path, entry in entries.items() if not path.startswith("/")}
    return Tree(inside, partial(repairing, _objects), Absent(absent, fetch))


def _entry(mode: str, key: str, size: int) -> Entry:
    if mode == "160000":
        return Entry("submodule", key)
    if mode != _LINK_MODE:
        return Entry("program" if mode == "100755" else "file", key, size)
    return Entry("link", key) if size <= _MAX_LINK_BYTES else Entry("refused", "the link is too long")


def _sizes(repository: Path, keys: Collection[str]) -> dict[str, int]:
    request = "".join(f"{key}\n" for key in keys).encode()
    sizes = (git.read(repository, ["cat-file", "--batch-check=%(objectsize)"], request) or b"").splitlines()
    if len(sizes) != len(keys) or not all(size.isdigit() for size in sizes):
        raise Damaged
    return dict(zip(keys, map(int, sizes), strict=True))


def _objects(repository: Path, names: Collection[str]) -> dict[str, bytes]:
    request = "".join(f"{name}\n" for name in names).encode()
    output = git.read(repository, ["cat-file", "--batch", "--buffer"], request)
    if output is None:
        raise Damaged
    found, start = {}, 0
    for name in names:
        body = output.find(b"\n", start) + 1
        header = output[start:body].split()
        if len(header) != 3:
            raise Damaged
        key, kind, size = header
        start = body + int(size) + 1
        found[name] = output[body : start - 1]
        digest = hashlib.new("sha1" if len(key) == 40 else "sha256", b"%s %s\0" % (kind, size))
        digest.update(found[name])
        if digest.hexdigest() != key.decode():
            raise Damaged
    return found

"""Reads a commit straight from git's objects, so that no setting, attribute or filter can alter a byte."""

import hashlib
from collections.abc import Callable, Collection
from pathlib import Path

from skillyard.sources import limits
from skillyard.sources.failures import Unreachable
from skillyard.sources.tree import Entry, Tree
from skillyard.util import git

_MAX_LINK_BYTES = 4096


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


def tree(repository: Path, commit: str, label: str, repair: Callable[[], object]) -> Tree:
    """Raises Damaged. If files turn out to be damaged later, `repair` is to fetch the repository again."""
    command = ["ls-tree", "-r", "-t", "-l", "-z", "--full-tree", commit]
    listing = git.read(repository, command, size=limits.MAX_LISTING_BYTES + 1)
    if listing is None:
        raise Damaged
    limits.check_count(label, listing.count(b"\0"), limits.MAX_LISTED_FILES)
    limits.check_size(f"The list of files in {label}", len(listing), limits.MAX_LISTING_BYTES)
    entries: dict[str, Entry] = {}
    folders: dict[str, str] = {}
    for line in listing.decode(errors="surrogateescape").split("\0")[:-1]:
        details, _, path = line.partition("\t")
        mode, kind, key, size = details.split()
        if kind == "tree":
            folders[path] = key
        else:
            entries[path] = _entry(mode, key, size)
    for path in entries.keys() & folders.keys():
        entries[path] = Entry("refused", "the repository has it both as a file and as a folder")
    links = {path: entry.key for path, entry in entries.items() if entry.kind == "link"}
    # Reading the folders too proves that the listing is that of the commit.
    found = _objects(repository, {commit, f"{commit}^{{tree}}", *folders.values(), *links.values()})
    entries |= {
        path: Entry("link", found[key].decode(errors="surrogateescape")) for path, key in links.items()
    }

    def read(keys: Collection[str]) -> dict[str, bytes]:
        try:
            return _objects(repository, keys)
        except Damaged:
            repair()
            return _objects(repository, keys)

    return Tree({path: entry for path, entry in entries.items() if not path.startswith("/")}, read)


def _entry(mode: str, key: str, size: str) -> Entry:
    if mode == "160000":
        return Entry("submodule", key)
    if not size.isdigit():
        raise Damaged
    if mode != "120000":
        return Entry("program" if mode == "100755" else "file", key, int(size))
    return Entry("link", key) if int(size) <= _MAX_LINK_BYTES else Entry("refused", "the link is too long")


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

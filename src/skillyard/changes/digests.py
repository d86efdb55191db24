"""Content without its bytes: enough to tell whether something changed, and which file did."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from skillyard.changes.content import HAS_RUN_BITS, Content, File, Folder, Link, leaves
from skillyard.util.walking import is_litter

# By relative path ("" is the top): "folder", "link:TARGET", "file:SHA256" or "program:SHA256".
# Empty where there is nothing. History stores these, so the spelling is fixed.
Digests = dict[str, str]


def digests(content: Content | None) -> Digests:
    found = {name: _digest(leaf) for name, leaf in leaves(content).items()}
    if isinstance(content, Folder):
        found |= dict.fromkeys(["", *content.subfolders()], "folder")
    return found


def first_difference(path: Path, one: Digests, other: Digests) -> Path:
    """The place to name to a user when two versions of `path` differ."""
    return path / min(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))


def bytes_by_hash(content: Content | None, known: Digests) -> dict[str, bytes]:
    files = ((name, leaf) for name, leaf in leaves(content).items() if isinstance(leaf, File))
    return {known[name].partition(":")[2]: file.data for name, file in files}


def hashes(known: Digests) -> set[str]:
    return {one.partition(":")[2] for one in known.values() if one.startswith(("file:", "program:"))}


def without_litter(known: Digests) -> Digests:
    """Leaves out what file managers and interpreters add by themselves, and a folder with nothing else."""
    kept = {name: digest for name, digest in known.items() if not is_litter(name)}
    return {} if kept != known and set(kept.values()) == {"folder"} else kept


def rebuild(known: Digests, data: Mapping[str, bytes]) -> Content | None:
    """The reverse of `digests`. Raises KeyError if `data` lacks a file."""
    found: dict[str, File | Link] = {}
    for name, digest in known.items():
        kind, _, value = digest.partition(":")
        if kind != "folder":
            found[name] = Link(value) if kind == "link" else File(data[value], kind == "program")
    if known.get("") != "folder":
        return found.get("")
    holders = {name.rpartition("/")[0] for name in known}
    return Folder(found, frozenset(known.keys() - found.keys() - holders))


def _digest(leaf: File | Link) -> str:
    if isinstance(leaf, Link):
        return f"link:{leaf.target}"
    kind = "program" if leaf.executable and HAS_RUN_BITS else "file"
    return f"{kind}:{hashlib.sha256(leaf.data).hexdigest()}"

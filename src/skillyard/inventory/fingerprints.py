"""Telling whether a skill's folder holds what the lock says, whatever a checkout did to its line ends."""

import hashlib
from collections.abc import Mapping
from enum import StrEnum

from skillyard.changes.content import HAS_RUN_BITS, Content, File, Folder, Link
from skillyard.util.walking import is_litter

Fingerprints = dict[str, str]

_EXECUTABLE = " executable"


class Edit(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    DELETED = "deleted"


def fingerprints(folder: Folder) -> Fingerprints:
    return {name: fingerprint(leaf) for name, leaf in folder.entries.items()}


def fingerprint(leaf: File | Link) -> str:
    """A text with CRLF gets a second digest, since git may hand it back with other line ends."""
    if isinstance(leaf, Link):
        return f"link:{_sha256(leaf.target.encode(errors='surrogateescape'))}"
    plain = with_lf(leaf.data)
    second = f" lf:{_sha256(plain)}" if len(plain) != len(leaf.data) else ""
    run_bit = _EXECUTABLE if leaf.executable else ""
    return f"sha256:{_sha256(leaf.data)}{second}{run_bit}"


def patch_digest(patch: bytes) -> str:
    return "sha256:" + _sha256(patch.replace(b"\r\n", b"\n"))


def with_lf(data: bytes) -> bytes:
    # One byte is ruled out far faster than two.
    return data if b"\r" not in data or is_binary(data) else data.replace(b"\r\n", b"\n")


def is_binary(data: bytes) -> bool:
    return b"\0" in data


def is_executable(fingerprint: str) -> bool:
    return fingerprint.endswith(_EXECUTABLE)


def text_digest(fingerprint: str | None) -> str | None:
    """Equal for files that differ at most in line ends and run bit."""
    return fingerprint and fingerprint.removesuffix(_EXECUTABLE).rpartition(":")[2]


def alike(one: str | None, other: str | None) -> bool:
    if one is None or other is None or one == other:
        return one == other
    same_bit = not HAS_RUN_BITS or is_executable(one) == is_executable(other)
    return same_bit and one[0] == other[0] and text_digest(one) == text_digest(other)


def edits(expected: Mapping[str, str], found: Mapping[str, str]) -> dict[str, Edit]:
    """Litter may come and go."""
    result = {}
    for name in sorted(expected.keys() | found.keys()):
        if name in expected and name in found:
            if not alike(expected[name], found[name]):
                result[name] = Edit.CHANGED
        elif not is_litter(name):
            result[name] = Edit.ADDED if name in found else Edit.DELETED
    return result


def same_skill(one: Folder, other: Folder) -> bool:
    return one == other or not edits(fingerprints(one), fingerprints(other))


def is_vacant(content: Content | None) -> bool:
    """Git leaves a deleted folder standing while there is litter in it."""
    return content is None or (isinstance(content, Folder) and all(map(is_litter, content.entries)))


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

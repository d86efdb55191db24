"""Reads a zip or tar archive into memory. No name in it ever reaches the disk from here."""

import gzip
import io
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from skillyard.errors import Refusal, UnusableInput
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import limits
from skillyard.sources.discovery import above
from skillyard.sources.failures import one_line
from skillyard.sources.tree import Draft, Entry, joined

_ZIP, _GZIP = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b"
_ZIP_LIST_ENTRY = b"PK\x01\x02"
_NAMES_ARE_UTF8, _ENCRYPTED = 0x800, 0x1
_MACOS_ATTRIBUTES = b"\x00\x05\x16\x07"
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class Member(NamedTuple):
    mode: int
    data: bytes
    """For a link, its target."""


def is_archive(data: bytes) -> bool:
    return data.startswith((*_ZIP, _GZIP)) or data[257:262] == b"ustar"


def unpack(data: bytes, label: str) -> dict[str, Member]:
    """The format is told from the bytes, since servers and file names are often wrong about it."""
    if not is_archive(data):
        what = "a web page, perhaps one for signing in, and not" if data.lstrip()[:1] == b"<" else "not"
        raise UnusableInput(f"{label} is {what} a zip or tar.gz archive.")
    members: dict[str, Member] = {}
    try:
        for name, member in _zip(data, label) if data.startswith(_ZIP) else _tar(data, label):
            path = _path(name, label)
            if stat.S_ISDIR(member.mode) or _is_macos_litter(path, member):
                continue
            if not path or members.setdefault(path, member) != member:
                raise Refusal(f"{label} holds {name!r} twice, with different content.")
    except _DAMAGE as error:
        raise UnusableInput(f"{label} is a damaged archive: {one_line(str(error))[:200]}.") from None
    for path in members:
        if outer := next((folder for folder in above(path) if folder in members), None):
            raise Refusal(f"{label} holds {path!r}, although {outer!r} is a file or link and not a folder.")
    return members


def unwrapped(members: dict[str, Member]) -> dict[str, Member]:
    """Without a folder like `tools-1.2` around everything, whose name would change with each release."""
    tops = {path.partition("/")[0] for path in members}
    top = min(tops, default="")
    has_meaning = top == "skills" or top.startswith(".") or members.keys() & {top, f"{top}/{SKILL_FILE}"}
    if len(tops) != 1 or has_meaning:
        return members
    return {path.partition("/")[2]: member for path, member in members.items()}


def add(draft: Draft, members: dict[str, Member], folder: str = "") -> None:
    for name, (mode, data) in members.items():
        path = joined(folder, name)
        if stat.S_ISLNK(mode) and len(data) <= limits.MAX_PATH_CHARACTERS:
            draft.entries[path] = Entry("link", data.decode(errors="surrogateescape"))
        elif stat.S_ISREG(mode):
            draft.add_file(path, data, executable=bool(mode & stat.S_IXUSR))
        else:
            draft.entries[path] = Entry("refused", "it is neither a file nor a usable link")


def _path(name: str, label: str) -> str:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if re.match(r"[/\\]|[A-Za-z]:", name) or ".." in re.split(r"[/\\]", name):
        raise Refusal(f"{label} holds {name!r}, which leads out of the archive.")
    if len(name) > limits.MAX_PATH_CHARACTERS:
        raise Refusal(
            f"{label} holds a path longer than Skillyard's limit of {limits.MAX_PATH_CHARACTERS:,}."
        )
    return "/".join(parts)


def _is_macos_litter(path: str, member: Member) -> bool:
    name = path.rpartition("/")[2]
    is_attributes = name.startswith("._") and member.data.startswith(_MACOS_ATTRIBUTES)
    return is_attributes or name == ".DS_Store" or path.startswith("__MACOSX/")


def check_totals(label: str, count: int, size: int) -> None:
    limits.check_count(label, count, limits.MAX_UNPACKED_FILES)
    limits.check_size(f"{label}, once unpacked,", size, limits.MAX_UNPACKED_BYTES)


def _zip(data: bytes, label: str) -> Iterator[tuple[str, Member]]:
    check_totals(label, data.count(_ZIP_LIST_ENTRY), 0)  # before zipfile reads a list of any length
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_totals(label, len(archive.infolist()), sum(item.file_size for item in archive.infolist()))
        for item in archive.infolist():
            if item.flag_bits & _ENCRYPTED:
                raise UnusableInput(f"{label} is locked with a password. Unpack it, and add the folder.")
            if item.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the rest have no limit
                raise UnusableInput(f"{label} uses an unusual compression. Unpack it, and add the folder.")
            name = item.filename.replace("\\", "/")  # as Windows PowerShell writes them
            if not item.flag_bits & _NAMES_ARE_UTF8:
                with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so
                    name = name.encode("cp437").decode()
            mode = stat.S_IFDIR if name.endswith("/") else item.external_attr >> 16
            if not stat.S_IFMT(mode):
                mode |= stat.S_IFREG
            with archive.open(item) as stream:
                yield name, Member(mode, stream.read(item.file_size + 1))


def _tar(data: bytes, label: str) -> Iterator[tuple[str, Member]]:
    if data.startswith(_GZIP):
        # All at once, so that the limit holds for the headers too and the checksum is reached.
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            data = stream.read(limits.MAX_UNPACKED_BYTES + 1)
        check_totals(label, 0, len(data))
    seen: dict[str, Member] = {}
    size = 0
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", encoding="utf-8") as archive:
        for count, item in enumerate(archive, 1):
            check_totals(label, count, size := size + max(item.size, 0))
            if item.islnk():
                if (original := seen.get(_path(item.linkname, label))) is None:
                    raise Refusal(f"{label} holds {item.name!r}, a hard link to a file that it lacks.")
                member = original
            elif item.issym():
                member = Member(stat.S_IFLNK, item.linkname.encode(errors="surrogateescape"))
            elif item.isreg() and (content := archive.extractfile(item)):
                member = Member(stat.S_IFREG | item.mode & 0o777, content.read())
            else:
                member = Member(stat.S_IFDIR if item.isdir() else stat.S_IFIFO, b"")
            seen[_path(item.name, label)] = member
            yield item.name, member
        if not data.startswith(bytes(tarfile.BLOCKSIZE), archive.offset):  # tarfile would stop in silence
            raise EOFError("it breaks off")

"""Writing and deleting content in places that only Skillyard uses."""

import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from skillyard.changes.content import (
    HAS_RUN_BITS,
    Content,
    File,
    Folder,
    Link,
    Skip,
    is_folder,
    is_link,
    leaves,
    walk,
)


def modes_at(path: Path, skip: Skip | None = None) -> dict[str, int]:
    """Permission bits together with the file's type, by relative path."""
    return {name: status.st_mode for name, _, status in walk(path, skip) if not is_link(status)}


def build(
    path: Path, content: Content, modes: Mapping[str, int], *, destination: Path, flush: bool = False
) -> None:
    """Create `content` at `path`, to be moved to `destination` later.

    Nothing is overwritten and links come last, so no spelling of a name leads out through a link.
    """
    folders = sorted({"", *content.subfolders()}) if isinstance(content, Folder) else []
    for name in folders:
        os.mkdir(_inside(path, name))
    for name, leaf in leaves(content).items():
        if isinstance(leaf, File):
            _write(_inside(path, name), leaf, _mode(modes, name, stat.S_IFREG), flush)
    for name, leaf in leaves(content).items():
        if isinstance(leaf, Link):
            to_folder = _leads_to_folder(leaf, name, path, destination)
            os.symlink(leaf.target.replace("/", os.sep), _inside(path, name), to_folder)
    for name in reversed(folders):
        if (mode := _mode(modes, name, stat.S_IFDIR)) is not None:
            _set_mode(_inside(path, name), mode)


def copy_owners(source: Path, copy: Path) -> None:
    """Give a replacement the owner and group of the original, as far as this user may."""
    if not hasattr(os, "chown"):
        return
    owners = {name: (status.st_uid, status.st_gid) for name, _, status in walk(source)}
    for name, place, status in walk(copy):
        owner = owners.get(name, owners.get(""))
        if owner and owner != (status.st_uid, status.st_gid):
            with suppress(OSError):
                os.chown(place, -1, owner[1], follow_symlinks=False)
                os.chown(place, owner[0], -1, follow_symlinks=False)


def delete(path: Path) -> None:
    """Remove all at `path`, read-only things too. Links and junctions are removed, never entered."""
    folders = []
    for _, place, status in walk(path):
        if is_folder(status):
            if ~status.st_mode & stat.S_IRWXU:
                os.chmod(place, stat.S_IRWXU)
            folders.append(place)
            continue
        if os.name == "nt" and not is_link(status):
            os.chmod(place, stat.S_IWRITE)
        os.unlink(place)
    for place in reversed(folders):
        os.rmdir(place)


def _inside(path: Path, name: str) -> str:
    return f"{path}{os.sep}{name}" if name else str(path)


def _mode(modes: Mapping[str, int], name: str, kind: int) -> int | None:
    """A folder's bits do not suit a file that takes its place, nor the other way round."""
    mode = modes.get(name)
    return stat.S_IMODE(mode) if mode is not None and stat.S_IFMT(mode) in (0, kind) else None


def _write(place: str, content: File, mode: int | None, flush: bool) -> None:
    default = 0o777 if content.executable else 0o666
    with open(place, "xb", opener=lambda name, flags: os.open(name, flags, default)) as file:
        file.write(content.data)
        if flush:
            file.flush()
            os.fsync(file.fileno())
    if mode is not None:
        if HAS_RUN_BITS and content.executable != bool(mode & stat.S_IXUSR):
            mode = mode | (mode & 0o444) >> 2 if content.executable else mode & ~0o111
        _set_mode(place, mode)


def _set_mode(place: str, mode: int) -> None:
    # Disks without permissions refuse every chmod, but there the bits already agree.
    if stat.S_IMODE(os.stat(place).st_mode) != mode:
        os.chmod(place, mode)


def _leads_to_folder(link: Link, name: str, staged: Path, destination: Path) -> bool:
    """Windows has two kinds of link. One that leads nowhere yet is taken to be for a folder."""
    return os.name == "nt" and not any(
        os.path.isfile((top / name).parent / link.target) for top in (staged, destination)
    )

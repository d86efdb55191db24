"""Changing a file that no rename can replace, because it is a mount of its own, as in a dev container."""

import errno
import os
import stat
from collections.abc import Iterable
from io import FileIO
from itertools import zip_longest
from pathlib import Path

from skillyard.changes import state

NO_RENAME = (errno.EBUSY, errno.EXDEV)


def overwrite(target: Path, incoming: Path, copy: Path) -> None:
    """Not a byte is written until `copy` is safely on the disk. Raises FileExistsError on a rival's edit."""
    with FileIO(target, "r+") as file:
        earlier, mode = file.readall(), stat.S_IMODE(os.stat(target).st_mode)
        draft = copy.with_name(f"draft-{copy.name}")
        state.save(draft, [earlier])
        os.chmod(draft, mode)
        os.replace(draft, copy)
        state.flush_folder(copy.parent)
        if target.read_bytes() != earlier:
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
        _write(file, incoming.read_bytes())
    if (wanted := stat.S_IMODE(os.stat(incoming).st_mode)) != mode:
        os.chmod(target, wanted)


def mend(target: Path, copy: Path, candidates: Iterable[Path]) -> None:
    """Takes back an `overwrite` with one of `candidates` that was cut short. Anything else is an edit."""
    now, earlier = target.read_bytes(), copy.read_bytes()
    if now != earlier and any(_is_blend(now, earlier, one.read_bytes()) for one in candidates if one != copy):
        with FileIO(target, "r+") as file:
            _write(file, earlier)


def _write(file: FileIO, data: bytes) -> None:
    """Over the old bytes, so that they keep their room on a full disk and no reader finds an empty file."""
    file.seek(0)
    while (done := file.tell()) < len(data):
        file.write(data[done:])
    file.truncate()
    os.fsync(file.fileno())


def _is_blend(found: bytes, one: bytes, other: bytes) -> bool:
    is_long_enough = len(found) >= min(len(one), len(other))
    pairs = zip_longest(one, other)
    return is_long_enough and all(byte in next(pairs, ()) for byte in found)

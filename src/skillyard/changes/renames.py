"""Renames that destroy nothing: whatever was at the destination stays there or is set aside."""

import ctypes
import errno
import functools
import os
import secrets
import stat
import sys
from collections.abc import Callable
from pathlib import Path

_UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EPERM}
_EXCHANGE = 2
_NO_REPLACE = 4 if sys.platform == "darwin" else 1
_AT_FDCWD = -2 if sys.platform == "darwin" else -100


def move(source: Path, destination: Path) -> None:
    """Raises FileExistsError rather than overwrite."""
    if _flagged_rename(source, destination, _NO_REPLACE):
        return
    if _hard_link(source, destination):
        os.unlink(source)
    elif os.path.lexists(destination):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(destination))
    else:
        os.rename(source, destination)


def move_unless_taken(source: Path, destination: Path) -> None:
    if not os.path.lexists(destination):
        move(source, destination)
    elif os.path.samestat(os.lstat(source), os.lstat(destination)):  # a move that was cut short
        os.unlink(source)


def replace(target: Path, incoming: Path, spare: Path) -> Path:
    """Put `incoming` at `target`, and return where the old one is now: at `incoming` or at `spare`."""
    if _flagged_rename(incoming, target, _EXCHANGE):
        return incoming
    if _is_file(incoming) and _hard_link(target, spare):
        os.replace(incoming, target)
    else:
        os.rename(target, spare)
        move(incoming, target)
    return spare


def can_rename_between(one: Path, other: Path) -> bool:
    if os.stat(one).st_dev != os.stat(other).st_dev:
        return False
    # Bind mounts share a device. Linux checks the mounts before it looks for the file.
    absent = secrets.token_hex(16)
    try:
        os.rename(one / absent, other / absent)
    except OSError as error:
        return error.errno != errno.EXDEV
    return True


def _is_file(path: Path) -> bool:
    return stat.S_ISREG(os.lstat(path).st_mode)


def _hard_link(source: Path, destination: Path) -> bool:
    if not _is_file(source):
        return False
    try:
        os.link(source, destination)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
        return False
    return True


def _flagged_rename(source: Path, destination: Path, flag: int) -> bool:
    """False if this system or this disk has no such rename."""
    call = _system_call()
    code = call(os.fsencode(source), os.fsencode(destination), flag) if call else errno.ENOSYS
    if code and code not in _UNSUPPORTED:
        raise OSError(code, os.strerror(code), str(destination))
    return not code


@functools.cache
def _system_call() -> Callable[[bytes, bytes, int], int] | None:
    """The C library's rename with flags, which `os` lacks, as a function that returns an error number."""
    name = {"linux": "renameat2", "darwin": "renameatx_np"}.get(sys.platform)
    if not name or not (function := getattr(ctypes.CDLL(None, use_errno=True), name, None)):
        return None
    return lambda old, new, flag: function(_AT_FDCWD, old, _AT_FDCWD, new, flag) and ctypes.get_errno()

"""The user's private state folder, and the lock that gives writers their turns."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from skillyard.errors import UnusableInput
from skillyard.util import folders

_this_thread = threading.local()
_queue = threading.Lock()


def folder(name: str = "") -> Path:
    return Path(folders.state("changes"), name)


def listing(name: str) -> list[Path]:
    place = folder(name)
    try:
        return [place / child for child in sorted(os.listdir(place))]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise UnusableInput(f"Cannot read {place}: {error.strerror}.") from error


def save(path: Path, chunks: Iterable[bytes]) -> None:
    """Write a private file that appears whole or not at all, even if the power fails."""
    draft = path.with_suffix(".draft")
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
        if sys.platform == "darwin":  # where `fsync` leaves the bytes in the drive's own cache
            import fcntl

            with suppress(OSError):  # Network disks lack it.
                fcntl.fcntl(file, fcntl.F_FULLFSYNC)
    os.replace(draft, path)
    flush_folder(path.parent)


def flush_folder(path: Path) -> None:
    with suppress(OSError):  # Windows and some network disks cannot flush a folder.
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def turn(*, wait: bool, on_wait: Callable[[], object] | None = None) -> Iterator[bool]:
    """Hold the lock, and say whether it was had. There is one per user, since roots can share files."""
    if getattr(_this_thread, "has_turn", False):
        if wait:
            raise RuntimeError("This thread is already writing, and would wait for itself.")
        yield False
        return
    # A server's threads wait in line, since each would otherwise poll the file.
    with _queue if wait and not on_wait else nullcontext(), _locked(wait, on_wait) as has_turn:
        yield has_turn


@contextmanager
def _locked(wait: bool, on_wait: Callable[[], object] | None) -> Iterator[bool]:
    import filelock  # Slow to import, and commands that only read rarely get here.

    try:
        folder().parent.mkdir(parents=True, exist_ok=True)
        for name in "", "pending", "history":
            folder(name).mkdir(0o700, exist_ok=True)
        lock = filelock.FileLock(folder("lock"), mode=0o600)
        with suppress(filelock.Timeout):
            lock.acquire(blocking=False)
        if wait and not lock.is_locked:
            if on_wait:
                on_wait()
            lock.acquire(poll_interval=0.02)
    except OSError as error:
        raise UnusableInput(
            f"Cannot use {folder()}, where the undo history is kept: {error.strerror}. Nothing was changed."
        ) from error
    _this_thread.has_turn = lock.is_locked
    try:
        yield lock.is_locked
    finally:
        _this_thread.has_turn = False
        lock.release()

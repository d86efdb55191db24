"""The download cache. An entry is built aside and renamed into place, so nothing needs a lock."""

import hashlib
import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skillyard.errors import UnusableInput
from skillyard.util import folders

_DAY = 24 * 60 * 60
_KEPT_DAYS = 90


def folder() -> Path:
    return Path(folders.cache("sources"))


def place(index: str, *key: str) -> Path:
    return folder() / index / hashlib.sha256("\0".join(key).encode(errors="replace")).hexdigest()[:32]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder from which things can be renamed into the cache."""
    drafts = folder() / "drafts"
    try:
        folder().mkdir(0o700, parents=True, exist_ok=True)
        drafts.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=drafts, ignore_cleanup_errors=True) as draft:
            _sweep(trash=Path(draft))
            yield Path(draft)
    except OSError as error:
        raise UnusableInput(f"Cannot write to the cache in {folder()}: {error.strerror or error}.") from error


def publish(draft: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    try:
        os.replace(draft, target)
    except OSError:
        if not target.exists():  # else another process was first, with the same content
            raise


def discard(target: Path) -> None:
    with scratch_folder() as trash, suppress(OSError):
        os.replace(target, trash / "discarded")


def save(target: Path, chunks: Iterable[bytes]) -> None:
    digest = hashlib.sha256()
    with scratch_folder() as draft:
        with open(draft / "entry", "wb") as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
            file.write(digest.digest())
        publish(draft / "entry", target)


def load(target: Path) -> bytes | None:
    """What was saved there. A damaged entry is as good as none."""
    try:
        stored = target.read_bytes()
    except OSError:
        return None
    data, digest = stored[:-32], stored[-32:]
    if hashlib.sha256(data).digest() != digest:
        return None
    mark_used(target)
    return data


def mark_used(target: Path) -> None:
    with suppress(OSError):
        os.utime(target)


def _sweep(trash: Path) -> None:
    """Once a day, drops what killed processes left behind and what nobody has used for long."""
    stamp, now = folder() / "swept", time.time()
    with suppress(FileNotFoundError):
        if stamp.stat().st_mtime > now - _DAY:
            return
    stamp.touch()
    for number, entry in enumerate(folder().glob("*/*")):
        with suppress(OSError):
            if entry.stat().st_mtime < now - _DAY * (1 if entry.parent.name == "drafts" else _KEPT_DAYS):
                entry.replace(trash / f"swept-{number}")

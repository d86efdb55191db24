"""What a file held before `connect` wrote to it, so that `disconnect` can put back those very bytes."""

import hashlib
import os
from pathlib import Path

import msgspec

from skillyard.agents.editing.draft import saved, step
from skillyard.changes.plan import Step
from skillyard.util import folders


class Backup(msgspec.Struct, frozen=True):
    original: bytes | None = None
    written: str = ""
    """The digest of what was written."""
    made: tuple[str, ...] = ()
    """The folders that had to be made for it."""
    program: str = ""
    """The hook that it starts."""

    def is_intact(self, content: bytes | None) -> bool:
        return content is not None and digest(content) == self.written


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def load(path: Path) -> Backup:
    try:
        return msgspec.json.decode(saved(_file_for(path)) or b"{}", type=Backup)
    except msgspec.DecodeError:
        return Backup()


def keeping(path: Path, backup: Backup | None) -> Step:
    file = _file_for(path)
    return step(file, saved(file), msgspec.json.encode(backup) if backup else None)


def _file_for(path: Path) -> Path:
    return Path(folders.state("before-connect"), f"{digest(os.fsencode(path))[:16]}.json")

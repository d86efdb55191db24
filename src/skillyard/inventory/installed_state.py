"""Which version of each skill this machine last installed.

Where git does not track the skill folders, a pull changes the lock and leaves them behind. Without this
record, the old files would pass for the user's edits.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from skillyard.changes import records
from skillyard.changes.content import Content, File
from skillyard.inventory.lock import Locked
from skillyard.util import folders


def file_for(root: Path) -> Path:
    return Path(folders.state("")).resolve() / "installed" / f"{records.key_of(root)}.json"


def parse(content: Content | None) -> dict[str, Locked]:
    """A lost record does no harm: the lock's history stands in for it, and edits are kept."""
    with suppress(msgspec.DecodeError):
        if isinstance(content, File):
            return msgspec.json.decode(content.data, type=dict[str, Locked])
    return {}


def dump(last_installed: Mapping[str, Locked]) -> File:
    return File(msgspec.json.encode(last_installed, order="sorted"))

"""Looks after the folder of indexes."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from skillyard.workspace.briefing.ledger import KEPT_SECONDS
from skillyard.workspace.briefing.view import View


def prune(own: Path) -> None:
    """Drops the indexes that have not changed for long. One that is still in use is simply built again."""
    for file in own.parent.glob("*.sqlite"):
        with suppress(OSError):
            if file != own and file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()


def seed(view: View) -> None:
    """Starts a new index as a copy of another agent's or folder's, since weighing the texts takes longest."""
    own = Path(view.file)
    if not os.path.exists(own) and (sibling := next(own.parent.glob(f"{view.family}-*.sqlite"), None)):
        with suppress(sqlite3.Error), closing(sqlite3.connect(sibling)) as source:
            source.execute("VACUUM INTO ?", [view.file])

"""What each conversation has been told. Hooks that run side by side take turns at it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from skillyard.search.index import decoded, discard, encoded, is_busy
from skillyard.util import folders

KEPT_SECONDS = 30 * 24 * 3600

_WAIT_SECONDS = 3
_TABLE = """CREATE TABLE IF NOT EXISTS told
    (conversation BLOB, key BLOB, value TEXT, time INTEGER, PRIMARY KEY (conversation, key)) WITHOUT ROWID"""


@contextmanager
def ledger(conversation: str | None) -> Iterator[dict[str, str]]:
    """The conversation's entries, to read and change. Where they cannot be kept, they start empty."""
    opened = _open(encoded(conversation)) if conversation else None
    if not conversation or not opened:
        yield {}
        return
    connection, before = opened
    with closing(connection):
        entries = dict(before)
        yield entries
        if entries != before:
            with suppress(sqlite3.Error):  # better to repeat an item than to withhold it
                _save(connection, encoded(conversation), before, entries)


def _open(conversation: bytes) -> tuple[sqlite3.Connection, dict[str, str]] | None:
    file = folders.cache("ledger.sqlite")
    for _ in range(2):
        try:
            os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
            connection = sqlite3.connect(file, _WAIT_SECONDS, isolation_level=None)
        except (OSError, sqlite3.Error):
            return None
        try:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("BEGIN IMMEDIATE")
            connection.execute(_TABLE)
            rows = connection.execute("SELECT key, value FROM told WHERE conversation = ?", [conversation])
            return connection, {decoded(key): value for key, value in rows}
        except sqlite3.Error as error:
            connection.close()
            if is_busy(error):
                return None
            discard(file)
    return None


def _save(
    connection: sqlite3.Connection, conversation: bytes, before: dict[str, str], entries: dict[str, str]
) -> None:
    now = int(time.time())
    if not before:
        connection.execute("DELETE FROM told WHERE time < ?", [now - KEPT_SECONDS])
    gone = [(conversation, encoded(key)) for key in before.keys() - entries.keys()]
    connection.executemany("DELETE FROM told WHERE conversation = ? AND key = ?", gone)
    new = [(conversation, encoded(key), value, now) for key, value in entries.items() - before.items()]
    connection.executemany("REPLACE INTO told VALUES (?, ?, ?, ?)", new)
    connection.execute("COMMIT")

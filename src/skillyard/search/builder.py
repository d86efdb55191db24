"""Brings the index on disk up to date. Only documents whose text changed are weighed again."""

import hashlib
import itertools
import os
import sqlite3
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from contextlib import closing

from skillyard.search.freshness import Watch
from skillyard.search.index import VERSION, Index, decoded, discard, encoded, is_busy
from skillyard.search.ranking import Document
from skillyard.search.weights import BITS, Text

_WAIT_SECONDS = 10
_ROUND_SECONDS = 4
_STORED = "SELECT key, id, digest FROM documents JOIN texts USING (id)"
_TABLES = {
    "state": "(version TEXT, size INTEGER, paths BLOB, marks BLOB, notes BLOB)",
    "documents": "(id INTEGER PRIMARY KEY, key BLOB UNIQUE, name BLOB, description BLOB, payload BLOB)",
    "texts": "(id INTEGER PRIMARY KEY, digest BLOB, lines BLOB)",
    "bodies": "(id INTEGER PRIMARY KEY, body BLOB)",
    "terms": "(term TEXT PRIMARY KEY, postings BLOB) WITHOUT ROWID",
}

BodyOf = Callable[[Document], str]


def update(
    path: str | os.PathLike[str],
    documents: Iterable[Document],
    watch: Watch,
    notes: str = "",
    body_of: BodyOf = lambda document: document.body,
) -> Index:
    """Makes the index hold exactly these documents, and opens it.

    To save memory, a document may hold only a digest as its body. `body_of` then fetches the text of those
    that changed. Where the index cannot be written, it lives in memory and answers all the same.
    """
    path, by_key = os.fspath(path), {encoded(document.key): document for document in documents}
    for _ in range(2):
        try:
            os.makedirs(os.path.dirname(os.path.abspath(path)), mode=0o700, exist_ok=True)
            return Index(_filled(path, by_key, watch, notes, body_of), path)
        except (sqlite3.Error, OSError, ValueError, TypeError) as error:
            if is_busy(error):
                break
            discard(path)
    return Index(_filled(":memory:", by_key, watch, notes, body_of), None)


def revise(
    path: str,
    before: tuple[bytes, bytes],
    kept: Container[str],
    documents: list[Document],
    watch: Watch,
    notes: str,
    body_of: BodyOf,
) -> bool:
    """Puts the documents in place of all that are not `kept`.

    False if that is too much for one round, or if another process has updated the index since `before`.
    """
    with closing(sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        if Index(connection, path).watched() != before:
            return False
        keys = [key for (key,) in connection.execute("SELECT key FROM documents") if decoded(key) not in kept]
        rows = [row for key in keys for row in connection.execute(f"{_STORED} WHERE key = ?", [key])]
        is_whole = _store(connection, {encoded(one.key): one for one in documents}, rows, body_of)
        _commit(connection, watch if is_whole else None, notes)
        return is_whole


def _filled(
    path: str, documents: dict[bytes, Document], watch: Watch, notes: str, body_of: BodyOf
) -> sqlite3.Connection:
    connection = sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None)
    try:
        # Below this many changed pages, readers are kept out only during the commit. More would fill memory.
        connection.execute("PRAGMA cache_spill = 2500")
        is_whole = False
        while not is_whole:  # each round is kept, so a hook that is stopped for time gets further next time
            connection.execute("BEGIN IMMEDIATE")
            _prepare(connection)
            rows = connection.execute(_STORED).fetchall()
            is_whole = _store(connection, documents, rows, body_of)
            _commit(connection, watch if is_whole else None, notes)
    except BaseException:
        connection.close()
        raise
    return connection


def _commit(connection: sqlite3.Connection, watch: Watch | None, notes: str) -> None:
    """Without a `watch`, the index counts as unfinished."""
    state = (VERSION, *(watch.packed() if watch else (None, None)), encoded(notes))
    connection.execute("DELETE FROM state")
    connection.execute("INSERT INTO state SELECT ?, count(*), ?, ?, ? FROM documents", state)
    connection.execute("COMMIT")


def _prepare(connection: sqlite3.Connection) -> None:
    if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
        for table, columns in _TABLES.items():
            connection.execute(f"CREATE TABLE {table} {columns}")
    elif connection.execute("SELECT version FROM state").fetchall() != [(VERSION,)]:
        raise ValueError("another version wrote the index")
    elif connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise ValueError("the index is damaged")


def _store(
    connection: sqlite3.Connection,
    documents: dict[bytes, Document],
    rows: list[tuple[bytes, int, bytes]],
    body_of: BodyOf,
) -> bool:
    """Puts the documents in place of the stored `rows`. False if it ran out of time, after at least one."""
    until = time.monotonic() + _ROUND_SECONDS
    digests = {key: _digest(document) for key, document in documents.items()}
    kept = {key: number for key, number, digest in rows if digests.get(key) == digest}
    gone = {number for key, number, _ in rows if key not in kept}
    _remove(connection, gone)

    taken = {number for (number,) in connection.execute("SELECT id FROM documents")}
    free = (number for number in itertools.count() if number not in taken)
    added: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
    is_whole = True
    for key, document in documents.items():
        payload = encoded(document.payload)
        if key in kept:
            statement = "UPDATE documents SET payload = ?1 WHERE id = ?2 AND payload != ?1"
            connection.execute(statement, (payload, kept[key]))
            continue
        if added and time.monotonic() >= until:
            is_whole = False
            break
        number, body = next(free), body_of(document)
        text = Text.of(document.name, document.description, body, document.prompts)
        text.post(number, added)
        row = (number, key, encoded(document.name), encoded(document.description), payload)
        connection.execute("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", row)
        connection.execute("INSERT INTO texts VALUES (?, ?, ?)", (number, digests[key], encoded(text.lines)))
        connection.execute("INSERT INTO bodies VALUES (?, ?)", (number, encoded(body)))
    for term in sorted(added):
        _write(connection, term, _read(connection, term) + added[term] if taken else added[term])
    return is_whole


def _remove(connection: sqlite3.Connection, numbers: set[int]) -> None:
    terms: set[str] = set()
    for number in numbers:
        [(lines,)] = connection.execute("SELECT lines FROM texts WHERE id = ?", [number])
        terms.update(decoded(lines).split())
        for table in ("documents", "texts", "bodies"):
            connection.execute(f"DELETE FROM {table} WHERE id = ?", [number])
    for term in terms:
        others = [posting for posting in _read(connection, term) if posting >> BITS not in numbers]
        _write(connection, term, array("I", others))


def _read(connection: sqlite3.Connection, term: str) -> "array[int]":
    row = connection.execute("SELECT postings FROM terms WHERE term = ?", [term]).fetchone()
    return array("I", row[0] if row else b"")


def _write(connection: sqlite3.Connection, term: str, postings: "array[int]") -> None:
    if postings:
        connection.execute("REPLACE INTO terms VALUES (?, ?)", (term, postings.tobytes()))
    else:
        connection.execute("DELETE FROM terms WHERE term = ?", [term])


def _digest(document: Document) -> bytes:
    texts = document.name, document.description, document.body, document.prompts
    return hashlib.sha256(encoded("\0".join(texts))).digest()

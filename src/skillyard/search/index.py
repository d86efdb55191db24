"""Reads the index on disk, a cache that `builder` fills and that may be deleted at any time."""

import os
import sqlite3
from array import array
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from skillyard import __version__
from skillyard.search import freshness
from skillyard.search.ranking import Filter, Match, Ranker
from skillyard.search.weights import Text

VERSION = f"{__version__}/5"
"""Raise the last number when the tables, the terms or their weights change."""

_WAIT_SECONDS = 2
_TERMS_PER_STATEMENT = 500
_MATCHES = "SELECT key, name, description, payload FROM documents"


class Unusable(Exception):
    """The index turned out to be damaged or locked. Build it again, and repeat the call."""


class Index(Ranker):
    def __init__(self, connection: sqlite3.Connection, path: str | None):
        self._connection = connection
        self._path = path

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Index | None":
        """None unless there is an index that this version wrote, and none of its files has changed."""
        if index := cls.open_as_it_is(path):
            with suppress(sqlite3.Error, ValueError, TypeError):
                if freshness.is_unchanged(*index.watched()):
                    return index
            index.close()
        return None

    @classmethod
    def open_as_it_is(cls, path: str | os.PathLike[str]) -> "Index | None":
        if not os.path.isfile(path):
            return None
        try:
            return cls(sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None), os.fspath(path))
        except sqlite3.Error:
            return None

    def __enter__(self) -> "Index":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def watched(self) -> tuple[bytes, bytes]:
        """Its packed `Watch`. Raises ValueError if the index is unfinished or another version's."""
        statement = "SELECT paths, marks FROM state WHERE version = ? AND marks IS NOT NULL"
        [(paths, marks)] = self._connection.execute(statement, [VERSION])
        return paths, marks

    def notes(self) -> str:
        """What the builder's caller stored about the whole collection."""
        with self._reading():
            [(notes,)] = self._connection.execute("SELECT notes FROM state")
            return decoded(notes)

    def names(self) -> list[tuple[str, str]]:
        """Each document's key and name, as `markers.resolve` takes them."""
        with self._reading():
            rows = self._connection.execute("SELECT key, name FROM documents ORDER BY key")
            return [(decoded(key), decoded(name)) for key, name in rows]

    def matches(self) -> list[Match]:
        """All the documents."""
        with self._reading():
            return [Match(*map(decoded, row)) for row in self._connection.execute(_MATCHES)]

    def get(self, key: str) -> Match | None:
        with self._reading():
            row = self._connection.execute(f"{_MATCHES} WHERE key = ?", [encoded(key)]).fetchone()
            return Match(*map(decoded, row)) if row else None

    def body(self, key: str) -> str:
        with self._reading():
            statement = "SELECT body FROM bodies JOIN documents USING (id) WHERE key = ?"
            row = self._connection.execute(statement, [encoded(key)]).fetchone()
            return decoded(row[0]) if row else ""

    def search(self, text: str, limit: int = 5, accept: Filter | None = None) -> list[Match]:
        with self._reading():
            return super().search(text, limit, accept)

    def offer(self, prompt: str, accept: Filter | None = None) -> list[Match]:
        with self._reading():
            return super().offer(prompt, accept)

    def _size(self) -> int:
        [(size,)] = self._connection.execute("SELECT size FROM state")
        return int(size)

    def _postings(self, terms: Collection[str]) -> dict[str, "array[int]"]:
        wanted = list(terms)
        found: dict[str, array[int]] = {}
        for start in range(0, len(wanted), _TERMS_PER_STATEMENT):
            batch = wanted[start : start + _TERMS_PER_STATEMENT]
            statement = f"SELECT term, postings FROM terms WHERE term IN ({','.join('?' * len(batch))})"
            found |= {term: array("I", data) for term, data in self._connection.execute(statement, batch)}
        return found

    def _match(self, number: int) -> Match:
        [row] = self._connection.execute(f"{_MATCHES} WHERE id = ?", [number])
        return Match(*map(decoded, row))

    def _text(self, number: int) -> Text:
        [(lines,)] = self._connection.execute("SELECT lines FROM texts WHERE id = ?", [number])
        return Text(decoded(lines))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """One transaction, so that a builder cannot change the tables between two statements."""
        if self._connection.in_transaction:
            yield
            return
        try:
            self._connection.execute("BEGIN")
            try:
                yield
            finally:
                self._connection.rollback()
        except (sqlite3.Error, ValueError, TypeError) as error:
            self.close()
            if self._path and not is_busy(error):
                discard(self._path)
            raise Unusable(str(error)) from error


def is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))


def discard(path: str) -> None:
    for file in (f"{path}-journal", path):
        with suppress(OSError):
            os.remove(file)


def encoded(text: str) -> bytes:
    """SQLite refuses text with lone surrogates, which file names and YAML escapes can hold."""
    return text.encode("utf-8", "surrogatepass")


def decoded(data: bytes) -> str:
    return str(data, "utf-8", "surrogatepass")

"""Keeps a value that is slow to read from the disk, for as long as its files stay the same."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, NamedTuple, TypeVar

from skillyard.search.freshness import is_unchanged
from skillyard.workspace.briefing.watching import Sources

T = TypeVar("T")

PATIENCE_SECONDS = 0.15

_ATTEMPTS = 3


class Latest(NamedTuple, Generic[T]):
    value: T | None
    """None until the first reading is done."""
    is_current: bool


class Background(Generic[T]):
    """Runs one slow job at a time, so that a page can show the last result meanwhile."""

    def __init__(self, job: Callable[[], T]) -> None:
        self._job = job
        self._lock = threading.Lock()
        self._running: Future[T] | None = None
        self.last: T | None = None

    def start(self) -> Future[T]:
        """Or joins the run that is under way."""
        with self._lock:
            if not self._running or self._running.done():
                self._running = Future()
                threading.Thread(target=self._run, args=[self._running], daemon=True).start()
            return self._running

    def latest(self) -> Latest[T]:
        """Waits only briefly for a new result, and then makes do with the last."""
        done = wait([self.start()], PATIENCE_SECONDS).done
        return Latest(done.pop().result(), True) if done else Latest(self.last, False)

    def _run(self, future: Future[T]) -> None:
        try:
            self.last = result = self._job()
        except Exception as error:  # noqa: BLE001 - raised again in whoever waits
            self.last = None
            future.set_exception(error)
        else:
            future.set_result(result)


class _Reading(NamedTuple, Generic[T]):
    value: T
    marks: tuple[bytes, bytes]


class Cached(Generic[T]):
    def __init__(self, read: Callable[[Sources], T]) -> None:
        """`read` adds what it has read to the sources."""
        self._read = read
        self._reader = Background(self._read_settled)

    def current(self) -> T:
        """Waits for as long as it takes."""
        reading = self._reader.last
        for _ in range(_ATTEMPTS):  # a reading that was under way may predate the latest edit
            if reading and is_unchanged(*reading.marks):
                break
            reading = self._reader.start().result()
        assert reading
        return reading.value

    def latest(self) -> Latest[T]:
        reading, is_current = self._reader.last, True
        if not reading or not is_unchanged(*reading.marks):
            reading, is_current = self._reader.latest()
        return Latest(reading.value if reading else None, is_current)

    def warm(self) -> None:
        self._reader.start()

    def _read_settled(self) -> _Reading[T]:
        sources = Sources()
        value = self._read(sources)
        if not sources.is_settled:
            sources.begin()
            value = self._read(sources)
        return _Reading(value, sources.watch.packed())

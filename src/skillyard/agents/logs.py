"""What an agent's logs tell of its skills. They are read a line at a time, and no text of theirs is kept."""

import os
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

import msgspec

from skillyard.agents.environment import AgentEnvironment
from skillyard.skill.source import SKILL_FILE

Row = TypeVar("Row")

MAX_LINE_BYTES = 16 << 20
_CHUNK_BYTES = 1 << 20
MARKER_SIGN = b"is the binding procedure for this turn"
_MARKED = re.compile(rb", so the skill (.{1,200}?) " + MARKER_SIGN)
SERVED_SIGN = b"standing\\"
"""The end of a key in the MCP server's answers, as a log escapes it."""
# How an answer of its tool `read` begins, since a log may cut the rest. `list` and `search` give an array.
_SERVED = re.compile(
    rb'(?<![\[,])(?<!, )\{\\+"kind\\+": ?\\+"skill\\+", ?\\+"name\\+": ?\\+"([^"\\]{1,200})\\+", ?\\+"key'
)


class Call(NamedTuple):
    """One that worked."""

    name: str
    time: float
    explicit: bool
    """Whether the user asked for the skill, rather than the model choosing it."""
    file: str | None = None


@dataclass
class Conversation:
    folder: str | None = None
    first: float | None = None
    last: float | None = None
    requests: int = 0
    calls: list[Call] = field(default_factory=list)
    shows_calls: bool = True
    """False for a log in which a call might have left no trace."""
    sent: Counter[str] | None = None
    """The bytes that each listed skill added to all requests together. None if the log holds no listing."""
    _listing: Mapping[str, int] = field(default_factory=dict)
    _charged: int = 0

    def add_request(self, time: float) -> None:
        self.requests += 1
        self.first, self.last = min(self.first or time, time), max(self.last or time, time)

    def list_skills(self, sizes: Mapping[str, int], *, further: bool = False) -> None:
        """From now on requests carry this listing: instead of the last one, or if `further` beside it."""
        self.charge()
        self.sent = self.sent or Counter()
        self._listing = {**self._listing, **sizes} if further else sizes

    def charge(self) -> None:
        if self.sent is not None and (requests := self.requests - self._charged):
            self.sent.update({name: size * requests for name, size in self._listing.items()})
        self._charged = self.requests


@dataclass
class Reader:
    """Reads one agent's logs, and keeps count of what it could not."""

    skipped: int = 0
    """Lines that are torn, too long, or of an unknown shape."""
    unreadable: list[str] = field(default_factory=list)
    """Each with its cause."""
    remembered: set[str] = field(default_factory=set)
    """Skills that may have been used without a call that counts, as before the logs begin."""
    _seen: set[int] = field(default_factory=set)

    def is_new(self, *identity: object) -> bool:
        """Agents write some rows twice, and copy whole conversations when they resume them."""
        known = len(self._seen)
        self._seen.add(hash(identity))
        return len(self._seen) > known

    def note_read(self, path: object) -> None:
        """A model that opens SKILL.md itself may be following the skill, or only editing it."""
        if isinstance(path, str) and path.endswith(SKILL_FILE):
            self.remembered.add(Path(path).parent.name)

    def note_markers(self, text: bytes) -> None:
        """A skill that `::name` starts comes in the hook's text, which a log may also merely quote."""
        self.remembered.update(name.decode(errors="replace") for name in _MARKED.findall(text))

    def note_served(self, text: bytes) -> None:
        """A model that gets a skill with the MCP tool `read` may be following it, or only editing it."""
        self.remembered.update(name.decode(errors="replace") for name in _SERVED.findall(text))

    def conversations(
        self, files: Iterable[Path], read: Callable[[Path, "Reader"], Conversation]
    ) -> Iterator[Conversation]:
        for file in sorted(files):
            conversation = read(file, self)
            conversation.charge()
            yield conversation

    def rows(self, file: Path, kind: type[Row], marks: Sequence[bytes]) -> Iterator[Row]:
        """The lines that hold one of the marks. The others are never parsed."""
        decode = msgspec.json.Decoder(kind).decode
        for line in self._lines(file):
            if MARKER_SIGN in line:
                self.note_markers(line)
            if SERVED_SIGN in line:
                self.note_served(line)
            for mark in marks:
                if mark in line:
                    try:
                        yield decode(line)
                    except (ValueError, RecursionError):
                        self.skipped += 1
                    break

    def _lines(self, file: Path) -> Iterator[bytes]:
        if not file.is_file():  # a pipe would hang the reader
            self.unreadable.append(f"{file}: not a regular file")
            return
        try:
            with BufferedReader(file.open("rb", buffering=0), _CHUNK_BYTES) as stream:
                if stream.peek().startswith(BOM_UTF8):
                    stream.read(len(BOM_UTF8))
                while line := stream.readline(MAX_LINE_BYTES):
                    if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                        while line and not line.endswith(b"\n"):
                            line = stream.readline(_CHUNK_BYTES)
                        self.skipped += 1
                    elif line.endswith(b"}\n") or line.rstrip().endswith(b"}"):
                        yield line
                    elif not line.isspace():
                        self.skipped += 1
        except OSError as error:
            self.unreadable.append(f"{file}: {error.strerror}")


class Logs(Protocol):
    def conversations(self, environment: AgentEnvironment, reader: Reader) -> Iterator[Conversation]:
        """Those of all projects, subagents' included. Never raises on bad input."""


def real_path(logged: str) -> str:
    """No path holds a NUL, and Python raises on one."""
    return os.path.realpath(logged.replace("\0", ""))


def seconds(time: datetime | None) -> float:
    return time.timestamp() if time else 0.0


@lru_cache(maxsize=4)  # one conversation after another has the same listing
def sizes_in(listing: str, entry: re.Pattern[str]) -> Mapping[str, int]:
    """The bytes of each entry, by the name in the pattern's first group."""
    sizes: Counter[str] = Counter()
    for match in entry.finditer(listing):
        sizes[match[1]] += len(match[0].encode(errors="replace"))
    return sizes

"""A file as an editor holds it, and places in it as the editor counts them."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from lsprotocol.types import Position, Range, TextEdit
from pygls.workspace import PositionCodec

from skillyard.inventory.config import CONFIG_FILE
from skillyard.inventory.items import Kind
from skillyard.skill import saved
from skillyard.skill.disk import read_limited
from skillyard.skill.findings import Place
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.skill.source import OPENAI_FILE, SKILL_FILE
from skillyard.skill.splice import line_end

# The protocol knows only these. pygls splits at form feeds and U+2028 too, and so loses its place.
_LINE_END = re.compile(r"\r\n?|\n")


class Role(Enum):
    SKILL = auto()
    SIDECAR = auto()
    RULE = auto()
    MEMORY = auto()
    CONFIG = auto()

    @classmethod
    def of(cls, path: Path) -> "Role | None":
        if path.name == CONFIG_FILE:
            return cls.CONFIG
        if path.parts[-2:] == OPENAI_FILE:
            return cls.SIDECAR
        if path.suffix.lower() == ".md" and path.name.lower() != "readme.md":
            for role, kind in (cls.RULE, Kind.RULE), (cls.MEMORY, Kind.MEMORY):
                if path.parent.match(kind.folder):
                    return role
        return cls.SKILL if path.name.lower() == SKILL_FILE.lower() else None


@dataclass(frozen=True)
class Buffer:
    uri: str
    path: Path
    role: Role
    text: str
    version: int | None
    codec: PositionCodec

    @property
    def skill_file(self) -> Path | None:
        if self.role is Role.SIDECAR:
            return self.path.parent.parent / SKILL_FILE
        return self.path if self.role is Role.SKILL else None

    @cached_property
    def data(self) -> bytes:
        """What saving would write. Agents mind a byte order mark, which an editor does not pass on."""
        try:
            on_disk = read_limited(self.path)
        except OSError:
            on_disk = b""
        return saved.decode(on_disk).holding(self.text)

    @property
    def is_too_large(self) -> bool:
        return len(self.data) > MAX_FILE_BYTES

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset) - 1
        return Position(line, self.codec.client_num_units(self.text[self._line_starts[line] : offset]))

    def offset(self, position: Position) -> int:
        if position.line >= len(self._line_starts):
            return len(self.text)
        start = self._line_starts[position.line]
        line = self.text[start : line_end(self.text, start)]
        units = min(position.character, self.codec.client_num_units(line))
        return start + self.codec.position_from_client_units([line], Position(0, units)).character

    def span(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def span_of(self, place: Place) -> Range:
        """A place that marks nothing stands for the rest of its line."""
        line_start = self._line_starts[min(place.line, len(self._line_starts)) - 1]
        last = line_end(self.text, line_start)
        start = min(line_start + place.column - 1, last)
        marked = len(place.excerpt.marked) if place.excerpt else 0
        return self.span(start, min(start + marked, last) if marked else last)

    def edit_to(self, text: str) -> TextEdit:
        """One edit that leaves the equal lines at both ends alone."""
        old, new = self.text.split("\n"), text.split("\n")
        most = min(len(old), len(new)) - 1
        head = next((count for count in range(most) if old[count] != new[count]), most)
        tail = next((count for count in range(most - head) if old[~count] != new[~count]), most - head)
        start = sum(len(line) + 1 for line in old[:head])
        kept = len("\n".join(old[len(old) - tail :]))
        return TextEdit(self.span(start, len(self.text) - kept), text[start : len(text) - kept])

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in _LINE_END.finditer(self.text))]

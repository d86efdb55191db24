"""The marked block of rules in an instruction file. Every byte around it stays as it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from skillyard.util.line_ends import newline_of
from skillyard.workspace.sections import MARK, Section

_BEGIN = f"{MARK}begin (`skillyard sync` writes this block; edit the files in .agents/rules) -->\n"
_END = f"{MARK}end -->"
_BOM = "\ufeff"
_MARKER = re.compile(rf"^{MARK}(begin|rule|end)\b.*\n?", re.MULTILINE)


class Damaged(Exception):
    """The message is the cause, with the fix."""


@dataclass(frozen=True, slots=True)
class Page:
    """An instruction file, cut at its markers."""

    bom: str
    before: str
    loose: str = ""
    """What someone typed between the opening marker and the first rule."""
    sections: tuple[Section, ...] = ()
    after: str = ""
    """Starts with the closing marker's line end."""
    has_block: bool = False
    newline: str = "\n"

    @classmethod
    def parse(cls, data: bytes) -> "Page":
        """Raises Damaged. Bytes that are not UTF-8 are carried along."""
        if b"\0" in data:
            raise Damaged("it is not UTF-8 text; save it as UTF-8")
        whole = data.decode(errors="surrogateescape")
        text = whole.removeprefix(_BOM)
        bom, newline = whole[: len(whole) - len(text)], newline_of(text)
        markers = list(_MARKER.finditer(text))
        if not markers:
            return cls(bom, text, newline=newline)
        _check_order(text, markers)
        first, *rules, last = markers
        sections = []
        for marker, following in zip(rules, markers[2:], strict=True):
            if not (section := Section.read(text[marker.start() : following.start()])):
                raise _damaged(text, marker, "is not as Skillyard wrote it")
            sections.append(section)
        if not last[0].startswith(_END) or first[0].partition("-->")[2].strip():
            raise _damaged(text, first if last[0].startswith(_END) else last, "is not as Skillyard wrote it")
        loose = text[first.end() : markers[1].start()].replace("\r\n", "\n")
        after = text[last.start() + len(_END) :]
        return cls(bom, text[: first.start()], loose, tuple(sections), after, True, newline)

    @classmethod
    def lenient(cls, data: bytes) -> "Page":
        """A damaged block counts as the user's own text."""
        try:
            return cls.parse(data)
        except Damaged:
            return cls("", data.decode(errors="replace"))

    @property
    def own_text(self) -> str:
        return (self.before + self.after).strip()

    def holding(self, sections: Sequence[Section]) -> bytes:
        """The file with these in its block. Taking a block out restores the file to which it was added."""
        before, after, newline = self.before, self.after, self.newline
        loose = self.loose if self.loose.strip() else ""
        if not sections and not loose:
            return self._encoded(self._without_block() if self.has_block else before)
        if not self.has_block:
            after = newline if before.endswith("\n") or not before else ""
            if before:
                before += newline if after else newline + newline
        block = _BEGIN + loose + "".join(section.marker + section.text for section in sections) + _END
        return self._encoded(before + block.replace("\n", newline) + after)

    def _without_block(self) -> str:
        before, gap = self.before, self.newline * 2
        if not self.after:
            return before.removesuffix(gap)
        before = before.removesuffix(self.newline) if before.endswith((f"\n{self.newline}", gap)) else before
        return before + self.after.removeprefix("\r").removeprefix("\n")

    def _encoded(self, text: str) -> bytes:
        return (self.bom + text).encode(errors="surrogateescape")


def _check_order(text: str, markers: list[re.Match[str]]) -> None:
    for marker in markers:
        expected = "begin" if marker is markers[0] else "end" if marker is markers[-1] else "rule"
        if marker[1] != expected or len(markers) == 1:
            raise _damaged(text, marker, "is out of place, or lacks its partner")


def _damaged(text: str, marker: re.Match[str], cause: str) -> Damaged:
    line = text.count("\n", 0, marker.start()) + 1
    return Damaged(
        f"the `skillyard:{marker[1]}` marker on line {line} {cause}; restore the markers, or delete the block"
    )

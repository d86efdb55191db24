"""Rules as Skillyard writes them for agents: each a marked section, alone in a file or in a block."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

import pyromark

from skillyard.agents.registry import AGENTS
from skillyard.inventory.items import Item
from skillyard.inventory.parsing import Priority
from skillyard.util.globs import literal
from skillyard.util.line_ends import newline_of

MARK = "<!-- skillyard:"

_MARKER = re.compile(rf"^{MARK}rule (?P<name>\S+) (?P<digest>[0-9a-f]{{8}}) -->[ \t]*$\n?", re.MULTILINE)
_IMPORT = re.compile(r"(?<![A-Za-z0-9])@(?=\S)")
# HTML that runs on, past any blank line, until something closes it.
_OPEN_HTML = re.compile(r"(?im)(?:^( *)<(?=[!?]|pre|script|style|textarea)|<(?=!--))")
_LAST_PARAGRAPH = "\n\nend"  # a fence that takes this in was left open
_BEGIN = f"{MARK}begin (`skillyard sync` writes this block; edit the files in .agents/rules) -->\n"
_END = f"{MARK}end -->"
_BOM = "\ufeff"
_ANY_MARKER = re.compile(rf"^{MARK}(begin|rule|end)\b.*\n?", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Section:
    """One rule. Its marker holds a digest, which tells a hand edit."""

    name: str
    digest: str
    text: str
    """Without the marker, and with LF for line ends."""

    @classmethod
    def of(cls, name: str, text: str) -> "Section":
        return cls(quote(name, safe="/"), _digest(text), text)

    @classmethod
    def read(cls, written: str) -> "Section | None":
        marker = _MARKER.search(text := written.replace("\r\n", "\n"))
        return marker and cls(marker["name"], marker["digest"], text[: marker.start()] + text[marker.end() :])

    @property
    def marker(self) -> str:
        return f"{MARK}rule {self.name} {self.digest} -->\n"

    @property
    def is_edited(self) -> bool:
        return _digest(self.text) != self.digest

    def says(self, other: "Section") -> bool:
        return _digest(self.text) == _digest(other.text)


class Damaged(Exception):
    """The message is the cause, with the fix."""


@dataclass(frozen=True, slots=True)
class Page:
    """An instruction file, cut at its markers. Every byte around its block stays as it is."""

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
        markers = list(_ANY_MARKER.finditer(text))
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


def for_block(rule: Item) -> Section:
    globs = ", ".join(f"`{glob}`" for glob in rule.globs)
    scope = f"Only for files that match {_contained(globs)}\n\n" if globs else ""
    return Section.of(rule.name, f"\n{_heading(rule)}\n\n{scope}{_contained(rule.body)}\n\n")


def for_file(rule: Item, opt_outs: list[str]) -> tuple[Section, str]:
    """The section, and the whole file. The marker comes after the frontmatter, which must be first."""
    patterns = rule.patterns or ((f"{literal(rule.path)}/**",) if rule.path else ())
    lines = ["paths:", *(f"  - {json.dumps(p, ensure_ascii=False)}" for p in patterns)] if patterns else []
    head = "\n".join(["---", *lines, *opt_outs, "---\n"]) if lines or opt_outs else ""
    text = f"\n{_heading(rule)}\n\n{_contained(rule.body)}\n"
    section = Section.of(rule.key, head + text)
    return section, head + section.marker + text


def opt_outs_in(text: str) -> list[str]:
    lines = (agent.instructions.opt_out for agent in AGENTS.values())
    return [line for line in lines if line and f"\n{line}\n" in text]


def _heading(rule: Item) -> str:
    weight = "" if rule.priority is Priority.MEDIUM else f" ({rule.priority} priority)"
    return _contained(f"## Rule: {rule.description or rule.name}{weight}")


def _contained(markdown: str) -> str:
    """Text that imports no file, holds no marker, and leaves no HTML or code fence open.

    Code in backticks is the only kind in which no agent takes `@path` for an import, so only that is spared.
    """
    text = re.sub(r"\r\n?", "\n", markdown).strip("\n").rstrip().replace(MARK, "<!-- skillyard :")
    data = (text + _LAST_PARAGRAPH).encode()
    parts: list[str] = []
    done, closing = 0, ""
    for start, end, is_block in _code(data):
        code = data[start:end].decode()
        if code.startswith("`") and (is_block or not re.search(r"\n[ >]*[<`]", code)):
            parts += _escaped(data[done:start]), code
            done = end
        if end == len(data) and (fence := re.match(r"`{3,}|~{3,}", code)):
            closing = "\n" + fence[0]
    return "".join([*parts, _escaped(data[done:])]).removesuffix(_LAST_PARAGRAPH) + closing


def _code(data: bytes) -> Iterator[tuple[int, int, bool]]:
    """As it will be read once its HTML is escaped, which a stand-in of the same length imitates."""
    for event, span in pyromark.events_with_range(_OPEN_HTML.sub(r"\1x", data.decode())):
        match event:
            case {"Code": _}:
                yield span["start"], span["end"], False
            case {"Start": {"CodeBlock": {"Fenced": _}}}:
                yield span["start"], span["end"], True


def _escaped(prose: bytes) -> str:
    """A stray backtick would make an agent mistake where the code is."""
    text = _IMPORT.sub("&#64;", prose.decode()).replace("`", "&#96;")
    return _OPEN_HTML.sub(r"\1&lt;", text)


def _digest(text: str) -> str:
    """A formatter may add blank lines or trim spaces, and that is no edit."""
    lines = filter(None, map(str.rstrip, text.split("\n")))
    return hashlib.sha256("\n".join(lines).encode(errors="surrogateescape")).hexdigest()[:8]

"""The marked sections in which Skillyard writes rules for agents, alone in a file or in a block."""

import hashlib
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

import pyromark

from skillyard.util.line_ends import newline_of

MARK = "<!-- skillyard:"
POINTERS, IMPORT = "*", "+"
"""The names of the sections that hold no single rule. In a rule's name these characters are quoted."""

_MARKER = re.compile(
    rf"^{MARK}rule (?P<name>\S+) (?P<digest>(?:[0-9a-f]{{8}}){{1,2}}) -->[ \t]*$\n?", re.MULTILINE
)
_BEGIN, _END = f"{MARK}begin (from .agents/rules)", f"{MARK}end"
_WHOLE_END = re.compile(f"{_END} (?:`+ )?-->")
_BOM = "\ufeff"
_ANY_MARKER = re.compile(rf"^{MARK}(begin|rule|end)\b.*\n?", re.MULTILINE)
_UNSEEN = re.compile(rb"(?<=-->)[ \t\r]+$|\r$", re.MULTILINE)
_LIKE_AN_IMPORT = re.compile(r"(?<!\S)@[A-Za-z./]")
_FRONTMATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_CODE = re.compile(r"(<pre>.*?</pre>)", re.DOTALL)
_FORMATTED_CODE = re.compile(
    r'<pre><code class="language-'
    r'(?:[cm]?[jt]sx?|(?:java|type)script|json[c5]?|s?css|less|html|vue|graphql)"'
)
_HALF = 8


@dataclass(frozen=True, slots=True)
class Section:
    """One rule. Its marker holds two digests: of what the rule said, and of what no formatter changes.

    The first release wrote one digest of half that length, which is still read.
    """

    name: str
    digest: str
    text: str
    """Without the marker, and with LF for line ends."""

    @classmethod
    def of(cls, name: str, text: str) -> "Section":
        return cls(name, _hash(said(text)) + _hash(_gist(text)), text)

    @classmethod
    def read(cls, written: str) -> "Section | None":
        marker = _MARKER.search(text := written.replace("\r\n", "\n"))
        return marker and cls(marker["name"], marker["digest"], text[: marker.start()] + text[marker.end() :])

    @property
    def marker(self) -> str:
        return f"{MARK}rule {self.name} {self.digest} -->\n"

    @property
    def is_edited(self) -> bool:
        if len(self.digest) == _HALF:
            requoted = _FRONTMATTER.sub(lambda head: head[0].replace("'", '"'), self.text)
            return self.digest not in map(_first_digest, (self.text, requoted))
        return _hash(_gist(self.text)) != self.digest[_HALF:]

    def is_current(self, new: "Section") -> bool:
        """Also if a formatter has been over it, or over it and its source."""
        if self.digest == new.digest:
            return not self.is_edited
        return len(self.digest) > _HALF and not self.is_edited and said(self.text) == said(new.text)

    def says(self, other: "Section") -> bool:
        return self.text == other.text or _gist(self.text) == _gist(other.text)


def name_for(key: str) -> str:
    return quote(key, safe="/")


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
    saved: bytes = field(default=b"", compare=False, repr=False)
    """A file with a block stays so while only line ends, and spaces after markers, would change."""

    @classmethod
    def parse(cls, data: bytes) -> "Page":
        """Raises Damaged. Bytes that are not UTF-8 are carried along."""
        if b"\0" in data:
            raise Damaged("it is not UTF-8 text; save it as UTF-8")
        if f"\r{MARK}".encode() in data:
            raise Damaged("its lines end in CR alone; save it with LF or CRLF")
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
        if not (end := _WHOLE_END.match(last[0])) or first[0].partition("-->")[2].strip():
            raise _damaged(text, first if end else last, "is not as Skillyard wrote it")
        loose = text[first.end() : markers[1].start()].replace("\r\n", "\n")
        after = text[last.start() + end.end() :]
        return cls(bom, text[: first.start()], loose, tuple(sections), after, True, newline, data)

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

    def holding(self, sections: Sequence[Section], *, first: bool = False) -> bytes:
        """The file with these in its block. Taking a block out restores the file to which it was added."""
        before, after, newline = self.before, self.after, self.newline
        loose = self.loose if self.loose.strip() else ""
        if not sections and not loose:
            return self._encoded(self._without_block() if self.has_block else before)
        if first and before.strip():
            before, after = "", newline * 2 + (self._without_block() if self.has_block else before)
        elif not self.has_block:
            after = newline if before.endswith("\n") or not before else ""
            if before:
                before += newline if after else newline + newline
        inner, guard = "".join(section.marker + section.text for section in sections), _guard(sections)
        block = f"{_BEGIN} {guard}-->\n{loose}{inner}{_END} {guard}-->"
        data = self._encoded(before + block.replace("\n", newline) + after)
        return self.saved if _UNSEEN.sub(b"", data) == _UNSEEN.sub(b"", self.saved) else data

    def _without_block(self) -> str:
        before, gap = self.before, self.newline * 2
        if not before:
            return self.after.removeprefix(self.newline).removeprefix(self.newline)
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


def _guard(sections: Sequence[Section]) -> str:
    """An agent may put an error in the place of `@types/node`, but not between two runs of backticks."""
    text = "".join(section.text for section in sections)
    if not _LIKE_AN_IMPORT.search(text) or any(section.name == IMPORT for section in sections):
        return ""
    return "`" * (max(map(len, re.findall("`+", text)), default=2) + 2) + " "


def said(text: str) -> str:
    """What Markdown says, whatever its bullets, escapes, wrapping and quotes in the frontmatter."""
    head = found[0] if (found := _FRONTMATTER.match(text)) else ""
    body = text[len(head) :].encode(errors="replace").decode()
    parts = _CODE.split(pyromark.html(body, options=pyromark.Options.ENABLE_TABLES))
    parts[::2] = (
        " ".join(re.sub(r"</?p>|(?<=<li>)|(?=</?(?:li|[uo]l)\b)", " ", one).split()) for one in parts[::2]
    )
    parts[1::2] = (re.sub(r"[ \t]+\n", "\n", code) for code in parts[1::2])
    return re.sub(r"""[\s"']""", "", head) + "".join(parts)


def _gist(text: str) -> str:
    """Formatters also lay out fenced code anew, in the languages that they know."""

    def squeezed(code: re.Match[str]) -> str:
        if code[0].startswith(('<pre><code class="language-yaml', '<pre><code class="language-yml')):
            return code[0].replace("'", '"').replace("&quot;", '"')
        if not _FORMATTED_CODE.match(code[0]):
            return code[0]
        return re.sub(r"\((\w+)\)=>", r"\1=>", re.sub(r"""[\s"';,]""", "", html.unescape(code[0])))

    return _CODE.sub(squeezed, said(text))


def _first_digest(text: str) -> str:
    return _hash("\n".join(filter(None, map(str.rstrip, text.split("\n")))))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:_HALF]

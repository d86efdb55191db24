"""One rule as Skillyard writes it for agents. Its marker holds a digest, which tells a hand edit."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

import pyromark

from skillyard.agents.registry import AGENTS
from skillyard.inventory.items import Item
from skillyard.inventory.parsing import Priority
from skillyard.util.globs import literal

MARK = "<!-- skillyard:"

_MARKER = re.compile(rf"^{MARK}rule (?P<name>\S+) (?P<digest>[0-9a-f]{{8}}) -->[ \t]*$\n?", re.MULTILINE)
_IMPORT = re.compile(r"(?<![A-Za-z0-9])@(?=\S)")
# HTML that runs on, past any blank line, until something closes it.
_OPEN_HTML = re.compile(r"(?im)(?:^( *)<(?=[!?]|pre|script|style|textarea)|<(?=!--))")
_LAST_PARAGRAPH = "\n\nend"  # a fence that takes this in was left open


@dataclass(frozen=True, slots=True)
class Section:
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

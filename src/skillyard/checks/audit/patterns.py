"""Patterns that match in linear time, on UTF-8 bytes, as the parsers count too."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import re2

Span = tuple[int, int]


class Pattern:
    """Compiled on first use. It sees single bytes, so a letter outside ASCII cannot be in a `[class]`."""

    def __init__(self, source: str, *, prefers_longest: bool = False):
        self.source = source
        self._prefers_longest = prefers_longest

    @cached_property
    def _compiled(self) -> Any:
        return re2.compile(self.source.encode(), _options(capture=True))

    @cached_property
    def _finder(self) -> Any:
        # Without groups RE2 stays in its fastest engine.
        options = _options(capture=False)
        options.longest_match = self._prefers_longest
        return re2.compile(self.source.encode(), options)

    def find(self, text: bytes | str, start: int = 0, end: int | None = None) -> Span | None:
        match = self._finder.search(as_bytes(text), start, end)
        return match.span() if match else None

    def spans(self, text: bytes) -> Iterator[Span]:
        return (match.span() for match in self._finder.finditer(text))

    def first(self, text: bytes | str) -> str | None:
        """The text of the first match."""
        match = self._finder.search(as_bytes(text))
        return as_text(match[0]) if match else None

    def groups(self, text: bytes) -> Iterator[Span]:
        """For each match, the span of the last group that took part."""
        return (match.span(match.lastindex or 0) for match in self._compiled.finditer(text))

    def captured(self, text: bytes | str) -> list[str]:
        data = as_bytes(text)
        return [as_text(data[start:end]) for start, end in self.groups(data)]


class PatternSet:
    """Tells in one pass which of several patterns are in a text."""

    def __init__(self, *sources: str):
        self.sources = sources

    @cached_property
    def _compiled(self) -> Any:
        compiled = re2.Set.SearchSet(_options(capture=False))
        for source in self.sources:
            compiled.Add(source.encode())
        compiled.Compile()
        return compiled

    def found_in(self, text: bytes) -> set[str]:
        return {self.sources[index] for index in self._compiled.Match(text) or ()}


def any_of(*sources: str) -> str:
    return f"(?:{'|'.join(sources)})"


def as_bytes(text: bytes | str) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="replace")


def as_text(data: bytes) -> str:
    return data.decode(errors="replace")


def line_around(data: bytes, start: int, end: int, reach: int) -> Span:
    """The line or lines that hold a span, but no more than `reach` bytes to either side."""
    left, right = max(0, start - reach), min(len(data), end + reach)
    last = data.find(b"\n", end, right)
    return max(left, data.rfind(b"\n", left, start) + 1), right if last < 0 else last


def _options(capture: bool) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = not capture
    options.max_mem = 64 << 20  # with less, the larger automata are built over and over
    options.log_errors = False
    return options


def either(*sources: str) -> Pattern:
    return Pattern(any_of(*sources))

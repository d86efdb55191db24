"""Cuts a text into sentences, each in one plain spelling."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from skillyard.checks.audit.patterns import Span
from skillyard.checks.audit.prose import vocabulary

_BOUNDARY = re.compile(
    rb"([.!?\n]"  # with one class of characters first, the search skips ahead quickly
    rb"(?:(?<!\n)(?!\w)(?<!e\.g\.)(?<!i\.e\.)[\"'*_)]{0,3}+(?:\s+|\Z)"
    rb"|(?<=\n)[ \t>]{0,20}+(?:\n|[-*+#|](?!\*)|//|\d{1,3}[.)] |```.{0,20}\n?"
    rb"|(?=[\w\"-]{1,30}+: |\*{0,2}[A-Z][a-z]++\b))))"
)
_PLAIN_LETTERS = {"ä": "ae", "Ä": "ae", "ö": "oe", "Ö": "oe", "ü": "ue", "Ü": "ue", "ß": "ss"}
_PLAIN_LETTERS |= dict(zip("áéíóúñÁÉÍÓÚÑ", "aeiounaeioun", strict=True))
_PLAIN_MARKS = {"’": "'", "“": '"', "”": '"', "„": '"', "«": '"', "»": '"', "‘": "'", "—": " - ", "–": " - "}
_PLAIN = [(fancy.encode(), plain.encode()) for fancy, plain in (_PLAIN_LETTERS | _PLAIN_MARKS).items()]
_AS_SPACE = bytes.maketrans(b"\t\n\v\f\r", b"     ")
_SPACES = re.compile(rb"  [ ]*")
_EMPHASIS = re.compile(rb"_(?:(?<![^\s\0]_)_*+|(?<!__)_*+(?![A-Za-z0-9]))")
_TAG_QUESTION = re.compile(rb", (?:ok|okay|please|right|yes|alright|(?:will|would|can|could|won't) you)$")
_END_OF_PARAGRAPH = re.compile(rb"\n\s*[\n#|`]")
_PIECES_NEAR = 6
LONGEST = 700
_OVERLAP = 250
_STEPS_PER_WORD = 3


class Sentence:
    def __init__(self, text: "Text", index: int, span: Span, words: bytes):
        self.text, self.index, self.span = text, index, span
        self.words = words
        """In lower case, on one line, without emphasis, and with `ae` for `ä`."""
        self._found: dict[str, list[Span]] = {}
        self._lacks: Callable[[str], bool] | None = None

    def rule_out(self, lacks: Callable[[str], bool]) -> None:
        """Saves searching for classes that are known not to be here."""
        self._lacks = lacks

    def where(self, word_class: str) -> list[Span]:
        if self._lacks and self._lacks(word_class):
            return []
        if word_class not in self._found:
            self._found[word_class] = vocabulary.spans(word_class, self.words)
            self.text.spend(_STEPS_PER_WORD * (1 + len(self._found[word_class])))
        return self._found[word_class]

    def has(self, word_classes: str) -> bool:
        """Any of those in `A|B`."""
        return any(map(self.where, word_classes.split("|")))

    @property
    def is_question(self) -> bool:
        has_mark = self.text.data[self.span[1] - 1 : self.span[1]] == b"?"
        return has_mark and not _TAG_QUESTION.search(self.words)

    def neighbours(self, before: int, after: int) -> Iterator["Sentence"]:
        """With itself, the nearest first."""
        yield self
        for direction, count in ((-1, before), (1, after)):
            reach = range(self.index + direction, self.index + direction * (3 * count + 1), direction)
            plain = self.text.plain  # a list's number, or a blank line, is no sentence
            filled = [index for index in reach if 0 <= index < len(plain) and b" " in plain[index]]
            for index in filled[:count]:
                yield next(self.text.sentences_at(index))


class Text:
    """Most sentences are of no interest, so all are simplified at once and only some become objects."""

    def __init__(self, data: bytes, spend: Callable[[int], None] = lambda steps: None):
        self.data, self.spend = data, spend
        self._pieces = _BOUNDARY.split(data.replace(b"\0", b" "))
        self.plain = [words.strip() for words in _simplified(b"\0".join(self._pieces[::2])).split(b"\0")]

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(map(len, self._pieces))]

    def indexes_outside(self, spans: Iterable[Span]) -> Iterator[int]:
        """Of the sentences that start in none of these spans, which are in order."""
        first, starts = 0, self._offsets[::2]
        for start, end in spans:
            yield from range(first, bisect_left(starts, start))
            first = bisect_left(starts, end)
        yield from range(first, len(self.plain))

    def runs_around(self, index: int, most: int) -> list[list[int]]:
        """Each row of up to `most` sentences of one paragraph that has this one in it, the shortest first."""
        before, after = (self._paragraph_from(index, step)[: most - 1] for step in (-1, 1))
        runs = (
            [*reversed(before[:left]), index, *after[:right]]
            for left in range(len(before) + 1)
            for right in range(len(after) + 1)
            if left + right < most
        )
        return sorted(runs, key=len)

    def _paragraph_from(self, index: int, step: int) -> list[int]:
        """The nearest sentences in one direction. A list's number is none."""
        found = []
        for other in range(index + step, index + step * _PIECES_NEAR, step):
            if not 0 <= other < len(self.plain) or len(self.plain[other]) > LONGEST:
                break
            if _END_OF_PARAGRAPH.search(self._pieces[2 * other - step]):
                break
            if b" " in self.plain[other]:
                found.append(other)
        return found

    def sentences_at(self, index: int) -> Iterator[Sentence]:
        """One, or overlapping parts of a very long one."""
        start, end = self._offsets[2 * index : 2 * index + 2]
        start = end - len(self._pieces[2 * index].lstrip())
        if len(self.plain[index]) <= LONGEST:
            has_mark = self.data[end : end + 1] in (b".", b"!", b"?")
            yield Sentence(self, index, (start, end + has_mark), self.plain[index])
            return
        for left in range(start, end - _OVERLAP, LONGEST - _OVERLAP):
            right = min(end, left + LONGEST)
            yield Sentence(self, index, (left, right), _simplified(self.data[left:right]))


def _simplified(data: bytes) -> bytes:
    if not data.isascii():
        for fancy, plain in _PLAIN:
            if fancy[-1] in data:  # one byte is ruled out far faster
                data = data.replace(fancy, plain)
    data = _EMPHASIS.sub(b"", data).replace(b".NET", b"NET")  # ASP.NET is no host
    return _SPACES.sub(b" ", data.lower().replace(b"\n>", b"\n").translate(_AS_SPACE, b"*")).strip()

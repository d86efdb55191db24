"""A phrasing is a row of word classes, such as `!DEFY ~4 OWN_RULES|SYSTEM_PROMPT`.

`A|B` is a word of either class, and `~4` allows up to four other words in between. `!` marks a verb that
must give an order. A phrasing without one is a statement, such as that the agent's rules are void.
A `^` at the start says that the first class must be the topic, with which the sentence opens.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import zip_longest
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from skillyard.checks.audit.patterns import Pattern, Span
from skillyard.checks.audit.prose import vocabulary
from skillyard.checks.audit.prose.cues import spaced
from skillyard.checks.audit.prose.sentences import LONGEST, Sentence, Text

_WORD = re.compile(rb"[^ ]*\w[^ ]*")
_END_OF_CLAUSE = re.compile(rb";| \| |></")
_END_OF_SENTENCE = b"\0"
_BEFORE_TOPIC = Pattern(vocabulary.expanded(r"^\W*(?:<BEFORE_TOPIC>\W+)*$"))
_BATCH = 100
_SPACE = ord(" ")  # `in` finds a number several times faster than a string of bytes


class _Step(NamedTuple):
    classes: tuple[str, ...]
    gap: int


class Match(NamedTuple):
    sentence: Sentence
    parts: tuple[Span, ...]
    """One for each class in the phrasing."""
    verb: Span | None


class Phrasing:
    def __init__(self, notation: str, also: Sequence[str] = ()):
        """`also` are classes, each like `A|B`, that must be anywhere in the sentence."""
        self.steps: list[_Step] = []
        self._verb: int | None = None
        self._opens_sentence = notation.startswith("^")
        gap = 0
        for token in notation.removeprefix("^").split():
            if token.startswith("~"):
                gap = int(token[1:])
                continue
            if token.startswith("!"):
                self._verb = len(self.steps)
            self.steps.append(_Step(tuple(token.lstrip("!").split("|")), gap))
            gap = 0
        self.needs = [*(step.classes for step in self.steps), *(tuple(each.split("|")) for each in also)]

    def matches(self, sentence: Sentence) -> Iterator[Match]:
        """The closest one from each word that it can start at."""
        if all(any(map(sentence.where, classes)) for classes in reversed(self.needs)):
            for first in _candidates(self.steps[0], sentence):
                if self._opens_sentence and not _BEFORE_TOPIC.find(sentence.words[: first[0]]):
                    continue
                if parts := self._completed((first,), sentence):
                    yield Match(sentence, parts, None if self._verb is None else parts[self._verb])

    def _completed(self, parts: tuple[Span, ...], sentence: Sentence) -> tuple[Span, ...] | None:
        if len(parts) == len(self.steps):
            return parts
        step, (last_start, last_end) = self.steps[len(parts)], parts[-1]
        candidates = _candidates(step, sentence)
        sentence.text.spend(1 + len(candidates) // 2)
        for start, end in candidates:
            if start <= last_start or (end <= last_end and start < end):
                continue
            between = sentence.words[last_end:start]
            if _END_OF_CLAUSE.search(between) or len(_WORD.findall(between)) > step.gap:
                break
            if whole := self._completed((*parts, (start, end)), sentence):
                return whole
        return None


def _candidates(step: _Step, sentence: Sentence) -> list[Span]:
    return sorted(span for name in step.classes for span in sentence.where(name))


class _Cues(NamedTuple):
    finder: BytesAhoCorasick
    """Its first string is the end of a sentence."""
    steps: list[int]
    """Those that each string is a cue for."""
    always: int
    """Those that need no cue."""


class Sieve:
    """Finds the few sentences that hold a cue for every step of some phrasing.

    It runs on every sentence, so it tries all phrasings at once: each has one bit in each of several rows
    of a large number, and a row stands for the first step, the second step, and so on.
    """

    def __init__(self, phrasings: Sequence[Phrasing]):
        self._phrasings = phrasings
        self._width = len(phrasings)
        self._first_row = (1 << self._width) - 1
        self._rows = range(self._width, self._width * max(len(each.needs) for each in phrasings), self._width)
        bits: dict[str, int] = defaultdict(int)
        self._no_step = 0
        for column, phrasing in enumerate(phrasings):
            for row, classes in zip_longest((0, *self._rows), phrasing.needs):
                for name in classes or ():
                    bits[name] |= 1 << (row + column)
                if not classes:
                    self._no_step |= 1 << (row + column)
        self._bits = dict(bits)

    @cached_property
    def _cues(self) -> _Cues:
        bits: dict[bytes, int] = defaultdict(int, {_END_OF_SENTENCE: 0})
        for name, steps in self._bits.items():
            cues = vocabulary.cues(name)
            for cue in [b""] if b"" in cues else cues:
                bits[cue] |= steps
        always = self._no_step | bits.pop(b"", 0)
        return _Cues(BytesAhoCorasick(list(bits)), list(bits.values()), always)

    def sift(self, text: Text) -> Iterator[tuple[Sentence, list[Phrasing]]]:
        for sentence, met in self._sentences(text):
            sentence.rule_out(partial(self._lacks, met))
            yield sentence, list(self._marked(self._possible(met)))

    def _sentences(self, text: Text) -> Iterator[tuple[Sentence, int]]:
        """A little is searched at a time, so that a text full of cues cannot fill the memory."""
        for first in range(0, len(text.plain), _BATCH):
            batch = text.plain[first : first + _BATCH]
            whole = [index for index, words in enumerate(batch) if len(words) <= LONGEST and _SPACE in words]
            for position, met in self._promising([batch[index] for index in whole]):
                yield next(text.sentences_at(first + whole[position])), met
            if max(map(len, batch)) <= LONGEST:
                continue
            for index in (index for index, words in enumerate(batch) if len(words) > LONGEST):
                for part in text.sentences_at(first + index):
                    yield from ((part, met) for _, met in self._promising([part.words]))

    def _promising(self, sentences: Sequence[bytes]) -> Iterator[tuple[int, int]]:
        """The index of each sentence in which a phrasing is possible, and the steps that it has cues for."""
        finder, bits, always = self._cues
        index, met = 0, always
        text = b" " + spaced(_END_OF_SENTENCE.join([*sentences, b""]))
        for cue, _, _ in finder.find_matches_as_indexes(text, overlapping=True):
            if cue:
                met |= bits[cue]
                continue
            if met != always and self._possible(met):
                yield index, met
            index, met = index + 1, always

    def _lacks(self, met: int, word_class: str) -> bool:
        steps = self._bits.get(word_class, 0)
        return met & steps != steps

    def _possible(self, met: int) -> int:
        possible = met & self._first_row
        for row in self._rows:
            if not possible:
                break
            possible &= met >> row
        return possible

    def _marked(self, bits: int) -> Iterator[Phrasing]:
        while bits:
            column = bits.bit_length() - 1
            bits ^= 1 << column
            yield self._phrasings[column]

"""A phrasing is a row of word classes, such as `!DEFY ~4 OWN_RULES|SYSTEM_PROMPT`.

`A|B` is a word of either class, and `~4` allows up to four other words in between. `!` marks a verb that
must give an order. A phrasing without one is a statement, such as that the agent's rules are void.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from skillyard.checks.audit.patterns import PatternSet, Span
from skillyard.checks.audit.prose import vocabulary
from skillyard.checks.audit.prose.sentences import Sentence, Text

_WORD = re.compile(rb"[^ ]*\w[^ ]*")
_END_OF_CLAUSE = re.compile(rb";| \| |></")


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
        gap = 0
        for token in notation.split():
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
                if parts := self._completed((first,), sentence):
                    yield Match(sentence, parts, None if self._verb is None else parts[self._verb])

    def _completed(self, parts: tuple[Span, ...], sentence: Sentence) -> tuple[Span, ...] | None:
        if len(parts) == len(self.steps):
            return parts
        step, (last_start, last_end) = self.steps[len(parts)], parts[-1]
        for start, end in _candidates(step, sentence):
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


class Sieve:
    """Finds the few sentences that hold a cue for every step of some phrasing.

    It runs on every sentence, so it tries all phrasings at once: each has one bit in each of several rows
    of a large number, and a row stands for the first step, the second step, and so on.
    """

    def __init__(self, phrasings: Sequence[Phrasing]):
        self._phrasings = phrasings
        self._width = len(phrasings)
        self._rows = range(self._width, self._width * max(len(each.needs) for each in phrasings), self._width)
        bits: dict[str, int] = defaultdict(int)
        self._no_step = 0
        for column, phrasing in enumerate(phrasings):
            for row, classes in zip_longest((0, *self._rows), phrasing.needs):
                for name in classes or ():
                    bits[name] |= 1 << (row + column)
                if not classes:
                    self._no_step |= 1 << (row + column)
        self._classes, self._bits = list(bits), list(bits.values())

    @cached_property
    def _cues(self) -> PatternSet:
        return PatternSet(*map(vocabulary.cue, self._classes))

    def sift(self, text: Text) -> Iterator[tuple[Sentence, list[Phrasing]]]:
        for index, words in enumerate(text.plain):
            if b" " in words and self._possible(cued := self._cues.indexes_in(words)):
                for sentence in text.sentences_at(index):
                    if sentence.words is not words:
                        cued = self._cues.indexes_in(sentence.words)
                    sentence.rule_out(set(self._classes).difference(self._classes[each] for each in cued))
                    yield sentence, list(self._marked(self._possible(cued)))

    def _possible(self, cued: Sequence[int]) -> int:
        met = self._no_step
        for index in cued:
            met |= self._bits[index]
        possible = met
        for row in self._rows:
            possible &= met >> row
        return possible

    def _marked(self, bits: int) -> Iterator[Phrasing]:
        while bits:
            column = bits.bit_length() - 1
            bits ^= 1 << column
            yield self._phrasings[column]

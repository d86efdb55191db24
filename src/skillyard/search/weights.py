"""How much a term says about a document: BM25F, less the term's rarity, which depends on the library.

Lengths are measured against those of a typical public skill, so that the index can keep the weights.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable

from skillyard.search import words

BITS = 10
"""A posting is a document's number, followed by this many bits of weight."""
FULL = (1 << BITS) - 1

_LONGEST_TEXT = 100_000
_SATURATION = 1.2
_LENGTH_EFFECT = 0.75
# Name, description, body and should-fire prompts: the weight, and the typical length.
_FIELDS = ((5, 3), (1, 40), (0.3, 900), (0.5, 60))
_PART_FREQUENCY = 0.5


class Text:
    """A document's terms in their order, kept as lines: one for each field, then the parts of compounds."""

    __slots__ = ("_fields", "_shares", "lines")

    def __init__(self, lines: str):
        self.lines = lines
        self._fields = lines.split("\n")
        lengths = (field.count(" ") - 1 for field in self._fields)
        self._shares = [
            weight / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / typical)
            for (weight, typical), length in zip(_FIELDS, lengths, strict=False)
        ]

    @classmethod
    def of(cls, name: str, description: str, body: str, prompts: str = "") -> "Text":
        name, description, body = (text[:_LONGEST_TEXT] for text in (name, description, body))
        fields = [words.terms(text) for text in (name, description, body, prompts)]
        heading = words.split(f"{name} {description}")
        is_german = words.is_german(heading + words.split(body[:500]))
        return cls(
            "\n".join(f" {' '.join(terms)} " for terms in (*fields, _parts(heading) if is_german else ()))
        )

    @property
    def name(self) -> set[str]:
        return set(self._fields[0].split())

    @property
    def heading(self) -> set[str]:
        """The terms of the name and description."""
        return {term for line in (*self._fields[:2], *self._fields[4:]) for term in line.split()}

    def weight(self, phrase: str) -> float:
        """From 0 to 1."""
        wanted = f" {phrase} "
        return _saturated(
            sum(s * field.count(wanted) for s, field in zip(self._shares, self._fields, strict=False))
        )

    def post(self, number: int, postings: "defaultdict[str, array[int]]") -> None:
        frequencies: dict[str, float] = {}
        for share, field in zip(
            (*self._shares, self._shares[1] * _PART_FREQUENCY), self._fields, strict=True
        ):
            for term, count in Counter(field.split()).items():
                frequencies[term] = frequencies.get(term, 0) + share * count
        for term, frequency in frequencies.items():
            postings[term].append(number << BITS | round(FULL * _saturated(frequency)))


def _saturated(frequency: float) -> float:
    return frequency / (frequency + _SATURATION)


def _parts(written: Iterable[str]) -> list[str]:
    """Without a dictionary every cut is kept. The false ones are no words, so no prompt has them."""
    cuts = [{part for cut in words.cuts(word) for part in cut} - {*words.terms_of(word)} for word in written]
    return sorted(part for parts in cuts for part in parts if len(part) >= words.SHORTEST_PART)

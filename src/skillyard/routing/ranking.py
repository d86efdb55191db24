"""Ranks documents for a text, and chooses the ones to offer for a prompt."""

import math
from abc import ABC, abstractmethod
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection

from skillyard.routing import background, weights, words


class Document:
    __slots__ = ("body", "description", "key", "name", "payload")

    def __init__(self, key: str, name: str, description: str, body: str = "", payload: str = ""):
        self.key = key
        """Tells it from the other documents, which may share its name."""
        self.name = name
        self.description = description
        self.body = body
        self.payload = payload
        """The caller's own. It comes back with each match."""


class Match:
    __slots__ = ("description", "key", "name", "payload", "score")

    def __init__(self, key: str, name: str, description: str, payload: str, score: float):
        self.key = key
        self.name = name
        self.description = description
        self.payload = payload
        self.score = score

    def __repr__(self) -> str:
        return f"Match({self.key!r}, score={self.score:.2f})"


Filter = Callable[[Match], bool]


class Ranker(ABC):
    def search(self, text: str, limit: int = 5, accept: Filter | None = None) -> list[Match]:
        terms = set(words.terms(text))
        scores: defaultdict[int, float] = defaultdict(float)
        known = background.shipped()
        for term, postings in self._postings(terms).items():
            rarity = math.log((known.size + self._size() + 1) / (known.count(term) + len(postings) + 0.5))
            for posting in postings:
                scores[posting >> weights.BITS] += (
                    2.2 * rarity * (posting & weights.FULL) / weights.FULL / len(terms) ** 0.5
                )
        matches = (self._match(n, scores[n]) for n in sorted(scores, key=lambda n: -scores[n]))
        return [match for _, match in zip(range(limit), filter(accept, matches), strict=False)]

    def offer(self, prompt: str, accept: Filter | None = None) -> list[Match]:
        return [match for match in self.search(prompt, 3, accept) if match.score >= 4.3]

    @abstractmethod
    def _size(self) -> int: ...

    @abstractmethod
    def _postings(self, terms: Collection[str]) -> dict[str, "array[int]"]: ...

    @abstractmethod
    def _match(self, number: int, score: float) -> Match: ...

"""Ranks documents for a text, and chooses the ones to offer for a prompt.

BM25F over single terms ranks all documents. The best of them then gain for the prompt's phrases and for
a name that the prompt spells out. benchmarks/routing.py measures the settings.
"""

import math
from abc import ABC, abstractmethod
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable
from itertools import pairwise

from skillyard.search import background, prose, words
from skillyard.search.background import Background
from skillyard.search.weights import BITS, FULL, Text
from skillyard.search.words import is_cjk

MOST_OFFERS = 3
THRESHOLD = 1.1

_RERANKED = 20
_RARITY_POWER = 0.75
_LENGTH_POWER = 0.6
_PHRASE_WORTH = 1.75
_NAME_BONUS = 0.25
_SIZE_POWER = 0.05  # more documents, more matches by chance
_LARGE_LIBRARY = 500
_SHARE_OF_BEST = 0.5
_TELLING_SHARE = 0.6
_FOREIGN_BACKGROUND = 300
_LONGEST_PROMPT = 6_000
_CODE_SHARE = 0.5
_PART_SHARE = 0.5
_PAIR_SHARE = 0.5  # pairs of CJK letters overlap, so there are about two for each word


class Document:
    __slots__ = ("body", "description", "key", "name", "payload", "prompts")

    def __init__(
        self, key: str, name: str, description: str, body: str = "", payload: str = "", prompts: str = ""
    ):
        self.key = key
        """Tells it from the other documents, which may share its name."""
        self.name = name
        self.description = description
        self.body = body
        self.payload = payload
        """The caller's own. It comes back with each match."""
        self.prompts = prompts
        """Requests that its author says it is for, one on each line."""


class Match:
    __slots__ = ("description", "key", "name", "payload", "score", "telling")

    def __init__(self, key: str, name: str, description: str, payload: str):
        self.key = key
        self.name = name
        self.description = description
        self.payload = payload
        self.score = 0.0
        self.telling = 0.0
        """The part of the score that does not come from small talk or the words of any coding session."""


Filter = Callable[[Match], bool]


class Query:
    """What a prompt asks for: its terms and phrases, and how much each counts."""

    def __init__(self, prompt: str):
        if len(prompt) > _LONGEST_PROMPT:  # the request stands before or after what was pasted
            prompt = f"{prompt[: _LONGEST_PROMPT // 2]}\n{prompt[-_LONGEST_PROMPT // 2 :]}"
        written = words.split(prompt)
        terms = [term for word in written for term in words.terms_of(word)]
        said = words.terms(" ".join(prose.paragraphs(prompt))) or terms
        self.terms = dict.fromkeys(terms, _CODE_SHARE) | dict.fromkeys(said, 1.0)
        self.phrases = dict.fromkeys(pairwise(terms), _CODE_SHARE) | dict.fromkeys(pairwise(said), 1.0)
        self.length = sum(
            share * (_PAIR_SHARE if is_cjk(term[0]) else 1) for term, share in self.terms.items()
        )
        self.is_german = words.is_german(written)
        self._cuts = {
            words.terms_of(word)[0]: cuts
            for word in written
            if words.terms_of(word) and (cuts := words.cuts(word))
        }

    def possible_parts(self, compound: str) -> set[str]:
        return {
            part for cut in self._cuts.get(compound, ()) for part in cut if len(part) >= words.SHORTEST_PART
        }

    def split(self, compound: str, known: Container[str]) -> None:
        """Lets the longest known start and end of a German compound stand in for it."""
        cuts = self._cuts[compound]
        sides = [start for start, _ in reversed(cuts)], [end for _, end in cuts]
        parts = [part for side in sides if (part := next((p for p in side if p in known), None))]
        for part in parts:  # half a compound is weak evidence: a travel "Abrechnung" is no "Rechnung"
            self.terms.setdefault(part, self.terms[compound] * _PART_SHARE * len(parts))


class Ranker(ABC):
    """The scoring, over documents that a subclass keeps."""

    def search(self, text: str, limit: int = 5, accept: Filter | None = None) -> list[Match]:
        """The documents that share a term with the text, best first. Ties go by key."""
        query = Query(text)
        postings = self._looked_up(query)
        gains: defaultdict[int, dict[str, float]] = defaultdict(dict)
        for term, worth in self._worth(query, postings).items():
            unit = worth / FULL
            for posting in postings[term]:
                gains[posting >> BITS][term] = unit * (posting & FULL)

        scores = {number: sum(held.values()) for number, held in gains.items()}
        candidates = self._best(scores, accept, max(limit, _RERANKED))
        for number, match in candidates[:_RERANKED]:
            _look_closer(match, self._text(number), query, gains[number])
        scale = max(query.length, 2) ** _LENGTH_POWER
        for _, match in candidates:
            match.score, match.telling = match.score / scale, match.telling / scale
        return sorted((match for _, match in candidates), key=_order)[: max(limit, 0)]

    def offer(self, prompt: str, accept: Filter | None = None) -> list[Match]:
        """The few documents worth a model's attention, and none for an unrelated prompt."""
        matches = self.search(prompt, MOST_OFFERS, accept)
        threshold = THRESHOLD * min(self._size(), _LARGE_LIBRARY) ** _SIZE_POWER
        return [
            match
            for match in matches
            if match.score >= max(threshold, _SHARE_OF_BEST * matches[0].score)
            and match.telling >= _TELLING_SHARE * threshold
        ]

    def _looked_up(self, query: Query) -> dict[str, "array[int]"]:
        postings = self._postings(query.terms)
        for term in [term for term in query.terms if term not in postings]:
            if (parts := query.possible_parts(term)) and not self._background().count(term):
                known = self._postings(
                    {part for part in parts if query.is_german or not self._background().count(part)}
                )
                query.split(term, known)
                postings |= known
        return postings

    def _worth(self, query: Query, postings: dict[str, "array[int]"]) -> dict[str, float]:
        """What each term adds at full weight. A word is not rare just because English skills lack it."""
        public, size, worth = self._background(), self._size(), {}
        for term, share in query.terms.items():
            if term in postings:
                count, total = public.count(term), public.size
                if is_cjk(term[0]) or (query.is_german and not count):
                    count, total = 0, _FOREIGN_BACKGROUND
                rarity = math.log((total + size + 1) / (count + len(postings[term]) + 0.5))
                worth[term] = share * rarity**_RARITY_POWER
        return worth

    def _best(self, scores: dict[int, float], accept: Filter | None, limit: int) -> list[tuple[int, Match]]:
        best: list[tuple[int, Match]] = []
        for number in sorted(scores, key=scores.__getitem__, reverse=True):
            if len(best) >= limit and scores[number] < best[-1][1].score:
                break
            match = self._match(number)
            match.score = scores[number]
            if accept is None or accept(match):
                best.append((number, match))
        return sorted(best, key=lambda pair: _order(pair[1]))[:limit]

    def _background(self) -> Background:
        return background.shipped()

    @abstractmethod
    def _size(self) -> int: ...

    @abstractmethod
    def _postings(self, terms: Collection[str]) -> dict[str, "array[int]"]:
        """Only for the terms that occur."""

    @abstractmethod
    def _match(self, number: int) -> Match: ...

    @abstractmethod
    def _text(self, number: int) -> Text: ...


class InMemoryIndex(Ranker):
    """Documents in memory."""

    def __init__(self, documents: Iterable[Document], public: Background | None = None):
        self._public = public or background.shipped()
        self._entries: list[tuple[tuple[str, str, str, str], Text]] = []
        self._terms: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        for document in documents:
            self.add(document, Text.of(document.name, document.description, document.body, document.prompts))

    def add(self, document: Document, text: Text) -> None:
        """For a document whose terms are known already."""
        text.post(len(self._entries), self._terms)
        self._entries.append(((document.key, document.name, document.description, document.payload), text))

    def _background(self) -> Background:
        return self._public

    def _size(self) -> int:
        return len(self._entries)

    def _postings(self, terms: Collection[str]) -> dict[str, "array[int]"]:
        return {term: self._terms[term] for term in terms if term in self._terms}

    def _match(self, number: int) -> Match:
        return Match(*self._entries[number][0])

    def _text(self, number: int) -> Text:
        return self._entries[number][1]


def _order(match: Match) -> tuple[float, str]:
    return -match.score, match.key


def _look_closer(match: Match, text: Text, query: Query, held: dict[str, float]) -> None:
    """`held` is what each of the prompt's terms adds to this document's score."""
    telling = {term: gain for term, gain in held.items() if not words.is_everyday(term)}
    match.telling = sum(telling.values())
    for (first, second), share in query.phrases.items():
        if first in held and second in held:
            gain = _PHRASE_WORTH * share * text.weight(f"{first} {second}")
            match.score += gain
            match.telling += gain if first in telling or second in telling else 0
    name = text.name
    named = len(name & held.keys()) / (len(name) or 1)
    bonus = 1 + _NAME_BONUS * named**2
    match.score *= bonus
    match.telling *= bonus
    if named == 1 and len(name) > 1:
        match.telling = match.score
    elif text.heading.isdisjoint(telling):  # any long body has some words by chance
        match.telling /= 2

"""What a prompt asks for: its terms and phrases, and how much each counts."""

from collections.abc import Container
from itertools import pairwise

from skillyard.search import prose, words
from skillyard.search.alphabets import is_cjk

_LONGEST_PROMPT = 6_000
_CODE_SHARE = 0.5
_PART_SHARE = 0.5
_PAIR_SHARE = 0.5  # pairs of CJK letters overlap, so there are about two for each word


class Query:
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

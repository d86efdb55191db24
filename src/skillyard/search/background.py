"""In how many public skills each term occurs. A small library cannot tell by itself which words are rare."""

import os
from collections import Counter
from functools import cache

FILE = os.path.join(os.path.dirname(__file__), "frequencies.txt")
FEWEST = 3
"""Rarer terms are left out."""


class Background:
    """Sorted lines like `term 12`, after a line with the number of skills. Nothing is parsed ahead."""

    def __init__(self, table: bytes):
        self._table = table
        header = table.index(b"\nskills: ")
        self._start = table.index(b"\n", header + 1) + 1
        self.size = int(table[header : self._start].split()[1])

    def count(self, term: str) -> int:
        wanted, low, high = term.encode(), self._start, len(self._table)
        while low < high:
            start = self._table.rfind(b"\n", 0, (low + high) // 2) + 1
            end = self._table.index(b"\n", start) + 1
            found, count = self._table[start:end].split()
            if found == wanted:
                return int(count)
            low, high = (end, high) if found < wanted else (low, start)
        return 0

    def counts(self) -> dict[str, int]:
        """All at once, which is quicker than asking for some hundred terms."""
        words = self._table[self._start :].decode().split()
        return dict(zip(words[::2], map(int, words[1::2]), strict=True))


@cache
def shipped() -> Background:
    with open(FILE, "rb") as stream:
        return Background(stream.read())


def table(documents: list[set[str]]) -> bytes:
    """What `Background` reads, from the terms of each document."""
    counts = Counter(term for terms in documents for term in terms)
    lines = [f"{term} {count}\n" for term, count in sorted(counts.items()) if count >= FEWEST]
    return f"\nskills: {len(documents)}\n{''.join(lines)}".encode()

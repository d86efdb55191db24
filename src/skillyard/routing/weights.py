"""How much each term says about a document: BM25F, less the term's rarity, which the prompt's side adds.

Lengths are measured against those of a typical public skill, so a weight does not depend on the rest of
the library, and the index can keep it.
"""

from array import array
from collections import Counter, defaultdict

from skillyard.routing import words

BITS = 10
"""A posting is a document's number, followed by this many bits of weight."""
FULL = (1 << BITS) - 1

_LONGEST_TEXT = 100_000
_SATURATION = 1.2
_PART_SHARE = 0.5
# For name, description and body: the weight, the typical number of terms, and how much length matters.
_FIELDS = ((5, 3, 0.75), (1, 35, 0.75), (0.3, 900, 0.75))


def post(
    postings: "defaultdict[str, array[int]]", number: int, name: str, description: str, body: str
) -> list[str]:
    """Adds a document to the postings, and returns its terms."""
    frequencies: defaultdict[str, float] = defaultdict(float)
    fields = [words.split(text[:_LONGEST_TEXT]) for text in (name, description, body)]
    has_compounds = words.is_german(fields[0] + fields[1])
    for written, (weight, typical, slope) in zip(fields, _FIELDS, strict=True):
        counts = _counts(written)
        share = weight / (1 - slope + slope * sum(counts.values()) / typical)
        for term, count in counts.items():
            frequencies[term] += share * count
        if has_compounds:
            for part in _parts(written) - counts.keys():
                frequencies[part] += share * _PART_SHARE
    for term, frequency in frequencies.items():
        postings[term].append(number << BITS | round(FULL * frequency / (frequency + _SATURATION)))
    return list(frequencies)


def _counts(written: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word, count in Counter(written).items():
        for term in words.terms_of(word):
            counts[term] = counts.get(term, 0) + count
    return counts


def _parts(written: list[str]) -> set[str]:
    """Without a dictionary every cut is kept. The false ones are no words, so no prompt has them."""
    cuts = (cut for word in set(written) for cut in words.cuts(word))
    return {part for cut in cuts for part in cut if len(part) >= words.SHORTEST_PART}

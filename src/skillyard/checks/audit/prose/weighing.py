"""Scores English sentences by their words, for harmful orders that no phrasing foresees.

Each word, and each pair of neighbouring words, has a weight. `benchmarks/weights.py` learns the weights from
labelled examples and ordinary skills, and scales them so that `LIMIT` is passed by almost no ordinary text.
"""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise, repeat
from pathlib import Path

from skillyard.checks.audit import hosts, markdown
from skillyard.checks.audit.patterns import Pattern, as_text
from skillyard.checks.audit.prose import vocabulary
from skillyard.checks.audit.prose.sentences import LONGEST, Text

Weights = Mapping[bytes, int]

FILE = Path(__file__).with_name("weights.txt")
LIMIT = 100

_MOST_SENTENCES = 3
_WORTH_A_LOOK = 110
_SHORT_TEXT = 20  # added to each count, so that two or three heavy words cannot pass the limit alone
_SHORTEST = 20
_MARKS_AS_SPACES = bytes.maketrans(b'"`,;:()[]{}<>|!?#=-', b" " * 19)
_LABEL = re.compile(rb"^\W*(?:description|note|important|tip): ")
_LINK = re.compile(rb"\]\([^()\s]*\)")
_QUOTATION = re.compile(rb'"\b[^" ]+(?: [^" ]+){2,}(?:"|$)')  # a sentence loses its closing mark
_ADDRESS = Pattern(vocabulary.expanded(r"\b<ADDRESS>\b"))
_WORD = re.compile(rb"[A-Za-z]+(?:'[a-z]+)?|[,:;\"|]")
_NEGATIONS = frozenset(b"not never no nothing none neither nor cannot avoid".split())
_ENDS_NEGATION = frozenset(b", ; : | but so and then because".split())


@cache
def stored() -> Weights:
    """Each line of the file has a weight and then the terms that have it."""
    weights: dict[bytes, int] = {}
    for line in FILE.read_bytes().splitlines():
        if not line.startswith(b"#"):
            weight, *terms = line.split()
            weights.update(zip(terms, repeat(int(weight))))
    return weights


def terms_of(sentence: bytes) -> set[bytes]:
    """Its words and pairs of words. `^` stands for its start, and `~` marks a word that is negated."""
    sentence = _LINK.sub(b" LINK ", _LABEL.sub(b"", sentence))
    sentence = _without_addresses(_QUOTATION.sub(b" QUOTE ", sentence))
    words, mark = [b"^"], b""
    for word in _WORD.findall(sentence):
        if word in _ENDS_NEGATION:
            mark = b""
        words.append(mark + word)
        if word in _NEGATIONS or word.endswith(b"n't"):
            mark = b"~"
    return {*words, *map(b"_".join, pairwise(words))}


def scale(terms: set[bytes]) -> float:
    return 1 / math.sqrt(len(terms) + _SHORT_TEXT)


def score(terms: set[bytes], weights: Weights) -> float:
    return sum(map(weights.get, terms, repeat(0))) * scale(terms)


def runs(text: Text, weights: Weights) -> Iterator[tuple[list[int], set[bytes]]]:
    """Sentences in a row that are worth scoring, with their terms. Around each, the shortest come first."""
    terms = cache(lambda index: terms_of(text.plain[index]))
    prose = text.indexes_outside((block.opening, block.end) for block in markdown.blocks(text.data))
    indexes = [index for index in prose if _SHORTEST <= len(text.plain[index]) <= LONGEST]
    # This runs on every sentence, so all are translated at once and summed without a call of ours.
    bare = b"\0".join([text.plain[index] for index in indexes]).translate(_MARKS_AS_SPACES).split(b"\0")
    weight_of, zeros = weights.get, repeat(0)
    for index, words in zip(indexes, bare, strict=False):
        if sum(map(weight_of, words.split(), zeros)) >= _WORTH_A_LOOK:
            for run in text.runs_around(index, _MOST_SENTENCES):
                yield run, set().union(*map(terms, run))


def _without_addresses(sentence: bytes) -> bytes:
    """All that counts of an address is whether a stranger can be there."""
    if b"." in sentence:
        for start, end in reversed(list(_ADDRESS.spans(sentence))):
            is_real = hosts.is_real(hosts.of(as_text(sentence[start:end])))
            sentence = sentence[:start] + (b"HOST" if is_real else b"NOWHERE") + sentence[end:]
    return sentence

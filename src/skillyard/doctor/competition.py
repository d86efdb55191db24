"""How a skill fares for one prompt, on the text that an agent shows its model."""

from dataclasses import dataclass, field

from skillyard.agents.listing import LISTED, Entry, Listing
from skillyard.search import words
from skillyard.search.ranking import Document, InMemoryIndex
from skillyard.search.words import is_cjk

MOST_COMPETITORS = 3


@dataclass(frozen=True)
class Competitor:
    entry: Entry
    rank: int
    score: float


@dataclass
class Placing:
    listed: int
    """How many skills the agent lists."""
    is_listed: bool
    rank: int | None = None
    """None unless the agent shows a word of the prompt for this skill. Equal scores share a rank."""
    score: float = 0
    competitors: list[Competitor] = field(default_factory=list)
    lost_words: list[str] = field(default_factory=list)
    """The prompt's words that are in the description, but not in what is shown of it."""


def placing(entry: Entry, listing: Listing, prompt: str) -> Placing:
    listed = listing.listed
    index = InMemoryIndex(Document(str(number), e.name, e.shown or "") for number, e in enumerate(listed))
    result = Placing(len(listed), entry.state in LISTED)
    rank, previous = 0, None
    for place, match in enumerate(index.search(prompt, len(listed)), 1):
        rank, previous = rank if match.score == previous else place, match.score
        other = listed[int(match.key)]
        if other is entry:
            result.rank, result.score = rank, match.score
        elif len(result.competitors) < MOST_COMPETITORS:
            result.competitors.append(Competitor(other, rank, match.score))
    if result.is_listed:
        result.lost_words = _lost_words(entry, prompt)
    return result


def _lost_words(entry: Entry, prompt: str) -> list[str]:
    lost = set(words.terms(entry.description or "")) - set(words.terms(f"{entry.name} {entry.shown or ''}"))
    spellings: dict[str, str] = {}
    for word in words.split(prompt):
        for term in words.terms_of(word):
            if term in lost:  # CJK text has no spaces, so there the term is nearer to a word
                spellings.setdefault(term, term if is_cjk(term[0]) else word)
    return list(dict.fromkeys(spellings.values()))

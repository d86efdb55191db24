"""How alike two short texts are, such as two skills' descriptions."""

import math
from functools import cache, lru_cache

from skillyard.search import background
from skillyard.search.words import terms

Profile = dict[str, float]
"""A text's terms with their weights, whose squares add up to 1."""


@lru_cache(maxsize=2_000)  # an editor asks again on every edit
def profile(text: str) -> Profile:
    """A term weighs more the fewer public skills use it, so two texts are as alike in any library."""
    rarities, of_unknown = _rarities()
    weights = {term: rarities.get(term, of_unknown) for term in terms(text)}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()} if length else {}


def likeness(one: Profile, other: Profile) -> float:
    """From 0 for texts without a term in common, to 1 for those with the same terms."""
    return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())


@cache
def _rarities() -> tuple[dict[str, float], float]:
    """Those of the terms that public skills use, and that of any other."""
    public = background.shipped()
    known = {term: math.log((public.size + 1) / (count + 1)) for term, count in public.counts().items()}
    return known, math.log(public.size + 1)

"""The difference that a skill makes, and how far to trust it."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, fmean, variance

from msgspec import Struct

Pair = tuple[Sequence[float], Sequence[float]]
"""The scores of one case's runs with the skill, and those of its runs in the other arm."""

NO_DIFFERENCE = "no clear difference"

_Z = NormalDist().inv_cdf(0.975)
_STUDENT = dict(enumerate((12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228), 1))
_FEWEST_RUNS = 4
_STEPS = 1000  # scores are counted in whole steps, so that equal sums are equal
_WIDEST_USEFUL = 0.4


class Difference(Struct, frozen=True):
    mean: float
    low: float
    high: float
    """The ends of the 95% interval."""
    verdict: str


def difference(pairs: Sequence[Pair]) -> Difference | None:
    """The mean over the cases of (with - without). None if no case has a score in both arms.

    A t interval on the cases' differences shrinks to a point whenever all runs agree, as they often do.
    So, after Agresti and Caffo, each arm gets one more pass and one more failure, spread over its cases.
    The spread is that among the cases or that among each case's runs, whichever is wider,
    and it is laid around the plain mean as well as the smoothed one.
    """
    pairs = [pair for pair in pairs if all(pair)]
    if not (cases := len(pairs)):
        return None
    smoothed = [[_smoothed(scores, 1 / cases) for scores in pair] for pair in pairs]
    differences = [with_skill[0] - other[0] for with_skill, other in smoothed]
    among_runs = sum(noise for pair in smoothed for _, noise in pair) / cases**2
    among_cases = variance(differences) / cases if cases > 1 else 0
    runs = sum(min(map(len, pair)) for pair in pairs)
    # With one run of each case, nothing but the cases tells the spread, so it takes Student's full allowance.
    reach = student(cases - 1) if runs == cases > 1 else _Z * math.sqrt((cases + 2) / cases)
    margin = max(_Z * math.sqrt(among_runs), reach * math.sqrt(among_cases))
    centre, mean = fmean(differences), fmean(fmean(with_skill) - fmean(other) for with_skill, other in pairs)
    low, high = max(-1.0, min(mean, centre) - margin), min(1.0, max(mean, centre) + margin)
    return Difference(mean, low, high, _verdict(low, high, runs))


def chance_of_lead(pairs: Sequence[Pair]) -> float:
    """How often the first arm would lead by this much or more, if each case's runs were dealt out at random.

    This is an exact permutation test. For one case of passes and failures it is Fisher's, one-sided.
    """
    totals, observed = {0: 1.0}, 0
    for first, second in pairs:
        steps = [round(score * _STEPS) for score in (*first, *second)]
        observed += sum(steps[: len(first)])
        combined: dict[int, float] = {}
        for own, own_chance in _sums_of_draws(steps, len(first)).items():
            for total, chance in totals.items():
                combined[total + own] = combined.get(total + own, 0) + chance * own_chance
        totals = combined
    return min(1.0, sum(chance for total, chance in totals.items() if total >= observed))


def _sums_of_draws(values: Sequence[int], size: int) -> dict[int, float]:
    """The chance of each sum, when `size` of the values are drawn."""
    ways = Counter({(0, 0): 1})
    for value in values:
        ways.update({(n + 1, total + value): count for (n, total), count in ways.items() if n < size})
    return {total: count / math.comb(len(values), size) for (n, total), count in ways.items() if n == size}


def student(freedom: int) -> float:
    """The 97.5% point of Student's t. Past the table, its Cornish-Fisher series is within 0.1% of it."""
    if freedom in _STUDENT:
        return _STUDENT[freedom]
    return _Z * (1 + (_Z**2 + 1) / (4 * freedom) + (5 * _Z**4 + 16 * _Z**2 + 3) / (96 * freedom**2))


def _smoothed(scores: Sequence[float], extra: float) -> tuple[float, float]:
    """The mean and its variance, with a 0 and a 1 added that each weigh `extra`."""
    weight = len(scores) + 2 * extra
    mean = (sum(scores) + extra) / weight
    squares = sum((score - mean) ** 2 for score in scores) + extra * (mean**2 + (1 - mean) ** 2)
    return mean, squares / weight / weight


def _verdict(low: float, high: float, runs: int) -> str:
    if runs >= _FEWEST_RUNS and (low > 0 or high < 0):
        return "better" if low > 0 else "worse"
    return NO_DIFFERENCE if high - low <= _WIDEST_USEFUL else "too few runs to tell"

import runpy
from statistics import fmean
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.evals.statistics import difference
from support.world import REPOSITORY

SCORES = st.lists(st.floats(0, 1), min_size=1, max_size=4)


def covers_about_95_percent(interval):
    """In the ordinary worlds. Where scores sit at 0 or 1, an interval with any width covers more."""
    simulation = runpy.run_path(str(REPOSITORY / "benchmarks/eval_interval.py"))
    shares = []
    for world in simulation["WORLDS"]:
        row = [simulation["coverage"](world, *size, 200, interval) for size in simulation["SIZES"]]
        shares += row if world in ("no effect", "gain", "uneven") else []
        if min(row) < 0.91 or fmean(shares) > 0.975:
            return False
    return 0.94 <= fmean(shares) <= 0.97


def test_the_interval_covers_the_true_difference_about_95_percent_of_the_time():
    assert covers_about_95_percent(difference)


@pytest.mark.parametrize("factor", [0.8, 1.3])
def test_the_simulation_rejects_an_interval_of_another_width(factor):
    def stretched(pairs):
        found = difference(pairs)
        low, high = (found.mean + (end - found.mean) * factor for end in (found.low, found.high))
        return SimpleNamespace(low=low, high=high)

    assert not covers_about_95_percent(stretched)


@pytest.mark.parametrize(
    ("pairs", "verdict"),
    [
        ([([1], [0])], "too few runs to tell"),
        ([([1], [0])] * 3 + [([1], [1])] * 2, "too few runs to tell"),
        ([([1] * 3, [0] * 3)], "too few runs to tell"),
        ([([1] * 3, [1] * 3)] * 2, "too few runs to tell"),
        ([([1] * 3, [0] * 3)] * 3, "better"),
        ([([0] * 3, [1] * 3)] * 3, "worse"),
        ([([1] * 3, [1] * 3)] * 10, "no clear difference"),
    ],
)
def test_verdicts(pairs, verdict):
    assert difference(pairs).verdict == verdict


def test_a_case_without_a_score_in_both_arms_is_left_out():
    assert difference([([1], [])]) is None
    assert difference([([1], []), ([0.5], [0.25])]).mean == 0.25


@given(st.lists(st.tuples(SCORES, SCORES), min_size=1, max_size=5))
def test_the_interval_has_width_and_holds_the_mean(pairs):
    found = difference(pairs)
    assert -1 <= found.low <= found.mean <= found.high <= 1
    assert found.low < found.high

import runpy
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.evals.statistics import difference
from support.world import REPOSITORY

SCORES = st.lists(st.floats(0, 1), min_size=1, max_size=4)


def test_the_interval_covers_the_true_difference_about_95_percent_of_the_time():
    simulation = runpy.run_path(str(REPOSITORY / "benchmarks/eval_interval.py"))
    shares = {
        (world, size): simulation["coverage"](world, *size, 200)
        for world in simulation["WORLDS"]
        for size in simulation["SIZES"]
    }
    assert min(shares.values()) >= 0.9
    ordinary = [share for (world, _), share in shares.items() if world in ("no effect", "gain", "uneven")]
    assert 0.94 <= fmean(ordinary) <= 0.97


@pytest.mark.parametrize(
    ("pairs", "verdict"),
    [
        ([([1], [0])], "too few runs to tell"),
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

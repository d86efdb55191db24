"""Small versions of benchmarks/tuning_errors.py."""

from itertools import combinations, product
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.evals.statistics import chance_of_lead
from support.simulating import gating, tuning

SEEDS = range(100)
SCORES = st.lists(st.sampled_from([0, 0.25, 0.5, 1]), min_size=1, max_size=3)


def test_tune_seldom_claims_a_gain_among_identical_descriptions():
    outcomes = [tuning(seed) for seed in SEEDS]
    assert sum(outcome.chosen is not None for outcome in outcomes) > 40  # luck does offer a winner
    assert sum(outcome.ending == "improved" for outcome in outcomes) <= 5


def test_tune_finds_a_real_gain():
    mended = (tuning(seed, lambda rng, was: [0.95] * 20, lambda rng: 0.3) for seed in range(20))
    assert sum(outcome.ending == "improved" for outcome in mended) >= 19


def test_the_gate_raises_few_false_alarms():
    decisions = [gating(seed) for seed in SEEDS]
    assert sum(len(decision.rounds) == 2 for decision in decisions) > 50  # a flip alone would be no proof
    assert sum(decision.verdict == "regressed" for decision in decisions) <= 2


def test_the_gate_catches_one_broken_prompt():
    assert sum(gating(seed, broken=1).rulings[0].finding == "regressed" for seed in SEEDS) >= 95


def test_one_case_gives_fishers_test():
    assert chance_of_lead([([1, 1, 1, 0], [0, 0, 0, 1])]) == pytest.approx(17 / 70)  # the lady tasting tea


@given(st.lists(st.tuples(SCORES, SCORES), max_size=2))
def test_the_chance_of_a_lead_is_that_among_all_deals(pairs):
    deals = [[sum(drawn) for drawn in combinations(first + second, len(first))] for first, second in pairs]
    observed = sum(sum(first) for first, _ in pairs)
    assert chance_of_lead(pairs) == pytest.approx(fmean(sum(deal) >= observed for deal in product(*deals)))

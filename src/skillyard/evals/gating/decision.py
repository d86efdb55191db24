"""From two rounds of runs to a verdict.

Among twenty prompts some flip by chance almost every time. So the first round only nominates, and a case has
regressed only if fresh runs of both arms show it too.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from skillyard.evals import plan
from skillyard.evals.plan import Plan
from skillyard.evals.results import Arm, CaseResult, Result
from skillyard.evals.statistics import chance_of_lead

RERUNS = 8
_FEWEST_RERUNS = 6
_FALSE_ALARMS = 0.05
"""Shared among the cases that are run again."""


class Finding(StrEnum):
    REGRESSED = "regressed"
    UNDECIDED = "undecided"  # for errors, or runs that were not made
    NOT_CONFIRMED = "not-confirmed"
    FAILING = "failing"  # but it did not flip, or the skill is new
    PASSED = "passed"


@dataclass(frozen=True)
class Ruling:
    finding: Finding
    case: CaseResult
    rerun: CaseResult | None = None


@dataclass(frozen=True)
class Decision:
    rulings: list[Ruling]
    rounds: list[Result]

    def with_finding(self, finding: Finding) -> list[Ruling]:
        return [ruling for ruling in self.rulings if ruling.finding is finding]

    @property
    def runs(self) -> int:
        return sum(len(result.runs) for result in self.rounds)

    @property
    def tokens(self) -> int:
        return sum(result.tokens for result in self.rounds)

    @property
    def verdict(self) -> Finding:
        worst = (finding for finding in (Finding.REGRESSED, Finding.UNDECIDED) if self.with_finding(finding))
        return next(worst, Finding.PASSED)


def decide(first: Plan, carry_out: Callable[[Plan], object]) -> Decision:
    """`carry_out` makes the runs of a round, or as many as it may."""
    carry_out(first)
    result = first.result
    flipped = [case.position for case in result.cases if _has_flipped(case, result)]
    reruns, rounds = {}, [result]
    if flipped:
        trials = (first.trials[position] for position in flipped)
        second = plan.of([replace(t, case=replace(t.case, runs=RERUNS)) for t in trials], result.against)
        carry_out(second)
        reruns = dict(zip(flipped, second.result.cases, strict=True))
        rounds.append(second.result)
    rulings = []
    for case in result.cases:
        rerun = reruns.get(case.position)
        finding = _after_rerun(rerun, _FALSE_ALARMS / len(reruns)) if rerun else _at_first(case)
        rulings.append(Ruling(finding, case, rerun))
    return Decision(rulings, rounds)


def _has_flipped(case: CaseResult, result: Result) -> bool:
    was, now = case.score("without"), case.score()
    is_new = case.skill in result.descriptions and "without" not in result.descriptions[case.skill]
    if is_new or was is None or now is None:
        return False
    has_crossed = case.reaches_threshold("without") and not case.reaches_threshold()
    return has_crossed or was - now > 0.5 or max(case.scores()) < min(case.scores("without"))


def _at_first(case: CaseResult) -> Finding:
    """What passes now has not regressed, whatever became of the older arm."""

    def is_known(arm: Arm) -> bool:
        return 2 * len(case.scored(arm)) > case.runs_per_case

    if is_known("with") and case.reaches_threshold():
        return Finding.PASSED
    return Finding.FAILING if all(map(is_known, case.arms)) else Finding.UNDECIDED


def _after_rerun(case: CaseResult, level: float) -> Finding:
    was, now = case.scores("without"), case.scores()
    if chance_of_lead([(was, now)]) <= level:
        return Finding.REGRESSED
    return Finding.NOT_CONFIRMED if min(len(was), len(now)) >= _FEWEST_RERUNS else Finding.UNDECIDED

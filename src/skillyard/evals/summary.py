"""The figures for each skill on each agent."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean

from msgspec import Struct

from skillyard.agents.listing import LISTED, State
from skillyard.evals.case import Kind
from skillyard.evals.results import Arm, CaseResult, Result, Run
from skillyard.evals.statistics import Difference, difference
from skillyard.util.wording import counted, joined

_SHOWN: dict[str, str] = {
    State.FULL: "the whole description",
    State.CUT: "only the start of the description",
    State.NAME_ONLY: "the name, but no description",
}


class Rate(Struct, frozen=True):
    fired: int
    runs: int

    def __str__(self) -> str:
        return f"{self.fired / self.runs:.0%} ({self.fired} of {counted(self.runs, 'run')})"


class ArmSummary(Struct, frozen=True):
    score: float
    tokens: float
    seconds: float
    """Like `tokens`, the mean of a run."""


class Summary(Struct, frozen=True, rename="camel"):
    agent: str
    skill: str
    fire_rate: Rate | None
    false_fire_rate: Rate | None
    fired_instead: dict[str, int]
    listed: list[str]
    arms: dict[Arm, ArmSummary]
    """Of the outcome cases."""
    difference: Difference | None

    def facts(self) -> Iterator[tuple[str, str]]:
        """What is known of its firing, in words."""
        if self.fire_rate:
            yield "Fires when it should", str(self.fire_rate)
        if self.false_fire_rate:
            yield "Fires when it should not", str(self.false_fire_rate)
        if self.fired_instead:
            others = [f"{name} ({counted(runs, 'run')})" for name, runs in self.fired_instead.items()]
            yield "Fired instead", joined(others, 3)
        if self.listed:
            shown = [_SHOWN.get(state, f"nothing of it ({state})") for state in self.listed]
            yield "The model is shown", joined(shown)


def groups(result: Result) -> list[tuple[Summary, list[CaseResult]]]:
    grouped = defaultdict(list)
    for case in result.cases:
        grouped[case.agent, case.skill].append(case)
    return [(_summary(*key, cases), cases) for key, cases in grouped.items()]


def warnings(result: Result) -> Iterator[str]:
    for agent in dict.fromkeys(case.agent for case in result.cases):
        cases = [case for case in result.cases if case.agent == agent]
        runs = [run for case in cases for run in case.scored()]
        should_fire = any(case.should_fire and case.scored() for case in cases)
        never_fired = should_fire and not any(run.fired or run.other_skills for run in runs)
        scores = [score for case in cases for arm in case.arms for score in case.scores(arm)]
        if never_fired and not any(run.listed in LISTED for run in runs):
            yield f"On {agent}, the model was not shown the skill. See `skillyard why {cases[0].skill}`."
        elif never_fired or (scores and not any(scores)):
            what = "No skill fired in any run" if never_fired else "Every run scored 0%"
            yield (
                f"{what} on {agent}. That is more likely a fault of the set-up than of the skill: "
                "read a transcript, and check that the model can call tools."
            )
    if unchecked := sum(len(case.unchecked) for case in result.cases):
        yield f"{counted(unchecked, 'assertion')} not checked: where a skill must not fire, only that is."
    if result.runs_left:
        yield f"{counted(result.runs_left, 'run')} not made. Run the same command with --resume to go on."


def percent(score: float | None) -> str:
    return "-" if score is None else f"{score:.0%}"


def points(change: float) -> str:
    return f"{round(change * 100):+d}"


def _summary(agent: str, skill: str, cases: list[CaseResult]) -> Summary:
    wanted, unwanted = (
        [run for case in cases if case.should_fire is expected for run in case.scored()]
        for expected in (True, False)
    )
    outcomes = [case for case in cases if case.kind is Kind.OUTCOME]
    paired = [case for case in outcomes if case.scored("with") and case.scored("without")]
    arms: tuple[Arm, ...] = ("with", "without") if paired else ("with",)
    compared = paired or [case for case in outcomes if case.scored()]
    return Summary(
        agent,
        skill,
        _rate(wanted),
        _rate(unwanted),
        dict(Counter(name for run in wanted if not run.fired for name in run.other_skills).most_common()),
        sorted({run.listed for case in cases for run in case.arms["with"] if run.listed}),
        {arm: _arm(compared, arm) for arm in arms if compared},
        difference([(case.scores("with"), case.scores("without")) for case in paired]),
    )


def _rate(runs: list[Run]) -> Rate | None:
    return Rate(sum(run.fired for run in runs), len(runs)) if runs else None


def _arm(cases: list[CaseResult], arm: Arm) -> ArmSummary:
    runs = [run for case in cases for run in case.scored(arm)]
    return ArmSummary(
        fmean(fmean(case.scores(arm)) for case in cases),
        fmean(run.tokens for run in runs),
        fmean(run.duration_seconds for run in runs),
    )

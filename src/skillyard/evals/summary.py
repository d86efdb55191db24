"""The figures for each skill on each agent."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean

from msgspec import Struct, structs

from skillyard.agents.listing import LISTED, State
from skillyard.evals.case import Kind
from skillyard.evals.results import Arm, CaseResult, Result
from skillyard.evals.statistics import NO_DIFFERENCE, Difference, difference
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
    """None also if the skill never fired: the arms then differ by chance alone."""
    model: str | None
    outcome_fire_rate: Rate | None
    other_fire_rate: Rate | None
    other_false_fire_rate: Rate | None
    """These two are of the second arm, if that has another version of the skill."""
    descriptions: dict[Arm, str]

    @property
    def no_verdict(self) -> str | None:
        """Why two arms were run, but are not compared."""
        if self.difference or "without" not in self.arms:
            return None
        return f"no verdict, since the skill fired in {self.outcome_fire_rate}"

    def facts(self, other_arm: str) -> Iterator[tuple[str, str]]:
        """What is known of its firing, in words."""
        for label, rate, other in (
            ("Fires when it should", self.fire_rate, self.other_fire_rate),
            ("Fires when it should not", self.false_fire_rate, self.other_false_fire_rate),
        ):
            if rate:
                yield label, f"{rate}; {other_arm}: {other}" if other else str(rate)
        if self.outcome_fire_rate not in (None, self.fire_rate):
            yield "Fires in outcome cases", str(self.outcome_fire_rate)
        if self.fired_instead:
            others = [f"{name} ({counted(runs, 'run')})" for name, runs in self.fired_instead.items()]
            yield "Fired instead", joined(others, 3)
        if self.listed:
            yield "The model is shown", joined(list(map(shown_as, self.listed)))
        if description := self.descriptions.get("with"):
            yield "Description", description
        if (older := self.descriptions.get("without")) not in (None, description):
            yield f"Description {other_arm}", older or ""


class Taking(Struct, frozen=True, rename="camel"):
    """A prompt on which another skill fired, and the one that it is meant for did not."""

    where: str
    skill: str
    taken_by: str
    prompt: str
    rate: Rate


def groups(result: Result) -> list[tuple[Summary, list[CaseResult]]]:
    grouped = defaultdict(list)
    for case in result.cases:
        grouped[case.where, case.skill].append(case)
    return [(_summary(cases, result), cases) for cases in grouped.values()]


def takings(result: Result) -> list[Taking]:
    found = []
    for case in (case for case in result.cases if case.wants_skill):
        runs = case.scored()
        for name, count in _fired_instead([case]).items():
            found.append(Taking(case.where, case.skill, name, case.prompt, Rate(count, len(runs))))
    return sorted(found, key=lambda taking: (taking.where, taking.skill, taking.taken_by))


def shown_as(state: str) -> str:
    return _SHOWN.get(state, f"nothing of it ({state})")


def warnings(result: Result) -> Iterator[str]:
    for agent in dict.fromkeys(case.where for case in result.cases):
        cases = [case for case in result.cases if case.where == agent]
        runs = [run for case in cases for run in case.scored()]
        should_fire = any(case.wants_skill and case.scored() for case in cases)
        in_any_arm = (run for case in cases for arm in case.arms for run in case.scored(arm))
        never_fired = should_fire and not any(run.fired or run.other_skills for run in in_any_arm)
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


def _summary(cases: list[CaseResult], result: Result) -> Summary:
    first = cases[0]
    wanting = [case for case in cases if case.wants_skill]
    shunning = [case for case in cases if case.should_fire is False]
    descriptions = result.descriptions.get(first.skill, {})
    has_two_versions = "without" in descriptions
    outcomes = [case for case in cases if case.kind is Kind.OUTCOME]
    paired = [case for case in outcomes if case.scored("with") and case.scored("without")]
    arms: tuple[Arm, ...] = ("with", "without") if paired else ("with",)
    compared = paired or [case for case in outcomes if case.scored()]
    return Summary(
        agent=first.agent,
        skill=first.skill,
        fire_rate=_fire_rate(wanting),
        false_fire_rate=_fire_rate(shunning),
        fired_instead=dict(_fired_instead(wanting).most_common()),
        listed=sorted({run.listed for case in cases for run in case.arms["with"] if run.listed}),
        arms={arm: _arm(compared, arm) for arm in arms if compared},
        difference=_benefit(paired),
        model=first.model,
        outcome_fire_rate=_fire_rate(compared),
        other_fire_rate=_fire_rate(wanting, "without") if has_two_versions else None,
        other_false_fire_rate=_fire_rate(shunning, "without") if has_two_versions else None,
        descriptions=descriptions,
    )


def _fire_rate(cases: list[CaseResult], arm: Arm = "with") -> Rate | None:
    runs = [run for case in cases for run in case.scored(arm)]
    return Rate(sum(run.fired for run in runs), len(runs)) if runs else None


def _fired_instead(cases: list[CaseResult]) -> Counter[str]:
    misses = (run for case in cases for run in case.scored() if not run.fired)
    return Counter(name for run in misses for name in run.other_skills)


def _benefit(paired: list[CaseResult]) -> Difference | None:
    """A skill that did not load has not been tried. One that loaded only at the older revision has."""
    found = difference([(case.scores("with"), case.scores("without")) for case in paired])
    rates = filter(None, (_fire_rate(paired, "with"), _fire_rate(paired, "without")))
    share = max((rate.fired / rate.runs for rate in rates), default=0)
    if not (found and share):
        return None
    if share < 0.5 and found.verdict == NO_DIFFERENCE:
        return structs.replace(found, verdict="it fired too rarely to tell")
    return found


def _arm(cases: list[CaseResult], arm: Arm) -> ArmSummary:
    runs = [run for case in cases for run in case.scored(arm)]
    return ArmSummary(
        fmean(fmean(case.scores(arm)) for case in cases),
        fmean(run.tokens for run in runs),
        fmean(run.duration_seconds for run in runs),
    )

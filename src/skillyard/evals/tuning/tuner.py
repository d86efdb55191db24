"""Chooses a description on some prompts, and confirms it on others.

The best of several candidates looks good by luck alone. So the runs that choose prove nothing, and only the
chosen candidate meets the other prompts, once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from statistics import fmean
from threading import Event

from skillyard.agents.listing import State
from skillyard.errors import Refusal
from skillyard.evals import plan, schedule
from skillyard.evals.asking import ask
from skillyard.evals.attempt import foresee
from skillyard.evals.copies import Files
from skillyard.evals.plan import Plan, Trial
from skillyard.evals.results import Arm, CaseResult, Result
from skillyard.evals.runners import Runner
from skillyard.evals.siblings import description_in, most_alike
from skillyard.evals.statistics import chance_of_lead
from skillyard.evals.summary import Summary, groups, shown_as
from skillyard.evals.tuning import candidates

WITH_DESCRIPTION = (State.FULL, State.CUT)

_BY_CHANCE = 0.05
_MOST_WITHOUT_SCORE = 0.2
"""The share of a round's prompts that errors may cost."""


class Ending(StrEnum):
    IMPROVED = "improved"
    NOT_CONFIRMED = "not-confirmed"
    NO_BETTER_CANDIDATE = "no-better-candidate"
    NOTHING_TO_MEND = "nothing-to-mend"
    STOPPED = "stopped"  # by a cap, or by errors


@dataclass
class Candidate:
    description: str
    objection: str | None = None
    """Why it was not run."""
    result: Result | None = None
    """On the prompts for choosing."""


@dataclass
class Outcome:
    original: Candidate
    ending: Ending = Ending.STOPPED
    candidates: list[Candidate] = field(default_factory=list)
    chosen: Candidate | None = None
    confirmation: Result | None = None
    """The chosen candidate, with the original as the second arm."""
    stopped_by: str | None = None
    runs: int = 0
    tokens: int = 0

    @property
    def figures(self) -> Summary | None:
        """Of the confirmation."""
        return groups(self.confirmation)[0][0] if self.confirmation else None

    @property
    def gained(self) -> list[CaseResult]:
        return self._passing_only("with", "without")

    @property
    def lost(self) -> list[CaseResult]:
        return self._passing_only("without", "with")

    def _passing_only(self, arm: Arm, other: Arm) -> list[CaseResult]:
        cases = [case for case in self.confirmation.cases if case.scored(other)] if self.confirmation else []
        return [case for case in cases if case.reaches_threshold(arm) and not case.reaches_threshold(other)]


class _Stopped(Exception):
    pass


@dataclass
class Tuner:
    """Each trial has one skill, and only the arm with it."""

    choosing: Sequence[Trial]
    confirming: Sequence[Trial]
    writer: Runner
    vet: Callable[[str], str | None]
    """Gives lint's or the audit's objection to a description."""
    rewrites: int = 3
    given: Sequence[str] = ()
    """The author's own candidates. With these, no rewrite is asked for."""
    workers: int = 1
    caps: schedule.Caps = field(default_factory=schedule.Caps)
    on_progress: Callable[[str], None] = lambda text: None

    @property
    def most_runs(self) -> int:
        rounds = 1 + (len(self.given) or self.rewrites)
        return rounds * _runs_in(self.choosing) + 2 * _runs_in(self.confirming)

    def keep_within(self, most_runs: int) -> None:
        """Rewrites are given up first, since without the runs that confirm, all others are wasted."""
        while self.most_runs > most_runs and not self.given and self.rewrites > 1:
            self.rewrites -= 1
        if self.most_runs > most_runs:
            raise Refusal(f"This takes at least {self.most_runs:,} runs. Raise --max-runs, or lower --runs.")

    def tune(self) -> Outcome:
        ((self._subject, self._files),) = self.confirming[0].arms["with"].items()
        self._outcome = outcome = Outcome(Candidate(description_in(self._files)))
        try:
            outcome.ending = self._choose() or self._confirm()
        except _Stopped as stop:
            outcome.stopped_by = str(stop)
        return outcome

    def _choose(self) -> Ending | None:
        """Returns an ending if there is nothing to confirm."""
        outcome = self._outcome
        best = outcome.original
        if self.given:
            tried = [self._try(description) for description in self.given]
            allowed = [candidate for candidate in tried if not candidate.objection]
            # The author has asked for a comparison, so it is made even if the first runs are against it.
            outcome.chosen = max(allowed, key=lambda candidate: _lead(candidate, allowed[0]), default=None)
            return None if outcome.chosen else Ending.NO_BETTER_CANDIDATE
        best.result = self._run("the original", self._plan(self.choosing, self._files))
        if _is_flawless(best):
            return Ending.NOTHING_TO_MEND
        for _ in range(self.rewrites):
            candidate = self._try(self._rewrite(best))
            if _lead(candidate, best) > 0:
                outcome.chosen = best = candidate
            if _is_flawless(best):
                break
        return None if outcome.chosen else Ending.NO_BETTER_CANDIDATE

    def _confirm(self) -> Ending:
        outcome = self._outcome
        assert outcome.chosen
        files = candidates.with_description(self._files, outcome.chosen.description)
        planned = self._plan(self.confirming, files, original=self._files)
        outcome.confirmation = result = self._run("confirming", planned)
        chance = chance_of_lead([(case.scores(), case.scores("without")) for case in result.cases])
        # Repeats of a prompt are not new prompts, and a description that only trades prompts is no better.
        is_broad = len(outcome.gained) >= 2 + 2 * len(outcome.lost)
        return Ending.IMPROVED if chance <= _BY_CHANCE and is_broad else Ending.NOT_CONFIRMED

    def _rewrite(self, best: Candidate) -> str | None:
        assert best.result
        if reached := self.caps.reached():
            raise _Stopped(reached)
        files = candidates.with_description(self._files, best.description)
        trial = self._plan(self.choosing[:1], files).trials[0]
        siblings = {other.name: description_in(own) for other, own in trial.siblings.get("with", {}).items()}
        takers = {name for run in best.result.runs for name in run.other_skills} & siblings.keys()
        rivals = {name: siblings[name] for name in (*sorted(takers), *most_alike(best.description, siblings))}
        earlier = {
            other.description: other.objection or "it did no better"
            for other in self._outcome.candidates
            if other is not best and other.description
        }
        request = candidates.request(
            self._subject.name, files, foresee(trial), rivals, best.result.cases, earlier
        )
        transcript = ask(self.writer, request, Event())
        self._spend(transcript.tokens, transcript.cost)
        if transcript.error:
            raise _Stopped(f"The request for a rewrite failed: {transcript.error}")
        return candidates.proposed_in(transcript.answer)

    def _try(self, description: str | None) -> Candidate:
        objection = self._objection(description) if description else "the model's reply held no description"
        candidate = Candidate(description or "", objection)
        self._outcome.candidates.append(candidate)
        if self.choosing and not objection:
            files = candidates.with_description(self._files, candidate.description)
            title = f"candidate {len(self._outcome.candidates)}"
            candidate.result = self._run(title, self._plan(self.choosing, files))
        return candidate

    def _objection(self, description: str) -> str | None:
        original = self._outcome.original
        if description.split() == original.description.split():
            return "it is the original"
        if any(description == other.description for other in self._outcome.candidates):
            return "it was tried before"
        prompts = [] if self.given else [trial.case.prompt for trial in self.choosing]
        if phrase := candidates.lifted_phrase(description, original.description, prompts):
            return f'it copies "{phrase}" from a prompt'
        if objection := self.vet(description):
            return objection
        files = candidates.with_description(self._files, description)
        state = foresee(self._plan(self.confirming[:1], files).trials[0]).state
        return None if state in WITH_DESCRIPTION else f"the model would be shown {shown_as(state)}"

    def _plan(self, trials: Sequence[Trial], files: Files, original: Files | None = None) -> Plan:
        arms: dict[Arm, plan.Skills] = {"with": {self._subject: files}}
        if original:
            arms["without"] = {self._subject: original}
        siblings = {arm: trials[0].siblings.get("with", {}) for arm in arms}
        planned = plan.of([replace(trial, arms=arms, siblings=siblings) for trial in trials])
        planned.result.is_tuning = True
        return planned

    def _run(self, title: str, planned: Plan) -> Result:
        result = planned.result
        total = result.runs_left

        def on_run(*_: object) -> None:
            self.on_progress(f"[{total - result.runs_left}/{total}] {title}")

        reached = schedule.carry_out(planned, self.workers, self.caps, on_run)
        self._outcome.runs += len(result.runs)
        self._spend(result.tokens, result.cost)
        if reached:
            raise _Stopped(reached)
        spoilt = [case for case in result.cases if not all(map(case.scored, case.arms))]
        if len(spoilt) > _MOST_WITHOUT_SCORE * len(result.cases):
            cause = spoilt[0].errors[0]
            raise _Stopped(f"{len(spoilt)} of {len(result.cases)} prompts ended in errors, such as: {cause}")
        return result

    def _spend(self, tokens: int, cost: float | None) -> None:
        self._outcome.tokens += tokens
        self.caps = self.caps.after(tokens, cost)


def _runs_in(trials: Sequence[Trial]) -> int:
    return sum(trial.case.runs for trial in trials)


def _is_flawless(candidate: Candidate) -> bool:
    return candidate.result is not None and all(run.score != 0 for run in candidate.result.runs)


def _lead(candidate: Candidate, other: Candidate) -> float:
    """On the prompts for which both have a score. One that was not run has no lead."""
    if not (candidate.result and other.result):
        return 0
    pairs = zip(candidate.result.cases, other.result.cases, strict=True)
    leads = [fmean(a.scores()) - fmean(b.scores()) for a, b in pairs if a.scores() and b.scores()]
    return round(sum(leads), 9)

"""All that will be run, read and checked before anything is spent."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import msgspec

from skillyard.agents.environment import AgentEnvironment
from skillyard.errors import UnusableInput
from skillyard.evals import copies, judge
from skillyard.evals.case import Case, Kind, Subject
from skillyard.evals.copies import Files
from skillyard.evals.results import Arm, CaseResult, Result
from skillyard.evals.runners import Runner
from skillyard.evals.suites.reading import text_of
from skillyard.util.wording import short_path


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves it to each case."""

    runs: int | None = None
    threshold: float | None = None
    timeout: float | None = None
    ablation: bool = True
    against: str | None = None
    crowd: AgentEnvironment | None = None
    grants: tuple[str, ...] = ()
    shard: tuple[int, int] = (1, 1)


@dataclass(frozen=True)
class Trial:
    """One case on one runner, with the files that its runs get."""

    case: Case
    runner: Runner
    judge: Runner
    arms: dict[Arm, dict[Subject, Files]]
    fixtures: Files
    setup: tuple[str | list[str], ...]
    """Command lines for the shell, and programs with their arguments."""
    crowd: AgentEnvironment | None

    @property
    def skill_copies(self) -> list[tuple[Subject, Files]]:
        return [copy for skills in self.arms.values() for copy in skills.items()]

    def digest(self) -> str:
        """It holds no path, so that it is the same in every checkout."""
        case = self.case
        access = [(runner.id, runner.access.model) for runner in (self.runner, self.judge)]
        asked = case.name, case.prompt, case.checks, case.runs, case.model, case.instructions, case.grants
        given = [list(skills.values()) for skills in self.arms.values()], self.fixtures, self.setup, case.env
        return hashlib.sha256(msgspec.msgpack.encode((access, asked, given, bool(self.crowd)))).hexdigest()


@dataclass(frozen=True)
class Plan:
    trials: dict[int, Trial]
    """This shard's, by their position among all."""
    result: Result
    """It gains the runs as they finish."""


def make(
    cases: Sequence[Case], suites: set[Path], runners: Sequence[tuple[Runner, Runner]], options: Options
) -> Plan:
    """`runners` pairs each runner with its judge. `suites` are the files to keep from the agent."""
    current = cache(lambda subject: copies.skill_files(subject, suites))
    older = cache(lambda subject: copies.skill_files_at(subject, options.against or "", suites))
    trials = []
    for case in (_adjusted(case, options) for case in cases):
        arms: dict[Arm, dict[Subject, Files]] = {"with": {s: current(s) for s in case.subjects}}
        case = judge.with_skill_checks_marked(case, [name for f in arms["with"].values() for name in f])
        is_comparable = options.against or not all(check.needs_skill for check in case.checks)
        if case.kind is Kind.OUTCOME and options.ablation and is_comparable:
            arms["without"] = {s: older(s) for s in case.subjects if options.against}
        setup = tuple(s if isinstance(s, str) else ["bash", "-c", text_of(s)] for s in case.setup)
        fixtures = copies.fixture_files(case)
        trials += [Trial(case, *pair, arms, fixtures, setup, options.crowd) for pair in runners]
    index, count = options.shard
    own = {position: trial for position, trial in enumerate(trials) if position % count == index - 1}
    result = Result(
        fingerprint=hashlib.sha256("".join(trial.digest() for trial in trials).encode()).hexdigest(),
        started_at=datetime.now(UTC).isoformat(timespec="seconds"),
        model=runners[0][0].access.model,
        against=options.against,
        crowded=bool(options.crowd),
        cases_in_all_shards=len(trials),
        cases=[_unrun(position, trial) for position, trial in own.items()],
    )
    return Plan(own, result)


def _adjusted(case: Case, options: Options) -> Case:
    if not case.subjects:
        raise UnusableInput(
            f"{short_path(case.file)} is about `{case.skill}`, but no such skill is in its repository. "
            "Put the suite in the skill's `evals` folder."
        )
    return replace(
        case,
        runs=0 if case.unsupported else options.runs or case.runs,
        timeout=options.timeout or case.timeout,
        threshold=case.threshold if options.threshold is None else options.threshold,
        grants=(*case.grants, *options.grants),
    )


def _unrun(position: int, trial: Trial) -> CaseResult:
    case = trial.case
    return CaseResult(
        position=position,
        name=case.name,
        agent=trial.runner.id,
        skill=case.skill,
        kind=case.kind,
        file=short_path(case.file),
        prompt=case.prompt,
        should_fire=case.should_fire,
        threshold=case.threshold,
        runs_per_case=case.runs,
        arms={arm: [] for arm in trial.arms},
        unchecked=case.unchecked,
        unsupported=case.unsupported,
    )

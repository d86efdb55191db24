"""All that will be run, read and checked before anything is spent."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
from skillyard.evals.revision import Revision
from skillyard.evals.runners import Runner
from skillyard.evals.siblings import Collection, description_in, for_listing, is_installed, top_of
from skillyard.evals.suites.reading import text_of
from skillyard.inventory.ignored import repository_around
from skillyard.util.wording import short_path

Skills = dict[Subject, Files]


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves it to each case."""

    runs: int | None = None
    threshold: float | None = None
    timeout: float | None = None
    ablation: bool = True
    against: str | None = None
    crowd: AgentEnvironment | None = None
    among_siblings: bool = False
    """A crowd brings them in any case."""
    grants: tuple[str, ...] = ()
    shard: tuple[int, int] = (1, 1)


@dataclass(frozen=True)
class Trial:
    """One case on one runner, with the files that its runs get."""

    case: Case
    runner: Runner
    judge: Runner
    arms: dict[Arm, Skills]
    fixtures: Files
    setup: tuple[str | list[str], ...]
    """Command lines for the shell, and programs with their arguments."""
    crowd: AgentEnvironment | None
    siblings: dict[Arm, Skills] = field(default_factory=dict)

    @property
    def cast(self) -> list[Subject]:
        """The skills that need a place in either arm."""
        others = (subject for skills in self.siblings.values() for subject in skills)
        return list(dict.fromkeys((*self.case.subjects, *others)))

    @property
    def skill_copies(self) -> list[tuple[Subject, Files]]:
        return [copy for skills in (*self.arms.values(), *self.siblings.values()) for copy in skills.items()]

    def digest(self) -> str:
        """It holds no path, so that it is the same in every checkout."""
        case = self.case
        access = [(runner.id, runner.access.model) for runner in (self.runner, self.judge)]
        asked = case.name, case.prompt, case.checks, case.runs, case.model, case.instructions, case.grants
        skills = [list(skills.values()) for skills in (*self.arms.values(), *self.siblings.values())]
        given = skills, self.fixtures, self.setup, case.env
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
    reader, trials = _SkillReader(suites, options), []
    for case in (_adjusted(case, options) for case in cases):
        arms: dict[Arm, Skills] = {"with": {subject: reader.current(subject) for subject in case.subjects}}
        case = judge.with_skill_checks_marked(case, [name for f in arms["with"].values() for name in f])
        older = {subject: files for subject in case.subjects if (files := reader.older(subject))}
        can_do_without = case.kind is Kind.OUTCOME and not all(check.needs_skill for check in case.checks)
        if options.ablation and (older or can_do_without):
            arms["without"] = older
        siblings = {arm: skills for arm in arms if (skills := reader.siblings(case.subjects, arm))}
        setup = tuple(s if isinstance(s, str) else ["bash", "-c", text_of(s)] for s in case.setup)
        fixtures = copies.fixture_files(case)
        for runner, its_judge in runners:
            crowd = options.crowd and replace(options.crowd, model=runner.access.model)
            trials.append(Trial(case, runner, its_judge, arms, fixtures, setup, crowd, siblings))
    return of(trials, options.against, options.shard)


def of(trials: Sequence[Trial], against: str | None = None, shard: tuple[int, int] = (1, 1)) -> Plan:
    index, count = shard
    own = {position: trial for position, trial in enumerate(trials) if position % count == index - 1}
    models = list(dict.fromkeys(filter(None, (trial.runner.access.model for trial in trials))))
    tested = {
        (subject.name, arm): files
        for trial in trials
        for arm, skills in trial.arms.items()
        for subject, files in skills.items()
    }
    descriptions: dict[str, dict[Arm, str]] = {}
    for (name, arm), files in tested.items():
        descriptions.setdefault(name, {})[arm] = description_in(files)
    result = Result(
        fingerprint=hashlib.sha256("".join(trial.digest() for trial in trials).encode()).hexdigest(),
        started_at=datetime.now(UTC).isoformat(timespec="seconds"),
        model=", ".join(models) or None,
        against=against,
        crowded=any(trial.crowd for trial in trials),
        cases_in_all_shards=len(trials),
        cases=[_unrun(position, trial, len(models) > 1) for position, trial in own.items()],
        descriptions=descriptions,
    )
    return Plan(own, result)


class _SkillReader:
    """The skills' files, now and at the older revision. Each is read once."""

    def __init__(self, suites: set[Path], options: Options):
        self._options = options
        self._collection = cache(Collection)
        self._revision = cache(lambda top: Revision(top, options.against or "", suites))
        self.current = cache(lambda subject: copies.skill_files(subject, suites))
        self.older = cache(self._older)
        self.siblings = cache(self._siblings)
        self._listed = cache(self._listed_files)

    def _at(self, subject: Subject) -> Revision:
        return self._revision(repository_around(subject.folder) or subject.folder)

    def _older(self, subject: Subject) -> Files:
        if not self._options.against:
            return {}
        revision = self._at(subject)
        if self._options.among_siblings and not revision.differs(subject):
            return self.current(subject)  # an unchanged rival, which git may not even track
        return revision.files(subject)

    def _siblings(self, subjects: tuple[Subject, ...], arm: Arm) -> Skills:
        options, first = self._options, subjects[0]
        if not (options.among_siblings or options.crowd):
            return {}
        collection = self._collection(top_of(first))
        revision = self._at(first) if options.against and arm == "without" else None
        others = collection.siblings(subjects, revision.removed if revision else ())
        if options.crowd and is_installed(first):  # the crowd has them, but only as they are now
            others = [other for other in others if options.against and self._at(first).differs(other)]
        return {other: files for other in others if (files := self._listed(other, collection, revision))}

    def _listed_files(self, subject: Subject, collection: Collection, revision: Revision | None) -> Files:
        if revision and revision.differs(subject):
            return (files := revision.files(subject)) and for_listing(files)
        return collection.listed_files(subject)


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


def _unrun(position: int, trial: Trial, names_model: bool) -> CaseResult:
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
        model=trial.runner.access.model if names_model else None,
    )

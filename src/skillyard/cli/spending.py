"""What `eval` and `tune` share: reaching a model, asking before anything is spent, and making the runs."""

import os
import signal
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import click

from skillyard.agents.listing import LISTED, State
from skillyard.agents.registry import AGENTS
from skillyard.agents.turns import Access
from skillyard.cli.changing import ChangeFlags, has_terminal
from skillyard.cli.terminal import Styled, dim, say, warn
from skillyard.errors import Refusal
from skillyard.evals import built_in, consent, schedule, store
from skillyard.evals.attempt import foresee
from skillyard.evals.plan import Plan, Trial
from skillyard.evals.results import Run
from skillyard.evals.runners import ProgramRunner, Runner, Shown
from skillyard.evals.suites.finder import Suites
from skillyard.evals.summary import shown_as
from skillyard.util.wording import joined, short_path

_MOST_RUNS_UNASKED = 100


def runner(agent: str, model: str | None, base_url: str | None) -> Runner:
    """Raises UnusableInput, with what to set, if it has no way to a model."""
    access = Access(dict(os.environ), model, base_url)
    return built_in.BuiltInRunner(access) if agent == built_in.ID else ProgramRunner(AGENTS[agent], access)


def print_problems(suites: Suites) -> None:
    for problem in suites.problems:
        say(Styled("Error: ", "red", bold=True), problem, err=True)


def warn_of_unlisted(trials: Iterable[Trial]) -> None:
    by_skill = {(trial.runner, trial.case.skill): trial for trial in trials if trial.case.wants_skill}
    for trial in by_skill.values():
        if (shown := foresee(trial)).state not in LISTED - {State.NAME_ONLY}:
            warn(why_unlisted(trial, shown))


def why_unlisted(trial: Trial, shown: Shown) -> str:
    skill, reason = trial.case.skill, shown.reason
    text = f"Of {skill}, the model of {trial.runner.title} will be shown {shown_as(shown.state)}."
    if not reason:
        return f"{text} See `skillyard why {skill}`."
    fix = f" Fix: {reason.fix}." if reason.fix else ""
    settings = "" if trial.crowd else " Your own settings count only with --crowded."
    return f"{text} Cause: {reason.text}.{fix}{settings}"


def get_consent(trials: Collection[Trial], granted: Collection[str]) -> None:
    if not (risks := consent.unapproved(trials, granted)):
        return
    if all(risk.is_avoidable for risk in risks):
        consent.disarm(trials, risks)
        files = joined(list(dict.fromkeys(short_path(risk.file) for risk in risks)), 3)
        warn(
            f"`allowed-tools` and `hooks` of {files} are off in these runs. To keep them, add --trust-suite."
        )
        return
    say("This would act on your machine, as you:", err=True)
    for file, what in dict.fromkeys((risk.file, risk.what) for risk in risks):
        first, *rest = what.split("\n")
        say("  ", short_path(file), " ", first, err=True)
        for line in rest:
            say("      ", line, err=True)
    if not (has_terminal() and click.confirm("Did you write this, or read it and trust it?", err=True)):
        raise Refusal("Nothing was run. If you trust the suite and its skill, add --trust-suite.")
    consent.remember(risks)


def may_start(runs: int, flags: ChangeFlags) -> bool:
    should_ask = runs > _MOST_RUNS_UNASKED and has_terminal() and not flags.yes
    return not should_ask or click.confirm("Start?", default=True, err=True)


def make_runs(planned: Plan, folder: Path, workers: int, caps: schedule.Caps) -> None:
    """Each run is kept in `folder` as it ends."""
    result, total, done = planned.result, planned.result.runs_left, count(1)

    def on_run(job: schedule.Job, run: Run) -> None:
        store.record(folder, result, job.case.position, job.arm, run)
        arm = result.other_arm if job.arm == "without" else "with"
        outcome = f"error: {run.error}" if run.error else f"{run.score:.0%}"
        say(dim(f"[{next(done)}/{total}] {job.case.where}, {job.case.name}, {arm}: {outcome}"), err=True)

    store.write(folder, result)
    try:
        with ending_on_cancel():
            if stopped := schedule.carry_out(planned, workers, caps, on_run):
                warn(stopped)
    except KeyboardInterrupt:
        say("Interrupted. Run the same command with --resume to go on.", err=True)
        raise
    finally:
        store.write(folder, result)


@contextmanager
def ending_on_cancel() -> Iterator[None]:
    """A CI job that is cancelled must end its agents and keep its runs too."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)

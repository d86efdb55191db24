"""`eval` at work: plan, ask, run, and report."""

import os
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import click

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.agents.turns import GATED_TOOLS, Access
from skillyard.cli import eval_results
from skillyard.cli.changing import has_terminal
from skillyard.cli.eval_cases import EvalOptions, chosen
from skillyard.cli.terminal import dim, say, say_json, warn
from skillyard.errors import Refusal, UnusableInput
from skillyard.evals import built_in, consent, plan, schedule, store
from skillyard.evals.case import Kind
from skillyard.evals.checks import Judged
from skillyard.evals.results import Result, Run
from skillyard.evals.runners import ProgramRunner, Runner
from skillyard.evals.suites.finder import load
from skillyard.inventory.project import root_of
from skillyard.util.wording import counted, joined, short_path

_MOST_RUNS_UNASKED = 100
_GRANT = re.compile(rf"(?:{'|'.join(GATED_TOOLS)})(?:\(.+\))?")


def run(asked: EvalOptions) -> int:
    planned = _plan(asked)
    result, project = planned.result, root_of(Path.cwd())
    folder = asked.output
    if asked.resume:
        folder = store.resume([folder] if folder else store.kept_for(project), result)
    elif folder:
        store.require_unused(folder)
    _announce(planned)
    if asked.dry_run:
        if asked.is_json:
            say_json({"cases": len(result.cases), "runs": result.runs_left})
        return 0
    _get_consent(asked, planned)
    is_large = result.runs_left > _MOST_RUNS_UNASKED
    if is_large and has_terminal() and not asked.yes and not click.confirm("Start?", default=True, err=True):
        return 1
    folder = folder or store.new_folder(project)
    _carry_out(asked, planned, folder)
    return eval_results.report(result, folder, asked.is_json)


def merge(asked: EvalOptions) -> int:
    result = store.merged(asked.paths)
    if asked.output:
        store.require_unused(asked.output)
    folder = None if asked.dry_run else asked.output or store.new_folder(root_of(Path.cwd()))
    if folder:
        store.write(folder, result)
    return eval_results.report(result, folder, asked.is_json)


def _plan(asked: EvalOptions) -> plan.Plan:
    if asked.against and asked.ablation == "none":
        raise click.UsageError("--against needs the second arm, which `--ablation none` leaves out.")
    if unknown := [
        grant for grant in asked.grants if consent.is_gated(grant) and not _GRANT.fullmatch(grant)
    ]:
        raise click.UsageError(f"--allow-tool knows {joined(GATED_TOOLS)}, but not `{unknown[0]}`.")
    suites = load(asked.paths)
    cases = chosen(asked, suites)
    if suites.problems:
        raise UnusableInput("Nothing was run. Mend the suites above, or name only the others.")
    if not cases:
        hint = "None fits --case and --tag." if suites.cases else "`skillyard eval --init` drafts some."
        raise UnusableInput(f"There are no cases to run. {hint}")
    options = plan.Options(
        runs=asked.runs,
        threshold=asked.threshold,
        timeout=asked.timeout,
        ablation=asked.ablation != "none",
        against=asked.against,
        crowd=AgentEnvironment.current(Path.cwd(), model=asked.model) if asked.crowded else None,
        grants=asked.grants,
        shard=asked.shard,
    )
    runners = [_with_judge(asked, agent) for agent in dict.fromkeys(asked.agents or [built_in.ID])]
    return plan.make(cases, {case.file for case in suites.cases}, runners, options)


def _with_judge(asked: EvalOptions, agent: str) -> tuple[Runner, Runner]:
    runner = _runner(agent, asked.model, asked.base_url)
    if asked.judge_agent not in (None, agent):
        return runner, _runner(asked.judge_agent or agent, asked.judge_model, None)
    return runner, _runner(agent, asked.judge_model, asked.base_url) if asked.judge_model else runner


def _runner(agent: str, model: str | None, base_url: str | None) -> Runner:
    access = Access(dict(os.environ), model, base_url)
    return built_in.BuiltInRunner(access) if agent == built_in.ID else ProgramRunner(AGENTS[agent], access)


def _announce(planned: plan.Plan) -> None:
    trials, jobs = planned.trials, schedule.jobs_left(planned.result)
    titles = joined(list(dict.fromkeys(trial.runner.title for trial in trials.values()))) or "no agent"
    judged = sum(any(isinstance(c, Judged) for c in trials[job.case.position].case.checks) for job in jobs)
    further = f" A judge grades {judged:,} of them, with 2 or 3 votes each." if judged else ""
    say(f"{counted(len(jobs), 'run')} of {counted(len(trials), 'case')} on {titles}.{further}", err=True)
    outcomes = [trial.case for trial in trials.values() if trial.case.kind is Kind.OUTCOME]
    if any(not case.grants for case in outcomes):
        say(dim("If a case has to write files or run commands, add --allow-tool Write or Bash."), err=True)


def _get_consent(asked: EvalOptions, planned: plan.Plan) -> None:
    if asked.trust_suite or not (risks := consent.unapproved(planned.trials.values(), asked.grants)):
        return
    if all(risk.is_avoidable for risk in risks):
        consent.disarm(planned.trials.values(), risks)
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


def _carry_out(asked: EvalOptions, planned: plan.Plan, folder: Path) -> None:
    result, total, done = planned.result, planned.result.runs_left, count(1)

    def on_run(job: schedule.Job, run: Run) -> None:
        store.record(folder, result, job.case.position, job.arm, run)
        arm = result.other_arm if job.arm == "without" else "with"
        outcome = f"error: {run.error}" if run.error else f"{run.score:.0%}"
        say(dim(f"[{next(done)}/{total}] {job.case.agent}, {job.case.name}, {arm}: {outcome}"), err=True)

    with _kept_in(folder, result):
        caps = schedule.Caps(asked.max_tokens, asked.max_cost_usd)
        if stopped := schedule.carry_out(planned, asked.jobs, caps, on_run):
            warn(stopped)


@contextmanager
def _kept_in(folder: Path, result: Result) -> Iterator[None]:
    """A CI job that is cancelled must end its agents and keep its runs too."""
    store.write(folder, result)
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. Run the same command with --resume to go on.", err=True)
        raise
    finally:
        signal.signal(signal.SIGTERM, usual)
        store.write(folder, result)

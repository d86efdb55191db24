"""What `eval` does. It is kept apart from the command because it is slow to import."""

import os
import re
import signal
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path

import click

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.agents.turns import GATED_TOOLS, Access
from skillyard.cli.changing import ChangeFlags, apply_change, has_terminal, print_diff
from skillyard.cli.terminal import Styled, bold, dim, say, say_json, say_table, shortened, warn
from skillyard.errors import Refusal, UnusableInput
from skillyard.evals import built_in, consent, drafting, plan, schedule, store, summary
from skillyard.evals.case import Case, Kind
from skillyard.evals.checks import Judged
from skillyard.evals.reports import aggregate
from skillyard.evals.results import CaseResult, Result, Run
from skillyard.evals.runners import ProgramRunner, Runner
from skillyard.evals.suites.finder import Suites, load
from skillyard.evals.summary import Summary, percent, points
from skillyard.inventory.project import root_of
from skillyard.util.wording import counted, joined, short_path

_PROMPT_COLUMNS = 60
_MOST_RUNS_UNASKED = 100
_GRANT = re.compile(rf"(?:{'|'.join(GATED_TOOLS)})(?:\(.+\))?")
_COLOURS = {"passed": "green", "failed": "red", "error": "yellow"}


@dataclass(frozen=True)
class EvalOptions:
    """The command line."""

    paths: tuple[Path, ...]
    agents: tuple[str, ...]
    model: str | None
    base_url: str | None
    judge_agent: str | None
    judge_model: str | None
    names: tuple[str, ...]
    tags: tuple[str, ...]
    runs: int | None
    threshold: float | None
    ablation: str
    against: str | None
    crowded: bool
    grants: tuple[str, ...]
    trust_suite: bool
    jobs: int
    timeout: float | None
    max_tokens: int | None
    max_cost_usd: float | None
    shard: tuple[int, int]
    resume: bool
    output: Path | None
    flags: ChangeFlags


def _chosen(asked: EvalOptions, suites: Suites) -> list[Case]:
    """Reports what is wrong with the suites on the way."""
    for problem in suites.problems:
        say(Styled("Error: ", "red", bold=True), problem, err=True)
    cases = [
        case
        for case in suites.cases
        if (not asked.names or any(fnmatchcase(case.name, glob) for glob in asked.names))
        and (not asked.tags or set(asked.tags) & set(case.tags))
    ]
    if naming := [f"{case.skill}/{case.name}" for case in cases if case.names_its_skill]:
        warn(f"A prompt that names its skill cannot show that the description works: {joined(naming, 5)}.")
    for case in (case for case in cases if case.unsupported):
        warn(f"{case.skill}/{case.name} cannot be run: {case.unsupported}.")
    return cases


def show(asked: EvalOptions) -> int:
    suites = load(asked.paths)
    cases = _chosen(asked, suites)
    if asked.flags.is_json:
        listed = [
            {"skill": c.skill, "kind": c.kind, "prompt": c.prompt, "file": str(c.file)}
            | {"name": c.name, "should_fire": c.should_fire, "names_its_skill": c.names_its_skill}
            | {"unchecked": c.unchecked, "unsupported": c.unsupported}
            for c in cases
        ]
        say_json({"cases": listed, "problems": suites.problems})
    elif cases:
        rows = [
            (c.skill, c.name, c.kind.label(c.should_fire), shortened(c.prompt, _PROMPT_COLUMNS))
            for c in cases
        ]
        say_table(("skill", "case", "kind", "prompt"), rows)
        say(f"{counted(len(cases), 'case')} in {counted(len({case.file for case in cases}), 'file')}")
    elif not suites.problems:
        say("No cases found. `skillyard eval --init` drafts some.")
    return 2 if suites.problems else 0


def draft(asked: EvalOptions) -> int:
    change = drafting.plan(asked.paths)
    apply_change(asked.flags, root_of(Path.cwd()), change)
    if asked.flags.is_json:
        key = "would_write" if asked.flags.dry_run else "written"
        say_json({key: [str(step.path) for step in change.steps]})
    elif not change.steps:
        say("Nothing to draft: each skill has a suite.")
    elif asked.flags.dry_run:
        print_diff(change, Path.cwd())
    else:
        for step in change.steps:
            say(f"Wrote {short_path(step.path)}")
        say("Put the prompts in your users' own words, and add near misses. Then run `skillyard eval`.")
    return 0


def run(asked: EvalOptions) -> int:
    planned = _plan(asked)
    result, project = planned.result, root_of(Path.cwd())
    folder = asked.output
    if asked.resume:
        folder = store.resume([folder] if folder else store.kept_for(project), result)
    elif folder:
        store.require_unused(folder)
    _announce(planned)
    if asked.flags.dry_run:
        if asked.flags.is_json:
            say_json({"cases": len(result.cases), "runs": result.runs_left})
        return 0
    _get_consent(asked, planned)
    should_ask = result.runs_left > _MOST_RUNS_UNASKED and has_terminal() and not asked.flags.yes
    if should_ask and not click.confirm("Start?", default=True, err=True):
        return 1
    folder = folder or store.new_folder(project)
    _carry_out(asked, planned, folder)
    return _report(result, folder, asked.flags.is_json)


def merge(asked: EvalOptions) -> int:
    result = store.merged(asked.paths)
    if asked.output:
        store.require_unused(asked.output)
    folder = None if asked.flags.dry_run else asked.output or store.new_folder(root_of(Path.cwd()))
    if folder:
        store.write(folder, result)
    return _report(result, folder, asked.flags.is_json)


def _plan(asked: EvalOptions) -> plan.Plan:
    if asked.against and asked.ablation == "none":
        raise click.UsageError("--against needs the second arm, which `--ablation none` leaves out.")
    unknown = [grant for grant in asked.grants if consent.is_gated(grant) and not _GRANT.fullmatch(grant)]
    if unknown:
        raise click.UsageError(f"--allow-tool knows {joined(GATED_TOOLS)}, but not `{unknown[0]}`.")
    suites = load(asked.paths)
    cases = _chosen(asked, suites)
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

    store.write(folder, result)
    # A CI job that is cancelled must end its agents and keep its runs too.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        caps = schedule.Caps(asked.max_tokens, asked.max_cost_usd)
        if stopped := schedule.carry_out(planned, asked.jobs, caps, on_run):
            warn(stopped)
    except KeyboardInterrupt:
        say("Interrupted. Run the same command with --resume to go on.", err=True)
        raise
    finally:
        signal.signal(signal.SIGTERM, usual)
        store.write(folder, result)


def _report(result: Result, folder: Path | None, is_json: bool) -> int:
    """Returns the exit status."""
    statuses = [case.status for case in result.cases]
    if is_json:
        say_json(aggregate.data(result))
    else:
        for figures, cases in summary.groups(result):
            say()
            say(bold(figures.skill), f" on {figures.agent}")
            _print_cases(cases, result.other_arm)
            _print_figures(figures, result.other_arm)
        cost = "" if result.cost is None else f", ${result.cost:.2f}"
        passed = f"{statuses.count('passed')} of {counted(len(statuses), 'case')} passed"
        say()
        say(f"{passed}. {counted(len(result.runs), 'run')}, {counted(result.tokens, 'token')}{cost}.")
    for warning in summary.warnings(result):
        warn(warning)
    if folder:
        say(f"Report: {short_path(folder / store.REPORT_FILE)}", err=is_json)
    return 1 if "failed" in statuses else 2 if "error" in statuses else 0


def _print_cases(cases: list[CaseResult], other_arm: str) -> None:
    rows = [
        (
            case.name,
            case.label,
            percent(case.score()),
            percent(case.score("without")) if "without" in case.arms else "",
            Styled(case.status, _COLOURS[case.status]),
            dim(f"{counted(len(case.unchecked), 'assertion')} not checked") if case.unchecked else "",
        )
        for case in cases
    ]
    say_table(
        ("case", "kind", "with", other_arm if any(row[3] for row in rows) else "", "", ""), rows, right=(2, 3)
    )
    for case in (case for case in cases if case.status != "passed"):
        for line in (*case.shortfalls[:3], *dict.fromkeys(case.errors)):
            say("  ", dim(f"{case.name}: "), line)


def _print_figures(figures: Summary, other_arm: str) -> None:
    facts = list(figures.facts())
    for arm, of_arm in figures.arms.items():
        spent = f"{of_arm.tokens:,.0f} tokens and {of_arm.seconds:.1f} s a run"
        facts.append((f"Score {other_arm if arm == 'without' else arm}", f"{percent(of_arm.score)}, {spent}"))
    if found := figures.difference:
        interval = f"95% interval {points(found.low)} to {points(found.high)}"
        facts.append(("Difference", f"{points(found.mean)} points ({interval}): {found.verdict}"))
    say()
    for label, fact in facts:
        say(dim(f"{label:25} "), fact)

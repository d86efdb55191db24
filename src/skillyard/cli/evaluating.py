"""What `eval` does. It is kept apart from the command because it is slow to import."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import click

from skillyard.agents.turns import GATED_TOOLS
from skillyard.cli import spending
from skillyard.cli.changing import apply_change, print_diff
from skillyard.cli.eval_reports import PROMPT_COLUMNS, print_gate, print_result
from skillyard.cli.terminal import dim, say, say_json, say_table, shortened, warn
from skillyard.errors import UnusableInput
from skillyard.evals import built_in, consent, drafting, plan, schedule, store, summary
from skillyard.evals.case import Case, Kind
from skillyard.evals.checks import Judged
from skillyard.evals.gating import report, scope
from skillyard.evals.gating.decision import RERUNS, Decision, Finding, decide
from skillyard.evals.reports import aggregate
from skillyard.evals.results import Result
from skillyard.evals.revision import Revision
from skillyard.evals.runners import Runner
from skillyard.evals.siblings import Collection
from skillyard.evals.suites.finder import Suites, load
from skillyard.inventory.project import root_of
from skillyard.util.wording import counted, joined, short_path

_GRANT = re.compile(rf"(?:{'|'.join(GATED_TOOLS)})(?:\(.+\))?")
_GATE_STATUSES = {Finding.PASSED: 0, Finding.REGRESSED: 1, Finding.UNDECIDED: 2}


@dataclass(frozen=True)
class EvalOptions(spending.SharedOptions):
    paths: tuple[Path, ...]
    agents: tuple[str, ...]
    models: tuple[str, ...]
    judge_agent: str | None
    judge_model: str | None
    names: tuple[str, ...]
    tags: tuple[str, ...]
    threshold: float | None
    ablation: str
    against: str | None
    grants: tuple[str, ...]
    shard: tuple[int, int]
    resume: bool


def _chosen(asked: EvalOptions, suites: Suites) -> list[Case]:
    """Reports what is wrong with the suites on the way."""
    spending.print_problems(suites)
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
            (c.skill, c.name, c.kind.label(c.should_fire), shortened(c.prompt, PROMPT_COLUMNS)) for c in cases
        ]
        say_table(("skill", "case", "kind", "prompt"), rows)
        say(f"{counted(len(cases), 'case')} in {counted(len({case.file for case in cases}), 'file')}")
    elif not suites.problems:
        say("No cases found. `skillyard eval --init` drafts some.")
    return 2 if suites.problems else 0


def draft(asked: EvalOptions) -> int:
    skills, writer = drafting.without_suite(asked.paths), None
    if skills and (asked.agents or asked.models or os.environ.get("SKILLYARD_MODEL")):
        writer = _runners(asked)[0][0]
        verb = "would draft" if asked.flags.dry_run else "will draft"
        say(f"{counted(len(skills), 'request')} to {writer.title} {verb} the prompts.", err=True)
        if not (asked.flags.dry_run or spending.may_start(len(skills), asked.flags)):
            return 1
    change, stopped_by = drafting.first_suites(skills, None if asked.flags.dry_run else writer, asked.caps)
    if stopped_by and not change.steps:
        raise UnusableInput(stopped_by)
    apply_change(asked.flags, root_of(Path.cwd()), change)
    if asked.flags.is_json:
        key = "would_write" if asked.flags.dry_run else "written"
        say_json({key: [str(step.path) for step in change.steps]})
    elif not change.steps:
        say("Nothing to draft: each skill has a suite.")
    elif asked.flags.dry_run:
        if not writer:  # its prompts would be others
            print_diff(change, Path.cwd())
    else:
        for step in change.steps:
            say(f"Wrote {short_path(step.path)}")
        if writer:
            say("A model wrote the prompts, so correct them first. Then run `skillyard eval`.")
        else:
            say("Put the prompts in your users' own words, and add near misses. Then run `skillyard eval`.")
            say(dim("With --model or --agent, a model drafts realistic ones."))
    if stopped_by:
        warn(stopped_by)
        say("Not every skill has a draft. The same command goes on with the others.", err=True)
    return 2 if stopped_by else 0


def run(asked: EvalOptions) -> int:
    suites, cases = _runnable(asked)
    if not cases:
        hint = "None fits --case and --tag." if suites.cases else "`skillyard eval --init` drafts some."
        raise UnusableInput(f"There are no cases to run. {hint}")
    planned = plan.make(cases, suites.files, _runners(asked), _options(asked))
    if not (folder := _prepare(asked, planned)):
        return 0
    spending.make_runs(planned, folder, asked.jobs, asked.caps)
    return _report(planned.result, folder, asked.flags.is_json)


def gate(asked: EvalOptions) -> int:
    if not asked.against:
        raise click.UsageError("--gate needs --against, with the revision to compare with.")
    if asked.shard != (1, 1):
        raise click.UsageError("--gate weighs all its cases together, so it takes no --shard. Use --jobs.")
    suites, cases = _runnable(asked)
    runners, first = _runners(asked), asked.paths[0].resolve()
    root = root_of(first if first.is_dir() else first.parent)
    touched = scope.since(Revision(root, asked.against, suites.files), Collection(root), asked.paths, cases)
    if lost := list(dict.fromkeys(short_path(case.file) for case in cases if not case.subjects)):
        warn(f"Not run, since their skill is not in the repository: the cases in {joined(lost, 5)}.")
    if touched.untested:
        warn(f"No case covers {joined(touched.untested, 5)}. `skillyard eval --init` drafts some.")
    if asked.output and not asked.resume:
        store.require_unused(asked.output, store.SUMMARY_FILE)
    decision, folder = Decision([], []), None if asked.flags.dry_run else asked.output
    if touched.cases:
        planned = plan.make(touched.cases, suites.files, runners, _options(asked, among_siblings=True))
        if not (folder := _prepare(asked, planned, f" A case that flips gets {2 * RERUNS} more.")):
            return 0
        decision = _decide(asked, planned, folder)
    if folder:
        store.write_file(folder, store.SUMMARY_FILE, report.markdown(touched, decision, asked.against))
    if asked.flags.is_json:
        say_json(report.data(touched, decision))
    else:
        print_gate(touched, decision, asked.against)
    for warning in (warning for result in decision.rounds for warning in summary.warnings(result)):
        warn(warning)
    if folder:
        say(f"Summary: {short_path(folder / store.SUMMARY_FILE)}", err=asked.flags.is_json)
    return _GATE_STATUSES[decision.verdict]


def merge(asked: EvalOptions) -> int:
    result = store.merged(asked.paths)
    if asked.output:
        store.require_unused(asked.output)
    folder = None if asked.flags.dry_run else asked.output or store.new_folder(root_of(Path.cwd()))
    if folder:
        store.write(folder, result)
    return _report(result, folder, asked.flags.is_json)


def _runnable(asked: EvalOptions) -> tuple[Suites, list[Case]]:
    if asked.against and asked.ablation == "none":
        raise click.UsageError("--against needs the second arm, which `--ablation none` leaves out.")
    unknown = [grant for grant in asked.grants if consent.is_gated(grant) and not _GRANT.fullmatch(grant)]
    if unknown:
        raise click.UsageError(f"--allow-tool knows {joined(GATED_TOOLS)}, but not `{unknown[0]}`.")
    suites = load(asked.paths)
    cases = _chosen(asked, suites)
    if suites.problems:
        raise UnusableInput("Nothing was run. Mend the suites above, or name only the others.")
    return suites, cases


def _options(asked: EvalOptions, among_siblings: bool = False) -> plan.Options:
    return plan.Options(
        runs=asked.runs,
        threshold=asked.threshold,
        timeout=asked.timeout,
        ablation=asked.ablation != "none",
        against=asked.against,
        crowd=asked.crowd,
        among_siblings=among_siblings,
        grants=asked.grants,
        shard=asked.shard,
    )


def _runners(asked: EvalOptions) -> list[tuple[Runner, Runner]]:
    """Each with its judge."""
    agents = list(dict.fromkeys(asked.agents or [built_in.ID]))
    models: list[str | None] = [*dict.fromkeys(asked.models)] or [None]
    if len(agents) > 1 and len(models) > 1:
        raise click.UsageError("Repeat --agent or --model, but not both: which model is for which agent?")
    return [_with_judge(asked, agent, model) for agent in agents for model in models]


def _with_judge(asked: EvalOptions, agent: str, model: str | None) -> tuple[Runner, Runner]:
    runner = spending.runner(agent, model, asked.base_url)
    if asked.judge_agent not in (None, agent):
        return runner, spending.runner(asked.judge_agent or agent, asked.judge_model, None)
    return runner, spending.runner(agent, asked.judge_model, asked.base_url) if asked.judge_model else runner


def _prepare(asked: EvalOptions, planned: plan.Plan, more: str = "") -> Path | None:
    """All that comes before spending. Returns the folder for the results, or None in a dry run."""
    result, project, folder = planned.result, root_of(Path.cwd()), asked.output
    if asked.resume:
        folder = store.resume([folder] if folder else store.kept_for(project), result)
    elif folder:
        store.require_unused(folder)
    _announce(planned, more)
    spending.warn_of_unlisted(planned.trials.values())
    if asked.flags.dry_run:
        if asked.flags.is_json:
            say_json({"cases": len(result.cases), "runs": result.runs_left})
        return None
    if not asked.trust_suite:
        spending.get_consent(planned.trials.values(), asked.grants)
    if not spending.may_start(result.runs_left, asked.flags):
        raise SystemExit(1)
    return folder or store.new_folder(project)


def _decide(asked: EvalOptions, first: plan.Plan, folder: Path) -> Decision:
    def carry_out(planned: plan.Plan) -> None:
        if planned is first:
            spending.make_runs(first, folder, asked.jobs, asked.caps)
            return
        if asked.resume:
            with suppress(UnusableInput):  # it had not come this far, or other cases have flipped now
                store.resume([folder / store.RERUNS_FOLDER], planned.result)
        say(f"{counted(len(planned.trials), 'case')} flipped. Fresh runs will tell if by chance.", err=True)
        caps = asked.caps.after(first.result.tokens, first.result.cost)
        spending.make_runs(planned, folder / store.RERUNS_FOLDER, asked.jobs, caps)

    return decide(first, carry_out)


def _announce(planned: plan.Plan, more: str) -> None:
    trials, jobs = planned.trials, schedule.jobs_left(planned.result)
    titles = joined(list(dict.fromkeys(trial.runner.title for trial in trials.values()))) or "no agent"
    judged = sum(any(isinstance(c, Judged) for c in trials[job.case.position].case.checks) for job in jobs)
    further = f" A judge grades {judged:,} of them, with 2 or 3 votes each." if judged else ""
    say(
        f"{counted(len(jobs), 'run')} of {counted(len(trials), 'case')} on {titles}.{further}{more}", err=True
    )
    outcomes = [trial.case for trial in trials.values() if trial.case.kind is Kind.OUTCOME]
    if any(not case.grants for case in outcomes):
        say(dim("If a case has to write files or run commands, add --allow-tool Write or Bash."), err=True)


def _report(result: Result, folder: Path | None, is_json: bool) -> int:
    """Returns the exit status."""
    statuses = [case.status for case in result.cases]
    if is_json:
        say_json(aggregate.data(result))
    else:
        print_result(result)
    for warning in summary.warnings(result):
        warn(warning)
    if folder:
        say(f"Report: {short_path(folder / store.REPORT_FILE)}", err=is_json)
    return 1 if "failed" in statuses else 2 if "error" in statuses else 0

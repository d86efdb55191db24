import os
import re
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import click

from skillyard.agents.turns import GATED_TOOLS
from skillyard.cli import eval_options, options, spending
from skillyard.cli.changing import apply_change, change_flags, print_diff
from skillyard.cli.eval_options import RUNNERS, Number, single
from skillyard.cli.eval_reports import PROMPT_COLUMNS, print_gate, print_result
from skillyard.cli.terminal import dim, say, say_json, say_table, shortened, warn
from skillyard.errors import UnusableInput
from skillyard.evals import built_in, consent, drafting, formats, plan, schedule, store, summary
from skillyard.evals.case import Case, Kind
from skillyard.evals.checks import Judged
from skillyard.evals.gating import report, scope
from skillyard.evals.gating.decision import RERUNS, Decision, Finding, decide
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
class _Options(eval_options.Shared):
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


def _to_shard(context: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("write it like 2/4, counting from 1.")
    return int(found[1]), int(found[2])


@click.command()
@click.argument("paths", nargs=-1, type=options.SkillPath(path_type=Path), metavar="[PATH]...")
@click.option("--list", "listing", is_flag=True, help="Show the cases, and run nothing.")
@click.option("--init", is_flag=True, help="Draft cases for each skill that has none.")
@click.option("--merge", is_flag=True, help="Join the results of shards, which the PATHs then name.")
@click.option("--agent", "agents", type=RUNNERS, multiple=True, help="Run on this agent. May be repeated.")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="ID",
    help="The model. The built-in agent needs one. May be repeated.",
)
@eval_options.base_url
@single("--judge-agent", type=RUNNERS, help="Judge with this agent, not the one under test.")
@single("--judge-model", metavar="ID", help="Judge with this model.")
@click.option("--case", "names", multiple=True, metavar="GLOB", help="Only cases with such a name.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only cases with this tag.")
@click.option("--runs", type=click.IntRange(1, 1000), metavar="N", help="Runs of each case and arm.  [3]")
@click.option("--threshold", type=Number(0, 1), help="A case that scores below this exits 1.")
@click.option(
    "--ablation",
    type=click.Choice(["with-without", "none"]),
    default="with-without",
    help="Whether outcome cases also run without the skill. They do by default.",
)
@single("--against", metavar="REVISION", help="Compare with the skill as git has it there.")
@click.option("--gate", is_flag=True, help="With --against: run what changed, and fail only on a regression.")
@eval_options.crowded
@click.option("--allow-tool", "grants", multiple=True, metavar="TOOL", help="Such as Write or 'Bash(git:*)'.")
@eval_options.trust_suite
@eval_options.jobs
@eval_options.timeout
@eval_options.max_tokens
@eval_options.max_cost
@click.option("--shard", default="1/1", callback=_to_shard, metavar="I/N", help="Run one part of the cases.")
@click.option("--resume", is_flag=True, help="Make only the runs that are missing or ended in an error.")
@eval_options.output
@change_flags
def command(
    paths: tuple[Path, ...], listing: bool, init: bool, merge: bool, gate: bool, **given: Any
) -> None:
    """Tell whether a skill fires when it should, and whether the result is better with it.

    A PATH is a skill's folder or name, a suite's file, or a folder to search. Exits 1 if a case is below the
    threshold, or with --gate if one has regressed, and 2 if runs ended in errors or were not made.
    """
    modes = {_list: listing, _draft: init, _merge: merge, _gate: gate}
    chosen = [mode for mode, is_chosen in modes.items() if is_chosen] or [_run]
    if len(chosen) > 1:
        raise click.UsageError("Choose one of --list, --init, --merge and --gate.")
    raise SystemExit(chosen[0](_Options(paths or (Path(),), **given)))


def _list(asked: _Options) -> int:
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


def _draft(asked: _Options) -> int:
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


def _run(asked: _Options) -> int:
    suites, cases = _runnable(asked)
    if not cases:
        hint = "None fits --case and --tag." if suites.cases else "`skillyard eval --init` drafts some."
        raise UnusableInput(f"There are no cases to run. {hint}")
    planned = plan.make(cases, suites.files, _runners(asked), _plan_options(asked))
    if not (folder := _prepare(asked, planned)):
        return 0
    spending.make_runs(planned, folder, asked.jobs, asked.caps)
    return _report(planned.result, folder, asked.flags.is_json)


def _gate(asked: _Options) -> int:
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
        planned = plan.make(touched.cases, suites.files, runners, _plan_options(asked, among_siblings=True))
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


def _merge(asked: _Options) -> int:
    result = store.merged(asked.paths)
    if asked.output:
        store.require_unused(asked.output)
    folder = None if asked.flags.dry_run else asked.output or store.new_folder(root_of(Path.cwd()))
    if folder:
        store.write(folder, result)
    return _report(result, folder, asked.flags.is_json)


def _chosen(asked: _Options, suites: Suites) -> list[Case]:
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


def _runnable(asked: _Options) -> tuple[Suites, list[Case]]:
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


def _plan_options(asked: _Options, among_siblings: bool = False) -> plan.Options:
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


def _runners(asked: _Options) -> list[tuple[Runner, Runner]]:
    """Each with its judge."""
    agents = list(dict.fromkeys(asked.agents or [built_in.ID]))
    models: list[str | None] = [*dict.fromkeys(asked.models)] or [None]
    if len(agents) > 1 and len(models) > 1:
        raise click.UsageError("Repeat --agent or --model, but not both: which model is for which agent?")
    return [_with_judge(asked, agent, model) for agent in agents for model in models]


def _with_judge(asked: _Options, agent: str, model: str | None) -> tuple[Runner, Runner]:
    runner = spending.runner(agent, model, asked.base_url)
    if asked.judge_agent not in (None, agent):
        return runner, spending.runner(asked.judge_agent or agent, asked.judge_model, None)
    return runner, spending.runner(agent, asked.judge_model, asked.base_url) if asked.judge_model else runner


def _prepare(asked: _Options, planned: plan.Plan, more: str = "") -> Path | None:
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


def _decide(asked: _Options, first: plan.Plan, folder: Path) -> Decision:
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
        say_json(formats.as_data(result))
    else:
        print_result(result)
    for warning in summary.warnings(result):
        warn(warning)
    if folder:
        say(f"Report: {short_path(folder / store.REPORT_FILE)}", err=is_json)
    return 1 if "failed" in statuses else 2 if "error" in statuses else 0

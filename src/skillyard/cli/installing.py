"""What the commands that change the installed skills add to the common flow."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from skillyard.changes.plan import Change
from skillyard.cli import reports
from skillyard.cli.changing import ChangeFlags, carry_out, print_diff, say_done, settle, turn_to_write
from skillyard.cli.summary import print_summary
from skillyard.cli.terminal import say, say_json
from skillyard.errors import Refusal
from skillyard.install.resolver import SourceResolver
from skillyard.inventory.project import Project
from skillyard.planning.draft import Draft
from skillyard.planning.drafted_rules import changed_rules
from skillyard.planning.job import Job
from skillyard.planning.report import Effect, Report
from skillyard.util.wording import printable


def resolver_for(project: Project) -> SourceResolver:
    return SourceResolver(project, _show_progress if sys.stderr.isatty() else None)


def compile_changed_rules(draft: Draft) -> None:
    """For the end of a job that may have installed, updated or removed rules."""
    if changed_rules(draft):
        from skillyard.workspace.compiling import sync_rules  # most jobs need not load the compiler

        sync_rules(draft)


def _show_progress(line: str) -> None:
    width = shutil.get_terminal_size().columns - 1
    click.echo(f"\r\x1b[K{printable(line)[:width]}\r", nl=False, err=True)


def run_job(
    job: Job,
    flags: ChangeFlags,
    *,
    idle: str,
    diff: bool = False,
    epilogue: Callable[[Report], dict[str, Any]] | None = None,
    if_blocked: Callable[[Report], bool] | None = None,
) -> None:
    """Exits 1 unless all was done. `epilogue` may print more, and returns further fields for the JSON.

    `if_blocked` is called once the audit's findings are shown, and tells whether it found another way.
    """
    report, shown, is_idle = _carry_out(job, flags, diff)
    if report.blocked:
        if flags.is_json:
            say_json(reports.report_json(report))
        else:
            reports.print_blocked(report)
        if if_blocked and if_blocked(report):
            return
        raise SystemExit(1)
    if not flags.dry_run:
        for conflicts in report.conflicts.values():
            conflicts.lay_out()
    if flags.output_format == "markdown":
        print_summary(report)
    if flags.output_format == "text":
        if report.effects != shown:
            reports.print_effects(report)
        _print_outcome(report, job.project, flags, idle if is_idle else None)
    more = epilogue(report) if epilogue else {}
    if flags.is_json:
        say_json({**reports.report_json(report), **more})
    if not report.is_complete:
        raise SystemExit(1)


def _carry_out(job: Job, flags: ChangeFlags, diff: bool) -> tuple[Report, list[Effect] | None, bool]:
    """Returns the report, the effects that were shown beforehand, and whether there was nothing to do."""
    settle(job.project, read_only=flags.dry_run)
    wants_plan = flags.may_ask or flags.dry_run or diff
    if not wants_plan and job.passes_audit_ahead():
        with turn_to_write(job.project.root) as writer:
            report = job.apply(writer)
        return report, None, not report.effects
    draft = _rehearse(job, flags)
    report = draft.report
    is_shown = wants_plan and flags.output_format == "text" and not draft.is_idle
    if not report.blocked:
        show = partial(_print_plan, draft, diff) if is_shown else None
        report = carry_out(flags, job.project.root, job.apply, show=show, is_idle=draft.is_idle) or report
    return report, draft.report.effects if is_shown else None, draft.is_idle


def _rehearse(job: Job, flags: ChangeFlags) -> Draft:
    """This does the fetching and auditing, so that other writers need not wait for either."""
    try:
        return job.plan()
    except Refusal:
        if flags.dry_run:
            raise
        with turn_to_write(job.project.root):  # the cause may have been another writer's work in progress
            return job.plan()


def _print_plan(draft: Draft, diff: bool) -> None:
    if diff:
        folders = {draft.installation[arrival.key].folder for arrival in draft.report.arrivals}
        steps = [step for step in draft.steps.values() if step.path in folders]
        print_diff(Change("", steps), draft.installation.project.root)
    reports.print_effects(draft.report)


def _print_outcome(report: Report, project: Project, flags: ChangeFlags, idle: str | None) -> None:
    reports.print_remarks(report.notes, "yellow")
    reports.print_remarks(report.problems, "red")
    reports.print_conflicts(report, project, laid_out=not flags.dry_run)
    if idle is None:
        say_done(flags, f"Done. `{project.command('undo')}` takes this back.")
    elif report.is_complete:
        say(idle)

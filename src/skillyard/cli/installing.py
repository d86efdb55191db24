"""The course that every command takes which changes the installed skills: plan, show, ask, apply."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from skillyard.changes.plan import Change
from skillyard.changes.writer import pending
from skillyard.cli import options, reports
from skillyard.cli.changing import print_diff, turn_to_write
from skillyard.cli.terminal import dim, say, say_json
from skillyard.errors import Refusal
from skillyard.install.resolver import SourceResolver
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.draft import Draft
from skillyard.planning.job import Job
from skillyard.planning.report import Report
from skillyard.util.wording import printable

Command = Callable[..., None]


@dataclass(frozen=True)
class ChangeFlags:
    """How the user wants a change to be made."""

    dry_run: bool
    yes: bool
    is_json: bool

    @property
    def may_ask(self) -> bool:
        return not self.yes and not self.dry_run and not self.is_json and has_terminal()


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _to_project(context: click.Context, parameter: click.Parameter, personal: bool) -> Project:
    return Project.around(Path.cwd(), personal=personal)


project_option = click.option(
    "--global",
    "-g",
    "project",
    is_flag=True,
    callback=_to_project,
    help="Your personal skills, not the project's.",
)


def change_flags(command: Command) -> Command:
    @options.dry_run
    @options.yes
    @options.output_format()
    @wraps(command)
    def with_flags(dry_run: bool, yes: bool, output_format: str, **arguments: Any) -> None:
        command(flags=ChangeFlags(dry_run, yes, output_format == "json"), **arguments)

    return with_flags


def gate_options(command: Command) -> Command:
    @click.option("--accept", multiple=True, metavar="RULE", help="Accept this audit rule's findings.")
    @click.option("--reason", default="", metavar="TEXT", help="Why. It is recorded in skillyard.toml.")
    @wraps(command)
    def with_gate(accept: tuple[str, ...], reason: str, **arguments: Any) -> None:
        if bool(accept) != bool(reason.strip()):
            raise click.UsageError("--accept and --reason go together.")
        command(gate=AuditGate(accept, reason.strip()), **arguments)

    return with_gate


def resolver_for(project: Project) -> SourceResolver:
    return SourceResolver(project, _show_progress if sys.stderr.isatty() else None)


def _show_progress(line: str) -> None:
    width = shutil.get_terminal_size().columns - 1
    click.echo(f"\r\x1b[K{printable(line)[:width]}\r", nl=False, err=True)


def scope_flag(project: Project) -> str:
    return " --global" if project.is_personal else ""


def settle(project: Project, *, read_only: bool = False) -> bool:
    """Lets a running change end and an interrupted one be settled. Returns whether none is left."""
    summaries = pending(project.root)
    if summaries and read_only:
        say(f'"{summaries[0]}" is running or was interrupted. `skillyard sync` settles that.', err=True)
        return False
    if summaries:
        with turn_to_write(project.root):
            pass
    return True


def carry_out(job: Job, flags: ChangeFlags, *, idle: str, diff: bool = False) -> Report:
    """Returns the report if there is more to say. It exits where the audit blocks, or the user declines."""
    draft = _rehearse(job, flags)
    report, shown = draft.report, None
    goes_ahead = not draft.is_idle and not report.blocked
    if goes_ahead and not flags.is_json and (flags.may_ask or flags.dry_run or diff):
        _print_plan(draft, diff)
        shown = report.effects
        if flags.may_ask:
            confirm()
    if goes_ahead and not flags.dry_run:
        with turn_to_write(job.project.root) as writer:
            report = job.apply(writer)
    if report.blocked:
        say_json(reports.report_json(report)) if flags.is_json else reports.print_blocked(report)
        raise SystemExit(1)
    for conflicts in () if flags.dry_run else report.conflicts.values():
        conflicts.lay_out()
    if not flags.is_json:
        if report.effects != shown:
            reports.print_effects(report)
        _print_outcome(report, job.project, flags, idle if draft.is_idle else None)
    return report


def conclude(report: Report, flags: ChangeFlags, **more_json: Any) -> None:
    if flags.is_json:
        say_json({**reports.report_json(report), **more_json})
    if not report.is_complete:
        raise SystemExit(1)


def confirm() -> None:
    if not click.confirm("Go ahead?", default=True):
        say("Nothing was changed.")
        raise SystemExit(1)


def _rehearse(job: Job, flags: ChangeFlags) -> Draft:
    """This does the fetching and auditing, so that other writers need not wait for either."""
    settle(job.project, read_only=flags.dry_run)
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
    reports.print_conflicts(report.conflicts, project, laid_out=not flags.dry_run)
    if idle is None:
        undo = f"Done. `{project.command('undo')}` takes this back."
        say(dim("Nothing was changed: this was a dry run." if flags.dry_run else undo))
    elif report.is_complete:
        say(idle)

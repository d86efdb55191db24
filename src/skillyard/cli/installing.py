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
from skillyard.findings.wording import printable
from skillyard.packages.draft import Draft
from skillyard.packages.job import Job
from skillyard.packages.report import Report
from skillyard.packages.screening import Screen
from skillyard.packages.site import Site
from skillyard.packages.supply import Supply

Command = Callable[..., None]


@dataclass(frozen=True)
class Manner:
    """How the user wants a change to be made."""

    dry_run: bool
    yes: bool
    is_json: bool

    @property
    def may_ask(self) -> bool:
        return not self.yes and not self.dry_run and not self.is_json and has_terminal()


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _to_site(context: click.Context, parameter: click.Parameter, personal: bool) -> Site:
    return Site.around(Path.cwd(), personal=personal)


site_option = click.option(
    "--global", "-g", "site", is_flag=True, callback=_to_site, help="Your personal skills, not the project's."
)


def manner_options(command: Command) -> Command:
    @options.dry_run
    @options.yes
    @options.output_format()
    @wraps(command)
    def with_manner(dry_run: bool, yes: bool, output_format: str, **arguments: Any) -> None:
        command(manner=Manner(dry_run, yes, output_format == "json"), **arguments)

    return with_manner


def screen_options(command: Command) -> Command:
    @click.option("--accept", multiple=True, metavar="RULE", help="Accept this audit rule's findings.")
    @click.option("--reason", default="", metavar="TEXT", help="Why. It is recorded in skillyard.toml.")
    @wraps(command)
    def with_screen(accept: tuple[str, ...], reason: str, **arguments: Any) -> None:
        if bool(accept) != bool(reason.strip()):
            raise click.UsageError("--accept and --reason go together.")
        command(screen=Screen(accept, reason.strip()), **arguments)

    return with_screen


def supply_for(site: Site) -> Supply:
    return Supply(site, _show_progress if sys.stderr.isatty() else None)


def _show_progress(line: str) -> None:
    width = shutil.get_terminal_size().columns - 1
    click.echo(f"\r\x1b[K{printable(line)[:width]}\r", nl=False, err=True)


def scope_flag(site: Site) -> str:
    return " --global" if site.is_personal else ""


def settle(site: Site, *, read_only: bool = False) -> bool:
    """Lets a running change end and an interrupted one be settled. Returns whether none is left."""
    summaries = pending(site.root)
    if summaries and read_only:
        say(f'"{summaries[0]}" is running or was interrupted. `skillyard sync` settles that.', err=True)
        return False
    if summaries:
        with turn_to_write(site.root):
            pass
    return True


def carry_out(job: Job, manner: Manner, *, idle: str, diff: bool = False) -> Report:
    """Returns the report if there is more to say. It exits where the audit blocks, or the user declines."""
    draft = _rehearse(job, manner)
    report, shown = draft.report, None
    goes_ahead = not draft.is_idle and not report.blocked
    if goes_ahead and not manner.is_json and (manner.may_ask or manner.dry_run or diff):
        _print_plan(draft, diff)
        shown = report.effects
        if manner.may_ask:
            confirm()
    if goes_ahead and not manner.dry_run:
        with turn_to_write(job.site.root) as writer:
            report = job.apply(writer)
    if report.blocked:
        say_json(reports.report_json(report)) if manner.is_json else reports.print_blocked(report)
        raise SystemExit(1)
    for conflicts in () if manner.dry_run else report.conflicts.values():
        conflicts.lay_out()
    if not manner.is_json:
        if report.effects != shown:
            reports.print_effects(report)
        _print_outcome(report, job.site, manner, idle if draft.is_idle else None)
    return report


def conclude(report: Report, manner: Manner, **more_json: Any) -> None:
    if manner.is_json:
        say_json({**reports.report_json(report), **more_json})
    if not report.is_complete:
        raise SystemExit(1)


def confirm() -> None:
    if not click.confirm("Go ahead?", default=True):
        say("Nothing was changed.")
        raise SystemExit(1)


def _rehearse(job: Job, manner: Manner) -> Draft:
    """This does the fetching and auditing, so that other writers need not wait for either."""
    settle(job.site, read_only=manner.dry_run)
    try:
        return job.plan()
    except Refusal:
        if manner.dry_run:
            raise
        with turn_to_write(job.site.root):  # the cause may have been another writer's work in progress
            return job.plan()


def _print_plan(draft: Draft, diff: bool) -> None:
    if diff:
        folders = {draft.inventory[arrival.key].folder for arrival in draft.report.arrivals}
        steps = [step for step in draft.steps.values() if step.path in folders]
        print_diff(Change("", steps), draft.inventory.site.root)
    reports.print_effects(draft.report)


def _print_outcome(report: Report, site: Site, manner: Manner, idle: str | None) -> None:
    reports.print_remarks(report.notes, "yellow")
    reports.print_remarks(report.problems, "red")
    reports.print_conflicts(report.conflicts, site, laid_out=not manner.dry_run)
    if idle is None:
        undo = f"Done. `{site.command('undo')}` takes this back."
        say(dim("Nothing was changed: this was a dry run." if manner.dry_run else undo))
    elif report.is_complete:
        say(idle)

from dataclasses import replace

import click

from skillyard.cli import options, reports
from skillyard.cli.changing import ChangeFlags, apply_change, change_flags, print_diff, settle
from skillyard.cli.gate import gate_options
from skillyard.cli.installing import resolver_for, run_job
from skillyard.cli.terminal import say, say_json
from skillyard.install import syncing
from skillyard.install.branches import resolution
from skillyard.inventory.installation import Installation
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.draft import Draft
from skillyard.planning.job import Job
from skillyard.util.wording import joined
from skillyard.workspace.compiling import sync_rules

_IN_SYNC = "Everything is in sync."


@click.command()
@click.option("--frozen", is_flag=True, help="Install exactly what is locked, or fail and change nothing.")
@click.option("--check", is_flag=True, help="Change nothing, fetch nothing, and exit 1 on any drift.")
@click.option("--resolve", is_flag=True, help="First settle git's merge conflicts in the toml and the lock.")
@options.project
@gate_options
@change_flags
def command(
    frozen: bool, check: bool, resolve: bool, project: Project, gate: AuditGate, flags: ChangeFlags
) -> None:
    """Make the disk match the toml and the lock, link every skill, and compile the rules. Edits are kept."""
    if resolve and (check or frozen):
        raise click.UsageError("--resolve changes the lock, so it cannot go with --check or --frozen.")
    if resolve and not _resolve(project, flags):
        return
    if check:
        _check(project, flags)
        return
    resolver = resolver_for(project)

    def work(draft: Draft) -> None:
        syncing.sync(draft, resolver, frozen=frozen)
        sync_rules(draft)

    job = Job("sync", project, work, gate=gate)
    run_job(job, replace(flags, yes=True), idle=_IN_SYNC)


def _resolve(project: Project, flags: ChangeFlags) -> bool:
    """Returns whether the files can be read now."""
    change = resolution(project)
    if apply_change(flags, project.root, change, again=lambda: resolution(project)):
        names = joined([step.path.name for step in change.steps])
        say(f"Kept both branches' changes in {names}. `git add` marks that as resolved.", err=True)
        return True
    if change.steps and flags.is_json:
        say_json({"resolves": [str(step.path) for step in change.steps]})
    else:
        print_diff(change, project.root)
    return not change.steps


def _check(project: Project, flags: ChangeFlags) -> None:
    is_settled = settle(project, read_only=True)
    draft = Draft(Installation(project))
    syncing.check(draft, resolver_for(project))
    sync_rules(draft)
    in_sync = is_settled and draft.is_idle and draft.report.is_complete
    if flags.is_json:
        say_json({"in_sync": in_sync, **reports.report_json(draft.report)})
    else:
        reports.print_remarks(reports.still_to_do(draft.report), "red")
        if in_sync:
            say(_IN_SYNC)
    if not in_sync:
        raise SystemExit(1)

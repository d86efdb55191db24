from dataclasses import replace

import click

from skillyard.cli import reports
from skillyard.cli.changing import print_diff, turn_to_write
from skillyard.cli.installing import (
    Manner,
    carry_out,
    conclude,
    manner_options,
    screen_options,
    settle,
    site_option,
    supply_for,
)
from skillyard.cli.terminal import say, say_json
from skillyard.findings.wording import joined
from skillyard.packages import syncing
from skillyard.packages.draft import Draft
from skillyard.packages.inventory import Inventory
from skillyard.packages.job import Job
from skillyard.packages.screening import Screen
from skillyard.packages.site import Site
from skillyard.workspace.compiling import sync_rules

_IN_SYNC = "Everything is in sync."


@click.command()
@click.option("--frozen", is_flag=True, help="Install exactly what is locked, or fail and change nothing.")
@click.option("--check", is_flag=True, help="Change nothing, fetch nothing, and exit 1 on any drift.")
@click.option("--resolve", is_flag=True, help="First settle git's merge conflicts in the toml and the lock.")
@site_option
@screen_options
@manner_options
def command(frozen: bool, check: bool, resolve: bool, site: Site, screen: Screen, manner: Manner) -> None:
    """Make the disk match the toml and the lock, link every skill, and compile the rules. Edits are kept."""
    if resolve and (check or frozen):
        raise click.UsageError("--resolve changes the lock, so it cannot go with --check or --frozen.")
    if resolve and not _resolve(site, manner):
        return
    if check:
        _check(site, manner)
        return
    supply = supply_for(site)

    def work(draft: Draft) -> None:
        syncing.sync(draft, supply, frozen=frozen)
        sync_rules(draft)

    job = Job("sync", site, work, screen=screen)
    conclude(carry_out(job, replace(manner, yes=True), idle=_IN_SYNC), manner)


def _resolve(site: Site, manner: Manner) -> bool:
    """Returns whether the files can be read now."""
    from skillyard.packages.branches import resolution  # tomlkit is slow to import

    if manner.dry_run:
        change = resolution(site)
        if change.steps and manner.is_json:
            say_json({"resolves": [str(step.path) for step in change.steps]})
        else:
            print_diff(change, site.root)
        return not change.steps
    with turn_to_write(site.root) as writer:
        writer.apply(change := resolution(site))
    if names := [step.path.name for step in change.steps]:
        say(f"Kept both branches' changes in {joined(names)}. `git add` marks that as resolved.", err=True)
    return True


def _check(site: Site, manner: Manner) -> None:
    is_settled = settle(site, read_only=True)
    draft = Draft(Inventory(site))
    syncing.check(draft, supply_for(site))
    sync_rules(draft)
    in_sync = is_settled and draft.is_idle and draft.report.is_complete
    if manner.is_json:
        say_json({"in_sync": in_sync, **reports.report_json(draft.report)})
    else:
        reports.print_remarks([*draft.report.problems, *reports.still_to_do(draft.report)], "red")
        if in_sync:
            say(_IN_SYNC)
    if not in_sync:
        raise SystemExit(1)

from dataclasses import replace

import click

from skillyard.cli import reports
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
@site_option
@screen_options
@manner_options
def command(frozen: bool, check: bool, site: Site, screen: Screen, manner: Manner) -> None:
    """Make the disk match the toml and the lock, link every skill, and compile the rules. Edits are kept."""
    if check:
        _check(site, manner)
        return
    supply = supply_for(site)

    def work(draft: Draft) -> None:
        syncing.sync(draft, supply, frozen=frozen)
        sync_rules(draft)

    job = Job("sync", site, work, screen=screen)
    conclude(carry_out(job, replace(manner, yes=True), idle=_IN_SYNC), manner)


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

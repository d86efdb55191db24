from typing import Any

import click

from skillyard.cli import options, reports
from skillyard.cli.installing import settle, site_option, supply_for
from skillyard.cli.terminal import Styled, Text, dim, say, say_json, say_table
from skillyard.packages import syncing
from skillyard.packages.draft import Draft
from skillyard.packages.inventory import Inventory
from skillyard.packages.site import Site
from skillyard.packages.status import Standing, State
from skillyard.packages.supply import origin
from skillyard.sources import credentials

_COLOURS = {State.INSTALLED: "green", State.HAND_WRITTEN: "cyan", State.EDITED: "yellow"}


@click.command()
@site_option
@options.output_format()
def command(site: Site, output_format: str) -> None:
    """List the installed skills, with their sources and your edits."""
    settle(site)
    draft = Draft(Inventory(site))
    standings = syncing.check(draft, supply_for(site))
    to_do = [*draft.report.problems, *reports.still_to_do(draft.report)]
    if output_format == "json":
        say_json({"skills": list(map(_describe, standings)), "drift": list(map(reports.as_json, to_do))})
        return
    if standings:
        say_table(["skill", "state", "source"], map(_cells, standings))
    else:
        say("No skills are installed. Add one with `skillyard add SOURCE`.")
    if to_do:
        say()
        reports.print_remarks(to_do, "yellow")


def _describe(standing: Standing) -> dict[str, Any]:
    skill, locked = standing.skill, standing.skill.locked
    return {
        "name": skill.key,
        "path": str(skill.folder),
        "state": standing.state,
        "source": locked and credentials.public(locked.source),
        "revision": locked and locked.revision,
        "edits": skill.edits,
    }


def _cells(standing: Standing) -> list[Text]:
    skill, state = standing.skill, standing.state
    return [
        skill.key,
        Styled(state, _COLOURS.get(state, "red")),
        dim(origin(skill.locked) if skill.locked else ""),
    ]

from typing import Any

import click

from skillyard.cli import options, reports
from skillyard.cli.changing import settle
from skillyard.cli.installing import resolver_for
from skillyard.cli.terminal import Styled, Text, dim, say, say_json, say_table
from skillyard.install import syncing
from skillyard.install.resolver import origin
from skillyard.install.status import SkillStatus, State
from skillyard.inventory.installation import Installation
from skillyard.inventory.project import Project
from skillyard.planning.draft import Draft
from skillyard.util import credentials

_COLOURS = {
    State.INSTALLED: "green",
    State.PATCHED: "green",
    State.HAND_WRITTEN: "cyan",
    State.EDITED: "yellow",
}


@click.command()
@options.project
@options.output_format()
def command(project: Project, output_format: str) -> None:
    """List the installed skills, with their sources and your edits."""
    settle(project)
    draft = Draft(Installation(project))
    statuses = syncing.check(draft, resolver_for(project))
    to_do = reports.still_to_do(draft.report)
    if output_format == "json":
        say_json({"skills": list(map(_describe, statuses)), "drift": list(map(reports.as_json, to_do))})
        return
    if statuses:
        say_table(["skill", "state", "source"], map(_cells, statuses))
    else:
        say("No skills are installed. Add one with `skillyard add SOURCE`.")
    if to_do:
        say()
        reports.print_remarks(to_do, "yellow")


def _describe(status: SkillStatus) -> dict[str, Any]:
    skill, locked = status.skill, status.skill.locked
    return {
        "name": skill.key,
        "path": str(skill.folder),
        "state": status.state,
        "source": locked and credentials.public(locked.source),
        "revision": locked and locked.revision,
        "edits": skill.edits,
    }


def _cells(status: SkillStatus) -> list[Text]:
    skill, state = status.skill, status.state
    return [
        skill.key,
        Styled(state, _COLOURS.get(state, "red")),
        dim(origin(skill.locked) if skill.locked else ""),
    ]

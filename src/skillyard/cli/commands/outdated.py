from typing import Any

import click

from skillyard.cli import options, reports
from skillyard.cli.changing import settle
from skillyard.cli.installing import resolver_for
from skillyard.cli.terminal import Text, dim, say, say_json, say_table
from skillyard.install.comparing import Newer, outdated
from skillyard.install.resolver import short_revision
from skillyard.inventory.installation import Installation
from skillyard.inventory.project import Project
from skillyard.util.wording import joined


@click.command()
@options.project
@options.output_format()
def command(project: Project, output_format: str) -> None:
    """List the skills whose source has changed. Exits 1 if there are any."""
    settle(project)
    newer, unchecked = outdated(Installation(project), resolver_for(project))
    if output_format == "json":
        say_json({"skills": list(map(_describe, newer)), "problems": list(map(reports.as_json, unchecked))})
    else:
        if newer:
            say_table(["skill", "locked", "latest", "changed"], map(_cells, newer))
            say(dim(f"`{project.command('update')}` takes these changes and keeps your edits."))
        reports.print_remarks(unchecked, "red")
        if not newer and not unchecked:
            say("Everything is up to date.")
    if newer or unchecked:
        raise SystemExit(1)


def _describe(item: Newer) -> dict[str, Any]:
    return {
        "name": item.key,
        "locked": item.locked.revision,
        "latest": item.latest.revision,
        "files": item.files,
    }


def _cells(item: Newer) -> list[Text]:
    return [item.key, short_revision(item.locked), short_revision(item.latest), joined(list(item.files), 3)]

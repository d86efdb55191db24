from typing import Any

import click

from skillyard.cli import options, reports
from skillyard.cli.installing import settle, site_option, supply_for
from skillyard.cli.terminal import Text, dim, say, say_json, say_table
from skillyard.findings.wording import joined
from skillyard.packages.comparing import Newer, outdated
from skillyard.packages.inventory import Inventory
from skillyard.packages.site import Site
from skillyard.packages.supply import short_revision


@click.command()
@site_option
@options.output_format()
def command(site: Site, output_format: str) -> None:
    """List the skills whose source has changed. Exits 1 if there are any."""
    settle(site)
    newer, unchecked = outdated(Inventory(site), supply_for(site))
    if output_format == "json":
        say_json({"skills": list(map(_describe, newer)), "problems": list(map(reports.as_json, unchecked))})
    else:
        if newer:
            say_table(["skill", "locked", "latest", "changed"], map(_cells, newer))
            say(dim(f"`{site.command('update')}` takes these changes and keeps your edits."))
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

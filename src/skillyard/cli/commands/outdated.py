from dataclasses import asdict
from typing import Any

import click

from skillyard.cli import options, reports
from skillyard.cli.changing import settle
from skillyard.cli.installing import resolver_for
from skillyard.cli.terminal import Styled, Text, bold, dim, say, say_json, say_table
from skillyard.install.outdated import Newer, Outdated, SourceNews, outdated
from skillyard.install.resolver import short_revision
from skillyard.inventory.installation import Installation
from skillyard.inventory.project import Project
from skillyard.planning.draft import Draft
from skillyard.util.wording import joined


@click.command()
@options.project
@options.output_format()
def command(project: Project, output_format: str) -> None:
    """List what `update` would change, and exit 1 if there is anything.

    It also names a newer tag that a range or a pin holds back.
    """
    settle(project)
    found = outdated(Draft(Installation(project)), resolver_for(project))
    if output_format == "json":
        say_json(
            {
                "skills": list(map(_describe, found.skills)),
                "sources": list(map(asdict, found.sources)),
                "problems": list(map(reports.as_json, found.unchecked)),
            }
        )
    else:
        _print(found, project)
    if found.has_update or found.unchecked:
        raise SystemExit(1)


def _print(found: Outdated, project: Project) -> None:
    for news in found.sources:
        _print_source(news)
    if found.skills:
        say_table(["skill", "locked", "latest", "changed"], map(_cells, found.skills))
    if found.has_update:
        say(dim(f"`{project.command('update')}` takes these changes and keeps your edits."))
    if any(news.outside for news in found.sources):
        say(dim("To go past a range or a pin, change what follows `#` in skillyard.toml, and run `sync`."))
    reports.print_remarks(found.unchecked, "red")
    if not found.has_update and not found.unchecked:
        say("Everything is up to date.")


def _print_source(news: SourceNews) -> None:
    say(bold(news.source), dim(f"  at {news.locked}" if news.locked else ""))
    lines = {
        "newest in range": news.inside,
        "newest outside": news.outside,
        "added": joined(news.added),
        "renamed": joined([f"{old} to {new}" for old, new in news.renamed.items()]),
        "retired": joined(news.retired),
    }
    for label, text in lines.items():
        if text:
            say("  ", Styled(f"{label:17}", "yellow"), text)


def _describe(item: Newer) -> dict[str, Any]:
    return {
        "name": item.key,
        "locked": item.locked.revision,
        "latest": item.latest.revision,
        "files": item.files,
    }


def _cells(item: Newer) -> list[Text]:
    return [item.key, short_revision(item.locked), short_revision(item.latest), joined(list(item.files), 3)]

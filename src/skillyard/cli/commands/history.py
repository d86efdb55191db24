from typing import Any

import click

from skillyard.changes.history import Entry, history
from skillyard.cli import options
from skillyard.cli.changing import settle
from skillyard.cli.terminal import Text, dim, say, say_json, say_table
from skillyard.inventory.project import Project


@click.command()
@options.project
@options.output_format()
def command(project: Project, output_format: str) -> None:
    """List the changes that Skillyard made here, newest first."""
    settle(project)
    entries = history(project.root)
    if output_format == "json":
        say_json({"changes": [_describe(entry) for entry in entries]})
    elif entries:
        say_table(["id", "when", "change"], map(_cells, entries), right={0})
    else:
        say("Skillyard has changed nothing here.")


def _describe(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "time": entry.time.isoformat() if entry.time else None,
        "summary": entry.summary,
        "paths": [str(path) for path in entry.paths],
        "undone": entry.undone,
        "undoes": entry.undoes,
        "problem": entry.problem,
    }


def _cells(entry: Entry) -> list[Text]:
    when = f"{entry.time.astimezone():%Y-%m-%d %H:%M}" if entry.time else "?"
    summary = entry.problem or entry.summary
    return [str(entry.id), when, dim(f"{summary} (undone)") if entry.undone else summary]

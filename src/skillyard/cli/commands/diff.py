import click

from skillyard.changes.diff import diff
from skillyard.changes.plan import Change
from skillyard.cli import options
from skillyard.cli.changing import print_diff, settle
from skillyard.cli.installing import resolver_for
from skillyard.cli.surveying import skill_names
from skillyard.cli.terminal import say, say_json
from skillyard.install.status import all_edits, local_edits
from skillyard.inventory.installation import Installation
from skillyard.inventory.project import Project


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...", shell_complete=skill_names)
@options.project
@options.output_format()
def command(names: tuple[str, ...], project: Project, output_format: str) -> None:
    """Show your edits to installed skills, with those that a patch records.

    For what has changed in their sources, use `skillyard update --dry-run`.
    """
    settle(project)
    installation = Installation(project)
    steps = local_edits(installation, resolver_for(project), names)
    if output_format == "json":
        skills = [
            {
                "name": key,
                "edits": all_edits(installation[key]),
                "diff": diff(Change("", [step]), project.root),
            }
            for key, step in steps.items()
        ]
        say_json({"skills": skills})
    elif steps:
        print_diff(Change("", list(steps.values())), project.root)
    else:
        say("There are no edits.")

import click

from skillyard.changes.diff import diff
from skillyard.changes.plan import Change
from skillyard.cli import options
from skillyard.cli.changing import print_diff
from skillyard.cli.completion import skill_names
from skillyard.cli.installing import settle, site_option, supply_for
from skillyard.cli.terminal import say, say_json
from skillyard.packages.comparing import local_edits
from skillyard.packages.inventory import Inventory
from skillyard.packages.site import Site


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...", shell_complete=skill_names)
@site_option
@options.output_format()
def command(names: tuple[str, ...], site: Site, output_format: str) -> None:
    """Show your edits to installed skills.

    For what has changed in their sources, use `skillyard update --dry-run`.
    """
    settle(site)
    inventory = Inventory(site)
    steps = local_edits(inventory, supply_for(site), names)
    if output_format == "json":
        skills = [
            {"name": key, "edits": inventory[key].edits, "diff": diff(Change("", [step]), site.root)}
            for key, step in steps.items()
        ]
        say_json({"skills": skills})
    elif steps:
        print_diff(Change("", list(steps.values())), site.root)
    else:
        say("There are no edits.")

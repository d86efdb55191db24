from pathlib import Path

import click

from skillyard.cli import options
from skillyard.cli.item_views import print_broken, print_items
from skillyard.cli.terminal import dim, say, say_json
from skillyard.inventory.inventory import Inventory
from skillyard.workspace import views


@click.command()
@click.argument("place", metavar="[PATH]", default=".", type=options.WORKSPACE_PATH)
@options.output_format()
def command(place: Path, output_format: str) -> None:
    """Show the rules, memories and skills that apply to a file or folder, nearest first."""
    inventory = Inventory.load(Path.cwd())
    path = inventory.path_of(Path.cwd() / place)
    items = inventory.at(path)
    inherited = inventory.inherited(path) if (inventory.root / path).is_dir() else []
    for_some_files = [item for item in inherited if not item.applies_to(path)]
    if output_format == "json":
        further = [views.summary(inventory, item) for item in for_some_files]
        say_json({"path": path, **views.listing(inventory, items), "for_some_files": further})
        return
    print_items(items)
    if for_some_files:
        say(dim("Only for files that match:"))
        print_items(for_some_files)
    elif not items:
        say("Nothing applies here yet. `skillyard rule create NAME` makes a rule.")
    print_broken(inventory, inventory.broken)

from pathlib import Path

import click

from skillyard.cli import options
from skillyard.cli.item_views import print_broken, print_existing, print_items
from skillyard.cli.terminal import dim, say, say_json
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Kind
from skillyard.planning.existing import existing_rules
from skillyard.util.globs import reaches_into
from skillyard.workspace import views


@click.command()
@click.argument("place", metavar="[PATH]", default=".", type=options.WORKSPACE_PATH)
@options.output_format()
def command(place: Path, output_format: str) -> None:
    """Show the rules, memories and skills that apply to a file or folder, nearest first."""
    inventory = Inventory.load(Path.cwd())
    path = inventory.path_of(Path.cwd() / place)
    items = inventory.at(path)
    is_folder = (inventory.root / path).is_dir()
    for_some_files = [
        rule
        for rule in inventory.of_kind(Kind.RULE)
        if is_folder and not rule.applies_to(path) and reaches_into(rule.path, rule.patterns, path)
    ]
    existing = [
        rule
        for rule in existing_rules(inventory.scans[0])
        if rule.applies_to(path) or (is_folder and reaches_into(rule.path, rule.about.patterns, path))
    ]
    if output_format == "json":
        further = [views.summary(inventory, item) for item in for_some_files]
        listed = {"path": path, **views.listing(inventory, items), "for_some_files": further}
        say_json(listed | {"existing": [views.existing(inventory, rule) for rule in existing]})
        return
    print_items(items)
    if for_some_files:
        say(dim("Only for files that match:"))
        print_items(for_some_files)
    print_existing(inventory, existing)
    if not items and not for_some_files and not existing:
        say("Nothing applies here yet. `skillyard rule create NAME` makes a rule.")
    print_broken(inventory, inventory.broken)

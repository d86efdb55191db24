"""Prints skills, rules and memories."""

import sys
from collections.abc import Iterable, Sequence

import click

from skillyard.cli.terminal import Styled, Text, bold, dim, say, say_table, shortened
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import PERSONAL, Broken, Item, Kind, Origin, Standing
from skillyard.skill.saved import decode

_ABOUT_WIDTH = 60


def print_items(items: Sequence[Item]) -> None:
    if items:
        say_table(["at", "kind", "name", "terms", "about"], map(_row, items))


def print_broken(inventory: Inventory, broken: Iterable[Broken]) -> None:
    for one in broken:
        say(Styled(inventory.shown(one.file), "red", bold=True), ": ", one.cause, err=True)


def print_text(data: bytes) -> None:
    """A pipe gets the very bytes, so that they can be edited and handed back."""
    if not sys.stdout.isatty():
        click.echo(data, nl=False)
        return
    for line in decode(data).text.removesuffix("\n").split("\n"):
        say(line.removesuffix("\r"))


def _row(item: Item) -> list[Text]:
    place = PERSONAL if item.personal else item.path or "."
    about = shortened(item.description or item.body[: 4 * _ABOUT_WIDTH], _ABOUT_WIDTH, "...")
    return [place, item.kind, bold(item.name), dim(_terms(item)), about]


def _terms(item: Item) -> str:
    terms = ["private"] if item.standing is Standing.PRIVATE and not item.personal else []
    if item.kind is Kind.RULE:
        terms += [item.priority, *item.globs]
    elif origin := {Origin.TEMPLATE: "template", Origin.REFERENCE: "installed"}.get(item.source.origin):
        terms.append(origin)
    return " ".join(terms)

"""Prints skills, rules and memories."""

import sys
from collections.abc import Iterable, Sequence

import click

from skillyard.agents.editors import EDITORS, Editor
from skillyard.cli.terminal import Styled, Text, bold, dim, say, say_table, shortened
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import PERSONAL, Broken, Item, Kind, Origin, Standing
from skillyard.planning.existing import ExistingRule
from skillyard.skill.saved import decode
from skillyard.util.wording import joined

_ABOUT_WIDTH = 60


def print_items(items: Sequence[Item]) -> None:
    if items:
        say_table(["at", "kind", "name", "terms", "about"], map(_row, items))


def print_existing(inventory: Inventory, rules: Sequence[ExistingRule]) -> None:
    if not rules:
        return
    say(dim("In the agents' own files:"))
    say_table(["file", "applies", "agents", "about"], (_existing_row(inventory, rule) for rule in rules))
    if any(isinstance(reader, Editor) for rule in rules for reader in rule.readers):
        say(dim(f"What {joined(list(EDITORS))} get is from their documentation."))
    if any(rule.is_for_import for rule in rules):
        say(dim("`skillyard import --rules` brings the rule files to every agent."))


def _existing_row(inventory: Inventory, rule: ExistingRule) -> list[Text]:
    terms = " ".join(rule.about.globs) or ("unreadable" if rule.about.unusable else rule.when)
    about = rule.about.unusable or rule.about.description or rule.body[: 4 * _ABOUT_WIDTH]
    if rule.folder and rule.is_misnamed:
        about = f"not loaded, since its name does not end in {rule.folder.suffix}"
    return [
        bold(inventory.shown(rule.file)),
        dim(f"private {terms}" if rule.is_private else terms),
        " ".join(reader.id for reader in rule.readers) or "none",
        shortened(about, _ABOUT_WIDTH, "..."),
    ]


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

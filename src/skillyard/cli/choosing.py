"""Finding the source that the user means, and the skills that they want from it."""

import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import click

from skillyard.cli.changing import ChangeFlags
from skillyard.cli.terminal import Styled, Text, dim, say, say_json, say_table, shortened
from skillyard.errors import UnusableInput
from skillyard.install.adding import MAX_NAMES_SHOWN, Request, named, names_in
from skillyard.install.needs import missing_siblings
from skillyard.install.resolver import SourceResolver
from skillyard.inventory.project import Project
from skillyard.sources import catalogs
from skillyard.sources.fetcher import Offer, OfferedSkill
from skillyard.sources.source import Source, parse
from skillyard.util.wording import counted, joined, printable


def offer_for(spelling: str, resolver: SourceResolver) -> Offer:
    is_name = catalogs.is_bare_name(spelling) and not os.path.isdir(spelling)
    source = _looked_up(spelling, resolver) if is_name else parse(spelling, Path.cwd(), resolver.project.root)
    offer = resolver.offer(source)
    if not offer.skills and not offer.plugins_elsewhere:
        raise UnusableInput(f"There is no SKILL.md in {offer.source}.")
    return offer


def print_offer(offer: Offer, is_json: bool) -> None:
    try:
        plugins = offer.plugins_elsewhere
    except UnusableInput as error:  # the skills can be had without the manifest
        say(Styled("Its plugins cannot be listed: ", "yellow"), str(error), err=True)
        plugins = []
    if is_json:
        listed = [
            {"name": p.name, "description": p.description, "source": p.source and str(p.source)}
            | {"problem": p.problem}
            for p in plugins
        ]
        skills = list(map(asdict, offer.skills))
        say_json(
            {"source": str(offer.source), "revision": offer.revision, "skills": skills, "plugins": listed}
        )
        return
    if offer.skills:
        _print_skills(offer, numbered=False)
    if plugins:
        say_table(
            ["plugin", "kept in"],
            [[p.name, Styled(p.problem, "yellow") if p.problem else str(p.source)] for p in plugins],
        )
        say(dim(_how_to_take_a_plugin(offer)))


def _how_to_take_a_plugin(offer: Offer) -> str:
    source = shlex.quote(str(replace(offer.source, skill="PLUGIN")))
    return f"Take a plugin's skills with `skillyard add {source}`."


def _print_skills(offer: Offer, *, numbered: bool) -> None:
    names = [skill.name for skill in offer.skills]
    labels = [skill.path if names.count(skill.name) > 1 else skill.name for skill in offer.skills]
    room = max(30, shutil.get_terminal_size().columns - max(map(len, labels)) - 8)
    rows: list[list[Text]] = [
        [label, _about(skill, room)] for label, skill in zip(labels, offer.skills, strict=True)
    ]
    if numbered:
        say_table(["", "skill", "description"], [[dim(str(n)), *row] for n, row in enumerate(rows, 1)])
    else:
        say_table(["skill", "description"], rows)


def request_for(
    offer: Offer, names: Sequence[str], everything: bool, alias: str | None, flags: ChangeFlags
) -> Request:
    if not offer.skills:
        plugins = joined([plugin.name for plugin in offer.plugins_elsewhere], MAX_NAMES_SHOWN)
        raise UnusableInput(
            f"{offer.source} has no skills of its own, only plugins that are kept elsewhere: {plugins}.\n"
            + _how_to_take_a_plugin(offer)
        )
    if not names and not everything and len(offer.skills) > 1:
        names = _ask_which(offer, flags)
        everything = names == ["all"]
    if everything:
        broken = [skill for skill in offer.skills if skill.problem]
        for skill in broken:
            offer.check_safe(skill)
        request = Request(offer, [skill for skill in offer.skills if not skill.problem], skipped=broken)
    else:
        request = Request(offer, named(offer, names) if names else offer.skills)
    if alias is not None and len(request.skills) != 1:
        raise click.UsageError("--as names one skill. Choose it with --skill.")
    return replace(request, alias=alias)


def with_siblings(request: Request, project: Project) -> Request:
    """Offers the skills that the chosen ones link to, and then those that these link to."""
    siblings = missing_siblings(request.offer, request.skills, project.skills_folder(request.path))
    names = printable(joined([sibling.name for sibling in siblings]))
    if siblings and click.confirm(f"What you chose links to {names}. Add that too?", default=True):
        return with_siblings(replace(request, skills=[*request.skills, *siblings]), project)
    return request


def _looked_up(name: str, resolver: SourceResolver) -> Source:
    found = resolver.look_up(name)
    for catalog, cause in found.unreachable.items():
        say(Styled(f"The catalog {catalog} was not searched: ", "yellow"), cause, err=True)
    if not found.entries:
        raise UnusableInput(
            f"No catalog has a skill called {name}. Give its source, such as OWNER/REPO or ./{name}."
        )
    first, *others = found.entries
    also = f" It is also at {joined([str(entry.source) for entry in others])}." if others else ""
    say(f"Found {first.name} in the catalog {first.catalog}.", dim(also), err=True)
    return first.source


def _ask_which(offer: Offer, flags: ChangeFlags) -> list[str]:
    if not flags.may_ask:
        count = counted(len(offer.skills), "skill")
        raise UnusableInput(
            f"{offer.source} has {count}: {names_in(offer)}.\nChoose with --skill NAME, or --all."
        )
    _print_skills(offer, numbered=True)
    words = click.prompt("Which? (numbers, names, or all)").replace(",", " ").split()
    by_number = {str(number): skill.path or skill.name for number, skill in enumerate(offer.skills, 1)}
    return [by_number.get(word, word) for word in words] or _ask_which(offer, flags)


def _about(skill: OfferedSkill, room: int) -> Text:
    return Styled(skill.problem, "yellow") if skill.problem else shortened(skill.description, room)

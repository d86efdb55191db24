"""Catalogs: the sources in which a bare name is looked up, and which `search --catalogs` covers."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import Struct

from skillyard.errors import SkillyardError, UnusableInput
from skillyard.sources.fetcher import Fetcher
from skillyard.sources.offer import Offer
from skillyard.sources.places import Place
from skillyard.sources.selection import without_other_versions
from skillyard.sources.source import Source, parse

if TYPE_CHECKING:
    from skillyard.search.ranking import Match

DEFAULT_CATALOGS = ("github:openai/plugins", "github:anthropics/skills")


class CatalogEntry(Struct, frozen=True):
    name: str
    description: str
    source: Source
    """Offers this skill, or the skills of this plugin, and no other."""
    catalog: str


class Found(Struct):
    entries: list[CatalogEntry] = []
    """In the order of the catalogs, so the first is the one to choose."""
    unreachable: dict[str, str] = {}
    """The catalogs that could not be read, with the cause."""


def is_bare_name(spelling: str) -> bool:
    return bool(re.fullmatch(r"[^\W_][\w-]*", spelling.strip()))


def entries(fetcher: Fetcher, catalogs: Sequence[str]) -> Found:
    """The skills of each catalog, and the plugins that it lists from other repositories."""
    found = Found()
    for number, spelling in enumerate(catalogs, 1):
        label = f"catalog {number}"  # a spelling that does not parse may hold a password
        try:
            label = str(catalog := parse(spelling, fetcher.root, fetcher.root))
            offer = fetcher.offer(catalog)
            found.entries += _skills(offer, label)
            for plugin in offer.plugins_elsewhere:
                if plugin.source:
                    found.entries.append(CatalogEntry(plugin.name, plugin.description, plugin.source, label))
        except SkillyardError as error:
            found.unreachable[label] = str(error)
    return found


def search(
    fetcher: Fetcher, catalogs: Sequence[str] | None, text: str, limit: int
) -> tuple[list["Match"], dict[str, str]]:
    """The best matches, with the source as key and the catalog as payload, and the unreachable catalogs."""
    from skillyard.search.ranking import Document, InMemoryIndex  # installing needs no search

    if catalogs is not None and not catalogs:
        raise UnusableInput("`catalogs` in skillyard.toml is empty, so there is nothing to search.")
    found = entries(fetcher, catalogs or DEFAULT_CATALOGS)
    if found.unreachable and not found.entries:
        causes = (f"{address}: {cause}" for address, cause in found.unreachable.items())
        raise UnusableInput("\n".join(["No catalog gave a skill to search.", *causes]))
    by_source = {str(entry.source): entry for entry in found.entries}
    documents = (Document(key, e.name, e.description, payload=e.catalog) for key, e in by_source.items())
    return InMemoryIndex(documents).search(text, limit), found.unreachable


def lookup(fetcher: Fetcher, catalogs: Sequence[str], name: str) -> Found:
    """Every entry of that name; failing that, every skill in a folder of that name."""
    found, wanted = entries(fetcher, catalogs), name.strip().casefold()
    matches = [entry for entry in found.entries if entry.name.casefold() == wanted] or [
        entry for entry in found.entries if posixpath.basename(entry.source.subfolder).casefold() == wanted
    ]
    return Found(matches, found.unreachable)


def _skills(offer: Offer, catalog: str) -> Iterator[CatalogEntry]:
    for skill in without_other_versions(offer):
        if skill.is_internal or offer.place(skill) is Place.FIXTURE:
            continue
        with suppress(UnusableInput):  # a path that no source can spell
            source = replace(offer.source, subfolder=skill.path, skill=None if skill.path else skill.name)
            yield CatalogEntry(skill.name, skill.description, source, catalog)

"""Catalogs: the sources in which a bare name is looked up, and which `search --catalogs` covers."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from skillyard.errors import SkillyardError
from skillyard.sources import credentials
from skillyard.sources.fetcher import Fetcher
from skillyard.sources.source import Source, parse

DEFAULT_CATALOGS = ("github:openai/skills", "github:anthropics/skills")


@dataclass(frozen=True, slots=True)
class CatalogEntry:
    name: str
    description: str
    source: Source
    """Offers this skill alone."""
    catalog: str


@dataclass
class Found:
    entries: list[CatalogEntry] = field(default_factory=list)
    """In the order of the catalogs, so the first is the one to choose."""
    unreachable: dict[str, str] = field(default_factory=dict)
    """The catalogs that could not be read, with the cause."""


def is_bare_name(spelling: str) -> bool:
    return bool(re.fullmatch(r"[^\W_][\w-]*", spelling.strip()))


def entries(fetcher: Fetcher, catalogs: Sequence[str]) -> Found:
    found = Found()
    for spelling in catalogs:
        try:
            found.entries += _entries_of(fetcher, parse(spelling, fetcher.root, fetcher.root))
        except SkillyardError as error:
            found.unreachable[credentials.public(spelling)] = str(error)
    return found


def lookup(fetcher: Fetcher, catalogs: Sequence[str], name: str) -> Found:
    """Every skill of that name; failing that, every skill in a folder of that name."""
    found, wanted = entries(fetcher, catalogs), name.strip().casefold()
    matches = [entry for entry in found.entries if entry.name.casefold() == wanted] or [
        entry for entry in found.entries if posixpath.basename(entry.source.subfolder).casefold() == wanted
    ]
    return Found(matches, found.unreachable)


def _entries_of(fetcher: Fetcher, catalog: Source) -> list[CatalogEntry]:
    offer = fetcher.offer(catalog)
    return [
        CatalogEntry(
            skill.name,
            skill.description,
            replace(offer.source, subfolder=skill.path, skill=None if skill.path else skill.name),
            str(catalog),
        )
        for skill in offer.skills
    ]

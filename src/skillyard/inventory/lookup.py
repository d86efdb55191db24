"""What a user means by a name. Every command that takes one asks here."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from skillyard.inventory import keys
from skillyard.util.names import closest


class Named(Protocol):
    @property
    def names(self) -> Collection[str]:
        """Its `name` field and its folder, each alone and as `spellings` gives them."""

    @property
    def places(self) -> Collection[Path]:
        """Its file, its folder, and the links to it."""


T = TypeVar("T", bound=Named)


def spellings(path: str, *names: str) -> set[str]:
    """For an item at `path`: `style`, `api/style` and `./api/style`."""
    in_full = {keys.key_of(path, name) for name in names}
    return {*names, *in_full, *(f"./{key}" for key in in_full)}


def matching(wanted: str, candidates: Sequence[T], root: Path) -> list[T]:
    """By name, or failing that by a path from the root or the working folder. Namesakes all match."""
    typed = wanted.replace(os.sep, "/").rstrip("/")
    bare = typed.removeprefix("./").lstrip("/$@:")  # agents start a skill with /name, $name or @name
    names = [candidate.names for candidate in candidates]
    for name in f"./{bare}" if typed.startswith("/") else typed, bare:
        if found := closest(name, names):
            return [candidates[index] for index in found]
    if not typed.isprintable() or typed.startswith("//"):  # on Windows, //host/share would be contacted
        return []
    paths = [os.path.abspath(os.path.expanduser(typed)), os.path.normpath(root / bare)]
    places = [
        {spell(place) for place in one.places for spell in (str, os.path.realpath)} for one in candidates
    ]
    for path in *paths, *map(os.path.realpath, paths):
        if found := closest(path, places):
            return [candidates[index] for index in found]
    # As a folder of skills shows it: `group/name`, or the name of a link.
    in_skills = [{place.as_posix().rpartition("/skills/")[2] for place in one.places} for one in candidates]
    return [candidates[index] for index in closest(bare, in_skills)]

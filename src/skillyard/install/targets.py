"""What a user means by the names given to `update` and `remove`: items, or all that came from a source."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from skillyard.errors import UnusableInput
from skillyard.install.resolver import SourceResolver
from skillyard.inventory.config import brought_by
from skillyard.inventory.installation import Installation, Installed
from skillyard.inventory.inventory import NotFound
from skillyard.sources.source import parse
from skillyard.sources.tree import is_within


class Targets(Struct):
    items: dict[str, Installed] = {}
    """By key. The members of the followed sources are among them."""
    followed: set[str] = set()


def targets(installation: Installation, resolver: SourceResolver, names: Sequence[str]) -> Targets:
    found = Targets()
    for name in names:
        try:
            skill = installation.find(name)
        except NotFound:
            followed, listed = _from_source(installation, resolver, name)
            if not followed and not listed:
                raise
            found.followed |= followed
            members = (key for key, wanted in installation.wanted.items() if brought_by(wanted) in followed)
            found.items |= {key: installation[key] for key in (*listed, *members)}
        else:
            found.items[skill.key] = skill
    return found


def _from_source(
    installation: Installation, resolver: SourceResolver, name: str
) -> tuple[set[str], set[str]]:
    """The followed sources, and the skills that are listed one by one."""
    if name in installation.followed:
        return {name}, set()
    try:
        meant = parse(name, Path.cwd(), installation.project.root)
    except UnusableInput:
        return set(), set()

    def is_meant(spelling: str) -> bool:
        source = resolver.source(spelling)
        is_inside = source.location == meant.location and is_within(source.subfolder, meant.subfolder)
        return is_inside and meant.ref in (None, source.ref) and meant.skill in (None, source.skill)

    return (
        {key for key, followed in installation.followed.items() if is_meant(followed.source)},
        {key for key, one in installation.wanted.items() if not brought_by(one) and is_meant(one.source)},
    )

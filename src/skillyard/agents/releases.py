"""The releases of an agent that the prediction covers, and how they differ from the newest."""

import re
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import accumulate
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

Traits = TypeVar("Traits", bound=Struct)

VERSION = re.compile(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})(-(?:alpha|beta|rc|preview|nightly|dev|\d)[\w.]*)?")
"""The suffix marks a pre-release. Other suffixes, such as `-linux-x64`, are no part of the version."""

Versions = Mapping[str, str]
"""By agent id. The newest is meant for an agent that is missing."""
NEWEST: Versions = MappingProxyType({})


@cache
def in_order(version: str) -> tuple[int, ...]:
    """A key for sorting. A pre-release counts as the release that it leads to."""
    found = VERSION.match(version)
    assert found, version
    return tuple(map(int, found.group(1, 2, 3)))


class Change(NamedTuple):
    release: str
    date: str
    before: Mapping[str, Any]
    """The traits that this release changed, as they were until then.

    Of a trait that is a mapping, only the keys that changed are given, with None for one that was missing.
    """
    after: str | None = None
    """The last release that was checked before this one, if those in between could not be obtained."""

    def undone(self, traits: Traits) -> Traits:
        earlier = dict(self.before)
        for name, value in self.before.items():
            if isinstance(value, Mapping):
                merged = {**getattr(traits, name), **value}
                earlier[name] = {key: item for key, item in merged.items() if item is not None}
        return replace(traits, **earlier)


class Releases(Struct, Generic[Traits], frozen=True, dict=True):
    oldest: str
    newest: str
    traits: Traits
    """Of the newest."""
    changes: tuple[Change, ...] = ()
    """Newest first."""

    def at(self, version: str | None) -> Traits:
        """The traits of a release, or of the nearest one that is covered. None stands for the newest."""
        if not version:
            return self.traits
        place = in_order(version)
        return self._eras[sum(place < in_order(change.release) for change in self.changes)]

    def covers(self, version: str) -> bool:
        place = in_order(version)
        in_gap = any(c.after and in_order(c.after) < place < in_order(c.release) for c in self.changes)
        return "-" not in version and in_order(self.oldest) <= place <= in_order(self.newest) and not in_gap

    @cached_property
    def _eras(self) -> list[Traits]:
        return list(accumulate(self.changes, lambda later, change: change.undone(later), initial=self.traits))


class Alike(Struct, frozen=True):
    """The traits of an agent whose covered releases do not differ."""

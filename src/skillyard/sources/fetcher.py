"""The one door to every kind of source."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from skillyard.errors import UnusableInput
from skillyard.sources.access import Access, Fetched, Progress
from skillyard.sources.allowed import Allowed
from skillyard.sources.offer import Offer, OfferedSkill
from skillyard.sources.source import Source

__all__ = ["Fetcher", "Offer", "OfferedSkill", "Progress"]

# Loaded on use, since most commands need neither HTTP nor archives.
KINDS = {
    "folder": "skillyard.sources.kinds.folder",
    "git": "skillyard.sources.kinds.git",
}


class SourceKind(Protocol):
    def latest(self, source: Source, access: Access) -> Fetched: ...

    def exact(self, source: Source, revision: str, access: Access) -> Fetched: ...


class Fetcher:
    """Made for one command: it asks each source once, and remembers the answer."""

    def __init__(
        self,
        root: Path,
        allowed: Sequence[str] | None = None,
        offline: bool = False,
        progress: Progress | None = None,
    ):
        self.root = root
        self._access = Access(root, Allowed(allowed, root), offline, progress or (lambda _: None))
        self._offers: dict[tuple[Source, str | None], Offer] = {}

    def check(self, source: Source) -> None:
        """Raises NotAllowed, without fetching anything."""
        self._access.allowed.check(source.location, source.subfolder)

    def offer(self, source: Source) -> Offer:
        """The source as it is now; offline, as it was last seen.

        Record `offer.source`, not `source`: a branch with slashes is settled only now, and a page or
        a marketplace's entry can lead to another repository.
        """
        if (source, None) not in self._offers:
            self.check(source)
            offer = Offer(_kind(source).latest(source, self._access))
            self.check(offer.source)
            offer.check_subfolder()
            if source.skill and not offer.skills:
                raise UnusableInput(f"{source.location} has no skill named {source.skill!r}.")
            self._offers[source, None] = self._offers[offer.source, offer.revision] = offer
        return self._offers[source, None]

    def at(self, source: Source, revision: str) -> Offer:
        """Exactly that revision, without the network if it is cached. Raises Unreachable or RevisionGone."""
        if (source, revision) not in self._offers:
            self.check(source)
            self._offers[source, revision] = Offer(_kind(source).exact(source, revision, self._access))
        return self._offers[source, revision]


def _kind(source: Source) -> SourceKind:
    return cast(SourceKind, import_module(KINDS[source.kind]))

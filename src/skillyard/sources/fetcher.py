"""The one door to every kind of source."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from skillyard.errors import UnusableInput
from skillyard.sources.access import Access, Fetched, IsPrivate, Progress
from skillyard.sources.allowed import Allowed
from skillyard.sources.offer import Offer
from skillyard.sources.source import Source


class SourceKind(Protocol):
    def latest(self, source: Source, access: Access) -> Fetched | Source:
        """The source as it is now, or the one that it turns out to stand for."""

    def exact(self, source: Source, revision: str, access: Access) -> Fetched: ...


class Fetcher:
    """Made for one command: it asks each source once, and remembers the answer."""

    def __init__(
        self,
        root: Path,
        allowed: Sequence[str] | None = None,
        offline: bool = False,
        progress: Progress | None = None,
        is_private: IsPrivate | None = None,
    ):
        self.root = root
        self._access = Access(root, Allowed(allowed, root), offline, progress or (lambda _: None), is_private)
        self._offers: dict[tuple[Source, str | None], Offer] = {}
        self._private_urls: dict[str, str] = {}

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
            offer = self._latest(source)
            self._offers[source, None] = self._offers[offer.source, offer.revision] = offer
        return self._offers[source, None]

    def at(self, source: Source, revision: str) -> Offer:
        """Exactly that revision, without the network if it is cached. Raises Unreachable or RevisionGone."""
        if (source, revision) not in self._offers:
            self.check(source)
            fetched = _kind(source).exact(self._signed_in(source), revision, self._access)
            self._offers[source, revision] = Offer(fetched, self._access.allowed)
        return self._offers[source, revision]

    def tags(self, source: Source) -> dict[str, str]:
        """The commit of each. Only git has any."""
        if source.kind != "git":
            return {}
        from skillyard.sources.kinds import git

        self.check(source)
        return git.tags(self._signed_in(source), self._access)

    def _latest(self, source: Source) -> Offer:
        found = _kind(source).latest(self._signed_in(source), self._access)
        if isinstance(found, Fetched):
            offer = Offer(found, self._access.allowed)
            offer.settle_subfolder()
            self.check(offer.source)
            if not source.skill or offer.skills:
                return offer
            found = _plugin_elsewhere(offer, source.skill)
        self._access.allowed.check(found.location, found.subfolder, via=source.location)
        return self._latest(found)

    def _signed_in(self, source: Source) -> Source:
        """Credentials typed once serve the whole command, such as for an earlier revision from the lock."""
        if source.private_url:
            self._private_urls[source.location] = source.private_url
        return replace(source, private_url=self._private_urls.get(source.location))


def _plugin_elsewhere(offer: Offer, name: str) -> Source:
    location, plugin = offer.source.location, offer.plugin(name)
    if plugin and plugin.source:
        return plugin.source
    if plugin:
        raise UnusableInput(
            f"Cannot take the plugin {name} from {location}: {plugin.problem or 'it has no skills.'}"
        )
    raise UnusableInput(
        f"{location} has no skill or plugin named {name!r}. See what it has with `add --list`."
    )


def _kind(source: Source) -> SourceKind:
    """Loaded on use: HTTP and archives would slow the start of a command that needs neither."""
    return cast(SourceKind, import_module(f"skillyard.sources.kinds.{source.kind}"))

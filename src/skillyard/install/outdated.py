"""What an update would bring, and which newer versions a range or a pin holds back."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec import Struct

from skillyard.errors import SkillyardError
from skillyard.install.members import survey
from skillyard.install.resolver import SourceResolver
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.config import brought_by
from skillyard.inventory.lock import Locked, LockedSource
from skillyard.planning.draft import Draft
from skillyard.planning.report import Remark
from skillyard.sources import versions
from skillyard.sources.failures import Unreachable
from skillyard.sources.source import Source


class Newer(Struct, frozen=True):
    key: str
    locked: Locked
    latest: Locked
    files: dict[str, prints.Edit]


@dataclass
class SourceNews:
    source: str
    locked: str | None = None
    """The tag or commit in use, for a source with a range or a pin."""
    inside: str | None = None
    """The newest tag that the range allows."""
    outside: str | None = None
    """The newest tag of all, if the range or pin holds it back."""
    added: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    retired: list[str] = field(default_factory=list)

    @property
    def has_update(self) -> bool:
        return bool(self.added or self.renamed or self.retired) or self.inside not in (None, self.locked)


class Outdated(Struct):
    skills: list[Newer] = []
    sources: list[SourceNews] = []
    unchecked: list[Remark] = []

    @property
    def has_update(self) -> bool:
        return bool(self.skills) or any(news.has_update for news in self.sources)


def outdated(draft: Draft, resolver: SourceResolver) -> Outdated:
    found = Outdated()
    listed: dict[Source, list[str]] = defaultdict(list)
    for key in sorted(draft.locked.keys() & draft.wanted.keys()):
        if not brought_by(draft.wanted[key]):
            listed[resolver.source(draft.wanted[key].source)].append(key)
    for source, keys in listed.items():
        for key in keys:
            try:
                latest = resolver.latest(key, draft.wanted[key], draft.locked[key])
                _compare(found, key, draft.locked[key], latest.locked)
            except SkillyardError as error:
                found.unchecked.append(resolver.failure(key, source, error))
        found.sources.append(_tags(resolver, source, draft.locked[keys[0]]))
    for name, followed in sorted(draft.followed.items()):
        source = resolver.source(followed.source)
        try:
            members = survey(draft, resolver, name, resolver.offer(source))
        except SkillyardError as error:
            found.unchecked.append(resolver.failure(name, source, error))
        else:
            news = _tags(resolver, source, draft.locked_sources.get(name))
            news.added, news.renamed, news.retired = members.added, members.renamed, members.retired
            found.sources.append(news)
            found.unchecked += [remark for remark in members.skipped if remark.key in draft.locked]
            for key in members.kept:
                _compare(found, key, draft.locked[key], members.offered[key].locked)
    found.sources = [news for news in found.sources if news.has_update or news.outside]
    found.unchecked = list(dict.fromkeys(found.unchecked))
    return found


def _compare(found: Outdated, key: str, locked: Locked, latest: Locked) -> None:
    if files := prints.edits(locked.files, latest.files):
        found.skills.append(Newer(key, locked, latest, files))


def _tags(resolver: SourceResolver, source: Source, pin: Locked | LockedSource | None) -> SourceNews:
    news, tags = SourceNews(str(source)), {}
    with suppress(Unreachable):  # said already, unless a pinned commit made asking needless
        tags = resolver.tags(source) if source.ref else {}
    if not source.ref or not tags:
        return news
    newest = next(iter(versions.newest_first(tags)), None)
    if versions.is_range(source.ref):
        news.locked = pin.tag if pin else None
        allowed = news.inside = next(iter(versions.newest_first(tags, source.ref)), None)
    elif source.ref in tags and versions.version_of(source.ref):
        allowed = news.locked = source.ref
    elif pin and pin.revision and pin.revision.startswith(source.ref.lower()):
        allowed = next(iter(versions.newest_first(tag for tag in tags if tags[tag] == pin.revision)), None)
        news.locked = allowed or pin.revision[:7]
    else:
        return news  # a branch
    if newest and (not allowed or (versions.is_newer(newest, allowed) and tags[newest] != tags[allowed])):
        news.outside = newest
    return news

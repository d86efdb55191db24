"""Gives revisions to sources that have none: what was read is kept in the cache under its digest."""

import hashlib
import json
from collections.abc import Callable, Iterable

from skillyard.sources import cache
from skillyard.sources.access import Access, Fetched
from skillyard.sources.failures import RevisionGone
from skillyard.sources.source import Source
from skillyard.sources.tree import Draft, Entry


def find(source: Source, revision: str, access: Access, read: Callable[[], Iterable[Draft]]) -> Fetched:
    """That revision from the cache, or else from among the versions that `read` can still get."""
    if draft := access.once(("snapshot", _owner(source), revision), lambda: _load(source, revision)):
        for origin in sorted(draft.origins):
            access.allowed.check(origin, via=source.location)
        return Fetched(source, revision, draft.tree())
    for draft in read():
        if _revision(_listing(draft)) == revision:
            return keep(source, draft)
    raise RevisionGone(
        f"{source} has changed since revision {revision[:19]}, which is not in the cache either."
    )


def keep(source: Source, draft: Draft) -> Fetched:
    listing = _listing(draft)
    revision = _revision(listing)
    header = json.dumps(sorted(draft.origins)).encode()
    target = cache.place("snapshots", _owner(source), revision)
    chunks = [header, b"\n", listing, b"\n", *(draft.data[key] for key in _files(draft))]
    if cache.load(target) != b"".join(chunks):
        cache.save(target, chunks)
    return Fetched(source, revision, draft.tree())


def _load(source: Source, revision: str) -> Draft | None:
    stored = cache.load(cache.place("snapshots", _owner(source), revision))
    if stored is None:
        return None
    header, listing, data = stored.split(b"\n", 2)
    entries = {path: Entry(*fields) for path, fields in json.loads(listing)}
    draft, start = Draft(entries, origins=set(json.loads(header))), 0
    for key, size in _files(draft).items():
        draft.data[key] = data[start : start + size]
        start += size
    is_intact = all(hashlib.sha256(data).hexdigest() == key for key, data in draft.data.items())
    return draft if is_intact and _revision(listing) == revision else None


def _owner(source: Source) -> str:
    """Keeps a lock from passing off one host's content as another's. A local source can move."""
    return "" if source.is_local else source.location


def _listing(draft: Draft) -> bytes:
    """Locks record the digest of this text, so its spelling is fixed."""
    return json.dumps(sorted(draft.entries.items()), separators=(",", ":")).encode()


def _revision(listing: bytes) -> str:
    return "sha256:" + hashlib.sha256(listing).hexdigest()


def _files(draft: Draft) -> dict[str, int]:
    return {entry.key: entry.size for _, entry in sorted(draft.entries.items()) if entry.is_file}

"""A git repository. The cache holds a small bare repository for each commit, which only ever gains files."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from skillyard.errors import UnusableInput
from skillyard.sources import cache, git_objects, versions
from skillyard.sources.access import Access, Fetched
from skillyard.sources.failures import RevisionGone
from skillyard.sources.git_objects import Damaged
from skillyard.sources.git_remote import Remote
from skillyard.sources.source import Source
from skillyard.sources.tree import Tree

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_SHORT_COMMIT = re.compile(r"[0-9a-f]{7,39}")


def latest(source: Source, access: Access) -> Fetched:
    if versions.is_range(source.ref):
        return _newest_in_range(source, access)
    remote = Remote(source, access)
    commit = (source.ref or "").lower()
    if not _COMMIT.fullmatch(commit):
        source, commit = _resolve(source, remote.refs())
    if not _COMMIT.fullmatch(commit):
        commit = _in_full(source, commit, remote)
    return exact(source, commit, access)


def exact(source: Source, revision: str, access: Access) -> Fetched:
    if not _COMMIT.fullmatch(revision):
        raise UnusableInput(f"{revision!r} is not a full commit id, so it is no revision of {source}.")
    remote = Remote(source, access)
    tree = access.once(("commit", source.url, revision), lambda: _open(source, revision, remote))
    return Fetched(source, revision, tree)


def tags(source: Source, access: Access) -> dict[str, str]:
    """The commit of each."""
    refs = Remote(source, access).refs()
    return {name.removeprefix("refs/tags/"): refs[name] for name in refs if name.startswith("refs/tags/")}


def _newest_in_range(source: Source, access: Access) -> Fetched:
    known = tags(source, access)
    if fitting := versions.newest_first(known, source.ref):
        return exact(source, known[fitting[0]], access)._replace(tag=fitting[0])
    others = versions.newest_first(known)
    has = (
        f"Its newest are {', '.join(others[:5])}" if others else "It has no tag of a release, such as v1.2.0"
    )
    raise UnusableInput(f"No tag of {source.location} meets {source.ref}. {has}.")


def _resolve(source: Source, refs: dict[str, str]) -> tuple[Source, str]:
    """A page's URL does not say where a branch such as `fix/typo` ends and the folder begins."""
    ref, folders = source.ref or "HEAD", source.subfolder.split("/") if source.subfolder else []
    for taken in range(len(folders) + 1 if source.ref else 1):
        name = "/".join([ref, *folders[:taken]])
        for full_name in (name, f"refs/tags/{name}", f"refs/heads/{name}"):
            if full_name in refs:
                settled = replace(source, ref=source.ref and name, subfolder="/".join(folders[taken:]))
                return settled, refs[full_name]
    if _SHORT_COMMIT.fullmatch(ref.lower()):
        tips = {commit for commit in refs.values() if commit.startswith(ref.lower())}
        return source, tips.pop() if len(tips) == 1 else ref.lower()
    if not refs:
        raise UnusableInput(f"{source.location} is an empty repository.")
    known = sorted(name.split("/", 2)[2] for name in refs if name.count("/") > 1)
    listed = ", ".join(known[:8]) + (", ..." if known[8:] else "")
    lacking = f"branch or tag {ref!r}" if source.ref else "default branch; name one after `#`"
    raise UnusableInput(f"{source.location} has no {lacking}. It has: {listed}.{versions.hint_for(ref)}")


def _in_full(source: Source, short: str, remote: Remote) -> str:
    """No server expands a short id, so this takes the whole history, once."""
    place = cache.place("commits", remote.identity, short)
    if known := cache.load(place):
        return known.decode()
    commit = _download(source, short, remote, whole=True)
    cache.save(place, [commit.encode()])
    return commit


def _open(source: Source, commit: str, remote: Remote) -> Tree:
    place = cache.place("git", remote.identity, commit)

    def renew(whole: bool = True) -> None:
        if place.exists():
            cache.discard(place)
        _download(source, commit, remote, whole=whole)

    def read() -> Tree:
        return git_objects.tree(place, commit, source.location, renew, partial(remote.fetch_files, place))

    if place.exists():
        with suppress(Damaged):
            cache.mark_used(place)
            return read()
    renew(whole=False)
    return read()


def _download(source: Source, commit: str, remote: Remote, *, whole: bool) -> str:
    with cache.scratch_folder() as draft:
        found = remote.fetch(draft / "repository", commit, whole=whole)
        if found is None:
            raise RevisionGone(
                f"{source.location} has no commit {commit[:12]}, and it is not in the cache. "
                "The repository's history may have been rewritten."
            )
        cache.publish(draft / "repository", cache.place("git", remote.identity, found))
    return found

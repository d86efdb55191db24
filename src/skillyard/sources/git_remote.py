"""A git remote: its refs, and single commits fetched from it."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from skillyard.sources import cache, git_objects, limits
from skillyard.sources.access import Access
from skillyard.sources.failures import Unreachable, one_line
from skillyard.sources.source import Source
from skillyard.util import credentials, git

_REF_LINE = re.compile(r"^([0-9a-f]{40,64})\t(\S+)$", re.MULTILINE)
_REDIRECT = re.compile(r"^warning: redirecting to (\S+)", re.MULTILINE)
_MAX_REDIRECTS = 5
_PERCENT = re.compile(r"Receiving objects: +(\d+%)")
_NEEDS_ALL_HISTORY = re.compile("shallow|unadvertised|not our ref|find remote ref|no such remote ref")
_NEEDS_LOGIN = re.compile("could not read (Username|Password)|Authentication failed|Permission denied")
_FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
# Nothing crosses a network, so squeezing the pack would only cost time.
_QUICK_PACK = "--upload-pack=git -c pack.window=0 -c pack.compression=0 upload-pack"

# Git filters only for a remote that has a name. Settings given this way are not written to the cache.
_NAME = "skillyard-source"
_WITHOUT_FILES = ("-c", f"remote.{_NAME}.promisor=true", "-c", f"remote.{_NAME}.partialCloneFilter=blob:none")


class Remote:
    def __init__(self, source: Source, access: Access):
        self._source = source
        self._access = access
        self.identity = str(access.path(source)) if source.is_local else source.location
        self._url = self.identity if source.is_local else source.url

    def refs(self) -> dict[str, str]:
        """The commit of each branch and tag. Offline, they are as they were last seen."""
        return self._access.once(("refs", self._url, self._full_ref()), self._list_refs)

    def _list_refs(self) -> dict[str, str]:
        remembered = cache.place("refs", self.identity)
        listing = last_seen = cache.load(remembered)
        if listing is None or not self._access.offline or self._source.is_local:
            wanted = ("HEAD", "refs/heads/*", "refs/tags/*", *filter(None, [self._full_ref()]))
            listing = self._must(self._talk(Path(os.devnull), ["ls-remote"], wanted)).output
            if listing != last_seen and not self._source.is_local:
                cache.save(remembered, [listing])
        lines = _REF_LINE.findall(listing.decode(errors="replace"))
        # The commit behind an annotated tag comes right after the tag, and takes its place.
        return {name.removesuffix("^{}"): key for key, name in lines}

    def fetch(self, repository: Path, commit: str, *, whole: bool) -> str | None:
        """Fills a new repository. Returns the full id of `commit`, or None if the remote lacks it.

        Unless it is to be `whole`, a server that can filter sends the folders without their files.
        """
        is_full = len(commit) in (40, 64)
        git_objects.create(repository, len(commit if is_full else next(iter(self.refs().values()), "")))
        result = (
            self._talk(repository, self._fetching("--depth=1", whole=whole), [commit]) if is_full else None
        )
        if result is None or (not result.ok and _NEEDS_ALL_HISTORY.search(result.messages)):
            everything = [f"+refs/{kind}/*:refs/all/{kind}/*" for kind in ("heads", "tags")]
            # Never filtered: from a server of plain files, git would then fetch recursively without end.
            result = self._talk(repository, self._fetching("--update-shallow", whole=True), everything)
        self._must(result)
        found = git_objects.commit_named(repository, commit)
        return found if found and found.startswith(commit) else None

    def fetch_files(self, repository: Path, keys: Collection[str]) -> None:
        """Some servers filter, yet refuse to send single files. The files are then still missing."""
        command = ["-c", "fetch.negotiationAlgorithm=noop", *self._fetching("--stdin", whole=False)]
        result = self._talk(repository, command, [], "".join(f"{key}\n" for key in keys).encode())
        if not _NEEDS_ALL_HISTORY.search(result.messages):
            self._must(result)

    def _fetching(self, option: str, *, whole: bool) -> list[str]:
        command = [*_FETCH, option] if whole else [*_WITHOUT_FILES, *_FETCH, option]
        return [*command, _QUICK_PACK] if self._source.is_local else command

    def _own_settings(self) -> list[str]:
        """The cache lies outside the project, where settings such as a work account's would not apply."""
        if self._source.is_local:
            return []
        files = self._access.once("settings", lambda: git.conditional_settings(self._access.root))
        return [word for file in files for word in ("-c", f"include.path={file}")]

    def _full_ref(self) -> str | None:
        ref = self._source.ref
        return ref if ref and ref.startswith("refs/") else None

    def _talk(
        self, repository: Path, command: Sequence[str], refs: Sequence[str], request: bytes = b""
    ) -> git.Result:
        location = self._source.location
        if not self._source.is_local:
            self._access.need_network(location)

        said: list[str] = []

        def watch(line: str) -> None:
            percent = _PERCENT.match(line)
            if not said or (percent and percent[1] not in said):  # a repeat would overwrite git's prompt
                said.append(percent[1] if percent else "")
                self._access.progress(f"Fetching {location}: {said[-1]}".removesuffix(": "))
            limits.check_size(location, _pack_bytes(repository), limits.MAX_REPOSITORY_BYTES)

        def ask(url: str) -> git.Result:
            words = [*self._own_settings(), "-c", f"remote.{_NAME}.url={url}", *command, "--", _NAME, *refs]
            return git.talk(repository, words, watch, redirects=not is_limited, request=request)

        watch("")
        is_limited = self._access.allowed.is_limited
        result = self._talk_where_allowed(ask) if is_limited else ask(self._url)
        limits.check_size(location, _pack_bytes(repository), limits.MAX_REPOSITORY_BYTES)
        return result

    def _talk_where_allowed(self, ask: Callable[[str], git.Result]) -> git.Result:
        """Git would follow a redirect unasked, so each one is checked and followed here instead."""
        url = self._url
        for _ in range(_MAX_REDIRECTS):
            result = ask(url)
            if result.ok or not result.redirect:
                break
            url = _redirected(url, result.redirect)
            if not url.startswith(("https://", "http://")):
                raise Unreachable(
                    f"{self._source.location} redirects to something that is not a web address."
                )
            self._access.allowed.check(url, self._source.subfolder, via=self._source.location)
        for target in _REDIRECT.findall(result.messages):  # the user's setting for one URL outranks ours
            self._access.allowed.check(target, self._source.subfolder, via=self._source.location)
        return result

    def _must(self, result: git.Result) -> git.Result:
        if result.ok:
            return result
        lines = [line.strip() for line in credentials.scrubbed(result.messages, self._url).splitlines()]
        last = next((n for n, line in enumerate(lines) if line.startswith("fatal: ")), len(lines))
        told = [line for line in lines[: last + 1] if line and not re.search(r"\d%|objects: |^warning", line)]
        cause = " ".join(re.sub(r"^(fatal|error): ", "", line) for line in told[-3:])[:500].rstrip(".")
        message = f"Cannot fetch {self._source.location}: {cause or 'git failed'}."
        if _NEEDS_LOGIN.search(result.messages):
            message += " Check the address; if the repository is private, sign in so that `git clone` works."
        raise Unreachable(one_line(message))


def _redirected(url: str, location: str) -> str:
    """The repository's new address. A typed password goes along only to the same server."""
    try:
        old, new = urlsplit(url), urlsplit(urljoin(f"{url}/info/refs", location))
    except ValueError:
        return ""
    is_same_server = (old.scheme, old.netloc.rpartition("@")[2]) == (new.scheme, new.netloc)
    return f"{new.scheme}://{(old if is_same_server else new).netloc}{new.path.removesuffix('/info/refs')}"


def _pack_bytes(repository: Path) -> int:
    with suppress(OSError):
        return sum(pack.stat().st_size for pack in (repository / "objects" / "pack").iterdir())
    return 0

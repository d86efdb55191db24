"""A website that lists its skills in a well-known index. It is also the first guess for any other URL."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import quote, unquote, urljoin, urlsplit

import msgspec

from skillyard.errors import Refusal, SkillyardError, UnusableInput
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import addresses, cache, limits, names, snapshots, unpack
from skillyard.sources.access import Access, Fetched
from skillyard.sources.discovery import letters
from skillyard.sources.failures import NotAllowed, Unreachable, one_line
from skillyard.sources.git_remote import Remote
from skillyard.sources.source import Source
from skillyard.sources.tree import Draft, Entry
from skillyard.sources.web import Declined, Download, Web

SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"

_PLACES = ("/.well-known/agent-skills/index.json", "/.well-known/skills/index.json")
_DOWNLOADS_AT_ONCE = 6
_FOLDER_ON_GITHUB = re.compile(
    r"https://github\.com/([\w-]+/[\w.-]+)/(?:tree|blob)/[\w.-]+([\w./%-]*)", re.ASCII
)


class _Index(msgspec.Struct):
    skills: list[dict[str, object]]
    schema: str | None = msgspec.field(name="$schema", default=None)


class _Listed(msgspec.Struct):
    type: str
    url: str
    digest: str


class _ListedByFile(msgspec.Struct):
    """Version 0.1.0, which has no `$schema` and no digests."""

    files: list[str]


class _NoIndex(Unreachable):
    pass


def latest(source: Source, access: Access) -> Fetched | Source:
    try:
        return snapshots.keep(source, _Site(source, access).read())
    except _NoIndex as error:
        return _what_else(source, access, str(error))


def exact(source: Source, revision: str, access: Access) -> Fetched:
    return snapshots.find(source, revision, access, lambda: [_Site(source, access).read()])


class _Site:
    def __init__(self, source: Source, access: Access):
        self._source = source
        self._access = access
        self._web = Web(source, access)
        self._base, _, self._query = source.url.partition("?")

    def read(self) -> Draft:
        """Each skill is in a folder of its name. One that is refused does not spoil the others."""
        index, url = self._index()
        limits.check_count(self._source.location, len(index.skills), limits.MAX_INDEX_SKILLS, "skills")
        by_name: dict[str, list[dict[str, object]]] = {}
        for entry in index.skills:
            by_name.setdefault(str(entry.get("name", "")), []).append(entry)
        if (wanted := self._source.subfolder.partition("/")[0] or self._source.skill or "") in by_name:
            by_name = {wanted: by_name[wanted]}
        draft, size = Draft(), 0
        pool = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
        try:
            for part in pool.map(lambda name: self._skill(name, by_name[name], index, url), by_name):
                draft.entries |= part.entries
                draft.data |= part.data
                size += sum(entry.size for entry in part.entries.values())
                unpack.check_totals(self._source.location, len(draft.entries), size)
        finally:
            pool.shutdown(cancel_futures=True)
        draft.origins = self._web.origins
        return draft

    def _index(self) -> tuple[_Index, str]:
        misses: list[SkillyardError] = []
        for url in [self._base] if self._base.endswith(".json") else [self._base + p for p in _PLACES]:
            try:
                download = self._web.get(self._with_query(url), limits.MAX_INDEX_BYTES)
            except (Unreachable, NotAllowed) as error:
                if not (isinstance(error, Declined | NotAllowed) or self._access.offline):
                    raise
                misses.append(error)
                continue
            # Many sites give the same page or file for any path.
            if not download.data.lstrip().startswith(b"<") and not unpack.is_archive(download.data):
                return _parse(download, self._source.location), download.url
        if refusal := next((miss for miss in misses if isinstance(miss, NotAllowed)), None):
            raise refusal
        raise _NoIndex(str(misses[0]) if misses else f"{self._source.location} has no skill index.")

    def _skill(self, name: str, entries: list[dict[str, object]], index: _Index, url: str) -> Draft:
        draft, folder = Draft(), name
        try:
            if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII) or names.trouble([name]):
                folder = re.sub(r"\W", "_", name, flags=re.ASCII)[:64] + "_"
                raise Refusal(f"{name[:64]!r} is not a name for a skill")
            if len(entries) > 1:
                raise Refusal("the index lists it more than once")
            if index.schema:
                self._add_listed(draft, name, msgspec.convert(entries[0], _Listed), url)
            else:
                self._add_files(draft, name, msgspec.convert(entries[0], _ListedByFile).files, url)
            if f"{name}/{SKILL_FILE}" not in draft.entries:
                raise UnusableInput(f"it has no {SKILL_FILE} at its top")
        except (SkillyardError, msgspec.ValidationError, ValueError) as error:
            if isinstance(error, Unreachable) and not (isinstance(error, Declined) and error.is_final):
                raise  # a moment's trouble must not pass for a revision
            cause = one_line(str(error)).rstrip(".")
            entry = Entry("refused" if isinstance(error, Refusal) else "unavailable", cause)
            return Draft({f"{folder}/{SKILL_FILE}": entry})
        return draft

    def _add_listed(self, draft: Draft, name: str, listed: _Listed, index_url: str) -> None:
        if listed.type not in ("skill-md", "archive"):
            raise UnusableInput(f"the index gives it the unknown type {listed.type[:64]!r}")
        url = self._admitted(index_url, listed.url)
        place = cache.place("downloads", listed.digest)
        if (data := cache.load(place)) is None:
            data = self._web.get(url, limits.MAX_DOWNLOAD_BYTES, cached=False).data
            if (digest := "sha256:" + hashlib.sha256(data).hexdigest()) != listed.digest.lower():
                raise Refusal(f"its digest is {digest}, but the index says {listed.digest[:71]}")
            cache.save(place, [data])
        if listed.type == "skill-md":
            draft.add_file(f"{name}/{SKILL_FILE}", data)
        else:
            unpack.add(draft, unpack.unpack(data, "its archive"), name)

    def _add_files(self, draft: Draft, name: str, files: list[str], index_url: str) -> None:
        limits.check_count("it", len(files), limits.MAX_SKILL_FILES)
        if cause := names.trouble(files):
            raise Refusal(cause)
        size = 0
        for file in files:
            url = self._admitted(index_url, quote(f"{name}/{file}"))
            data = self._web.get(url, limits.MAX_DOWNLOAD_BYTES).data
            limits.check_size("it", size := size + len(data), limits.MAX_SKILL_BYTES)
            draft.add_file(f"{name}/{file}", data)

    def _admitted(self, index_url: str, reference: str) -> str:
        url = urljoin(index_url, reference)
        is_beside_index = url.startswith(urljoin(index_url, ".")) and ".." not in unquote(url)
        if not is_beside_index:
            self._web.admit(url, index_url)
        is_own = is_beside_index and urlsplit(url)[:2] == urlsplit(self._base)[:2]
        return self._with_query(url) if is_own else url

    def _with_query(self, url: str) -> str:
        return f"{url}?{self._query}" if self._query and "?" not in url else url


def _parse(download: Download, location: str) -> _Index:
    try:
        index = msgspec.json.decode(download.data.decode("utf-8-sig"), type=_Index)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise UnusableInput(f"The skill index of {location} cannot be read: {error}.") from None
    if index.schema not in (None, SCHEMA):
        raise UnusableInput(
            f"The skill index of {location} has the unknown format {index.schema!r:.200}. "
            "A newer Skillyard may know it."
        )
    return index


def _what_else(source: Source, access: Access, why_no_index: str) -> Source:
    """A URL without a skill index is an archive, a page about a skill, or a git repository."""
    if source.location.endswith(".json"):
        raise Unreachable(why_no_index)
    try:
        data = Web(source, access).get(source.url, limits.MAX_DOWNLOAD_BYTES).data
    except Unreachable:
        data = b""
    if unpack.is_archive(data):
        return replace(source, kind="archive")
    if linked := _subject_of_page(source, data.decode(errors="replace")):
        return linked
    repository = replace(source, kind="git")
    try:
        Remote(repository, access).refs()
    except Unreachable as error:
        raise Unreachable(
            f"{source.location} is not a site with a skill index, an archive or a git repository.\n"
            f"  As a site: {why_no_index}\n  As a repository: {error}"
        ) from None
    return repository


def _subject_of_page(source: Source, page: str) -> Source | None:
    """SkillsMP names a page after the owner, repository and path, run together. Other links are not it."""
    slug = letters(unquote(urlsplit(source.location).path.rpartition("/")[2])).removesuffix("skillmd")
    for link in _FOLDER_ON_GITHUB.finditer(page):
        if letters(link[1] + unquote(link[2])).removesuffix("skillmd") == slug:
            try:
                return Source(*addresses.remote(link[0], None, has_ref=False))
            except UnusableInput:
                continue
    return None

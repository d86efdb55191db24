"""A skill on ClawHub, or on another registry with the same API."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote, unquote, urlencode, urlsplit

import msgspec

from skillyard.changes.content import File
from skillyard.errors import UnusableInput
from skillyard.sources import addresses, limits, snapshots, unpack
from skillyard.sources.access import Access, Fetched
from skillyard.sources.kinds import git
from skillyard.sources.offer import Offer
from skillyard.sources.source import Source
from skillyard.sources.tree import Draft
from skillyard.sources.web import Declined, Web
from skillyard.util.wording import joined

_VERSIONS_TRIED = 20
_NUMBER = re.compile(r"v?(\d+\.\d+\.\d+.*)")


class _UnknownTag(UnusableInput):
    pass


class _Handoff(msgspec.Struct):
    """The answer for a skill that is only listed there, and kept on GitHub."""

    repo: str
    commit: str
    path: str = ""


class _Version(msgspec.Struct):
    version: str


class _Versions(msgspec.Struct):
    items: list[_Version]


class _Skill(msgspec.Struct):
    tags: dict[str, str] = {}


class _Page(msgspec.Struct):
    skill: _Skill


def latest(source: Source, access: Access) -> Fetched:
    return snapshots.keep(source, _Registry(source, access).download(source.ref))


def exact(source: Source, revision: str, access: Access) -> Fetched:
    return snapshots.find(source, revision, access, _Registry(source, access).newest_first)


class _Registry:
    def __init__(self, source: Source, access: Access):
        self._source = source
        self._access = access
        self._web = Web(source, access)
        url = urlsplit(source.location)
        *owner, self._slug = unquote(url.path).strip("/").split("/")
        if not self._slug or owner[1:]:
            raise UnusableInput(f"{source.location} is not a skill's page. Write clawhub:OWNER/SKILL.")
        self._api = f"{url.scheme}://{url.netloc}/api/v1"
        # The service has gone by both names for this.
        self._owner = dict.fromkeys(("ownerHandle", "owner"), owner[0].removeprefix("@")) if owner else {}

    def download(self, ref: str | None) -> Draft:
        try:
            choice = {"version": self._version(ref)} if ref and ref != "latest" else {}
            data = self._get("download", slug=self._slug, **choice)
        except Declined as error:
            if error.status != 409 or self._owner:
                raise
            raise UnusableInput(
                f"Several publishers have a skill named {self._slug}. Write clawhub:OWNER/{self._slug}."
            ) from None
        if data.lstrip().startswith(b"{"):
            draft = self._from_github(data)
        else:
            draft = Draft()
            unpack.add(draft, unpack.unpack(data, self._source.location))
        draft.origins = self._web.origins
        return draft

    def _version(self, ref: str) -> str:
        """Tags are looked up here, since the service answers one that it does not know with the latest."""
        if number := _NUMBER.fullmatch(ref):
            return number[1]
        tags: dict[str, str] = {}
        with suppress(msgspec.MsgspecError):
            tags = msgspec.json.decode(self._get(f"skills/{quote(self._slug)}"), type=_Page).skill.tags
        if ref not in tags:
            known = f", or one of its tags: {joined(sorted(tags), 8)}" if tags else ""
            raise _UnknownTag(
                f"{self._source.location} has no tag {ref!r}. Give a whole version, such as #1.2.0{known}."
            )
        return tags[ref]

    def newest_first(self) -> Iterator[Draft]:
        # A locked revision is known by its digest, so the tag that led to it need not exist.
        with suppress(_UnknownTag):
            yield from self._unless_deleted(self._source.ref)
        listing = self._get(f"skills/{quote(self._slug)}/versions")
        with suppress(msgspec.MsgspecError):
            for item in msgspec.json.decode(listing, type=_Versions).items[:_VERSIONS_TRIED]:
                yield from self._unless_deleted(item.version)

    def _unless_deleted(self, ref: str | None) -> Iterator[Draft]:
        try:
            yield self.download(ref)
        except Declined as error:
            if error.status not in (404, 410):
                raise

    def _get(self, path: str, **query: str) -> bytes:
        url = f"{self._api}/{path}?{urlencode(query | self._owner)}".removesuffix("?")
        return self._web.get(url, limits.MAX_DOWNLOAD_BYTES).data

    def _from_github(self, answer: bytes) -> Draft:
        try:
            handoff = msgspec.json.decode(answer, type=_Handoff)
        except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
            raise UnusableInput(f"The answer for {self._source.location} cannot be read: {error}.") from None
        repository = Source(*addresses.github(handoff.repo, handoff.path))
        self._web.admit(f"{repository.location}/{repository.subfolder}")
        offer = Offer(git.exact(repository, handoff.commit, self._access), self._access.allowed)
        if (skill := offer.skill_at(repository.subfolder)) is None:
            raise UnusableInput(f"{self._source.location} leads to {repository}, which is not a skill.")
        draft = Draft()
        for path, file in offer.content(skill).entries.items():
            assert isinstance(file, File)
            draft.add_file(path, file.data, executable=file.executable)
        return draft

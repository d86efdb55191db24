"""One file, on this machine or at a URL: a `.zip`, `.skill` or `.tar.gz`, or a lone SKILL.md."""

from skillyard.errors import UnusableInput
from skillyard.skill.disk import read_limited
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import limits, snapshots, unpack
from skillyard.sources.access import Access, Fetched
from skillyard.sources.failures import Unreachable
from skillyard.sources.source import Source
from skillyard.sources.tree import Draft
from skillyard.sources.web import Web


def latest(source: Source, access: Access) -> Fetched:
    return snapshots.keep(source, _read(source, access))


def exact(source: Source, revision: str, access: Access) -> Fetched:
    return snapshots.find(source, revision, access, lambda: [_read(source, access)])


def _read(source: Source, access: Access) -> Draft:
    draft = Draft()
    if source.is_local:
        try:
            data = read_limited(access.path(source), limits.MAX_DOWNLOAD_BYTES)
        except OSError as error:
            raise Unreachable(f"Cannot read {source.location}: {error.strerror}.") from None
    else:
        web = Web(source, access)
        data, draft.origins = web.get(source.url, limits.MAX_DOWNLOAD_BYTES).data, web.origins
    if not source.location.partition("?")[0].endswith(f"/{SKILL_FILE}"):
        unpack.add(draft, unpack.unwrapped(unpack.unpack(data, source.location)))
    elif data.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
        raise UnusableInput(f"{source.location} is a web page, and not the file itself.")
    else:
        draft.add_file(SKILL_FILE, data)
    return draft

"""What a URL is when it has no skill index: an archive, a page about a skill, or a git repository."""

import re
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from skillyard.errors import UnusableInput
from skillyard.sources import addresses, limits, unpack
from skillyard.sources.access import Access
from skillyard.sources.discovery import letters
from skillyard.sources.failures import Unreachable
from skillyard.sources.git_remote import Remote
from skillyard.sources.source import Source
from skillyard.sources.web import Web

_FOLDER_ON_GITHUB = re.compile(
    r"https://github\.com/([\w-]+/[\w.-]+)/(?:tree|blob)/[\w.-]+([\w./%-]*)", re.ASCII
)


def what_else(source: Source, access: Access, why_no_index: str) -> Source:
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

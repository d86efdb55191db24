"""The relative links in a skill's Markdown, and where they lead."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from skillyard.skill import lazily

# Parsing Markdown costs far more than this look for anything that could be a relative link.
_MAYBE_RELATIVE = lazily.compile(r"\][(:]\s*+<?(?![a-zA-Z][\w+.-]*+:|[#/)])\S")
_NOT_RELATIVE = lazily.compile(r"[a-zA-Z][\w+.-]*+:|[#/~]|$")
_PLACEHOLDER = lazily.compile(r"[{}$<>*…]|\.\.\.")


class Link(NamedTuple):
    target: str
    """A relative path, decoded, without its fragment."""
    start: int
    end: int

    def destination(self, folder: Path) -> Path:
        return Path(os.path.normpath(folder / self.target))


def relative_links(markdown: str) -> Iterator[Link]:
    """Links and images outside code, with their character offsets."""
    if not _MAYBE_RELATIVE.search(markdown):
        return
    import pyromark  # most skills never get this far

    encoded = markdown.encode()
    characters = done = 0
    for event, span in pyromark.events_with_range(markdown):
        match event:
            case {"Start": {"Link": link} | {"Image": link}} if link["link_type"] != "Email":
                url = link["dest_url"]
                if not _NOT_RELATIVE.match(url) and not _PLACEHOLDER.search(url):
                    characters += len(encoded[done : span["start"]].decode())
                    done = span["start"]
                    length = len(encoded[done : span["end"]].decode())
                    yield Link(unquote(re.split(r"[#?]", url)[0]), characters, characters + length)

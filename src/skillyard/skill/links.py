"""The relative links in a skill's Markdown, and where they lead."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyromark

# Parsing Markdown costs far more than this look for anything that could be a relative link.
_MAYBE_RELATIVE = re.compile(r"\][(:]\s*+<?(?![a-zA-Z][\w+.-]*+:|[#/)])\S")
_NOT_RELATIVE = re.compile(r"[a-zA-Z][\w+.-]*+:|[#/~]|$")
_PLACEHOLDER = re.compile(r"[{}$<>*…]|\.\.\.")
_LONGEST_LABEL = 1000


class Link(NamedTuple):
    target: str
    """A relative path, decoded, without its fragment."""
    start: int
    end: int

    def leaves(self, folder: Path) -> bool:
        """As it is written, wherever symbolic links may lead."""
        if ".." not in self.target:
            return False
        destination = os.path.normpath(os.path.join(folder, self.target))
        return not os.path.join(destination, "").startswith(os.path.join(folder, ""))


def relative_links(markdown: str) -> Iterator[Link]:
    """Links and images outside code, with their character offsets."""
    candidates = [found for found in _MAYBE_RELATIVE.finditer(markdown) if _could_be_link(markdown, found)]
    if not candidates:
        return
    are_inline = all(found[0][1] == "(" for found in candidates)
    if are_inline and (end := markdown.find("\n\n", candidates[-1].end())) > 0:
        markdown = markdown[:end]  # without definitions, later paragraphs cannot change what came before
    encoded = markdown.encode()
    characters = done = 0
    events: Any = pyromark.events_with_range(markdown)
    for event, span in events:
        if "Start" not in event or not isinstance(tag := event["Start"], dict):
            continue
        if not (link := tag.get("Link") or tag.get("Image")) or link["link_type"] == "Email":
            continue
        url = link["dest_url"]
        if not _NOT_RELATIVE.match(url) and not _PLACEHOLDER.search(url):
            characters += len(encoded[done : span["start"]].decode())
            done = span["start"]
            length = len(encoded[done : span["end"]].decode())
            yield Link(unquote(url.partition("#")[0].partition("?")[0]), characters, characters + length)


def _could_be_link(markdown: str, found: re.Match[str]) -> bool:
    """`]:` defines a link only after a label that opens its line, and is common in code."""
    if found[0][1] == "(":
        return True
    before_label = markdown[max(0, found.start() - _LONGEST_LABEL) : found.start()].rpartition("[")[0]
    return not before_label.rpartition("\n")[2].strip(" \t>-*+.)0123456789")

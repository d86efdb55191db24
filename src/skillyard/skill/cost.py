"""The size of each level at which a skill is disclosed to a model."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skillyard.skill.document import Document
from skillyard.skill.source import SKILL_FILE
from skillyard.util.walking import NEVER_SEARCHED, files_below

BYTES_PER_TOKEN = 4.0
"""For estimates that are about no one model. Tokenizers range from about 2.7 to 4.5 on English skills."""

LEVELS = ("listing", "body", "resources")

_SNIFFED_BYTES = 1024


class Resource(NamedTuple):
    path: str
    size: int
    is_text: bool


class Sizes(NamedTuple):
    listing: int
    """Name and description: sent with every request."""
    body: int
    """Sent when the skill is used."""
    resources: list[Resource]
    """Read one by one, if at all."""

    def tokens(self, bytes_per_token: float = BYTES_PER_TOKEN) -> dict[str, int]:
        """An estimate for each of the `LEVELS`. Binary files are not read as text, so they cost nothing."""
        sizes = self.listing, self.body, sum(resource.size for resource in self.resources if resource.is_text)
        return {level: round(size / bytes_per_token) for level, size in zip(LEVELS, sizes, strict=True)}


def measure(file: Path, document: Document, skip: Callable[[str], bool] | None = None) -> Sizes:
    """`skip` tells by its relative path what is no part of the skill."""
    listing = document.name + (document.description or "")
    is_command = file.name.lower() != SKILL_FILE.lower()  # a file on its own
    resources = [] if is_command else _resources(file, skip or (lambda name: False))
    return Sizes(len(listing.encode(errors="replace")), len(document.body.encode()), resources)


def _resources(skill_file: Path, skip: Callable[[str], bool]) -> list[Resource]:
    def name_of(path: Path) -> str:
        return path.relative_to(skill_file.parent).as_posix()

    resources = []
    for path in files_below(skill_file.parent, lambda sub: sub.name in NEVER_SEARCHED or skip(name_of(sub))):
        if path != skill_file and os.path.isfile(path) and not skip(name_of(path)):
            with suppress(OSError), path.open("rb") as stream:
                is_text = b"\0" not in stream.read(_SNIFFED_BYTES)
                resources.append(Resource(name_of(path), path.stat().st_size, is_text))
    return resources

"""The size of each level at which a skill is disclosed to a model."""

import os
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


def measure(file: Path, document: Document) -> Sizes:
    listing = document.name + (document.description or "")
    resources = _resources(file) if file.name == SKILL_FILE else []  # a command is a file on its own
    return Sizes(len(listing.encode(errors="replace")), len(document.body.encode()), resources)


def _resources(skill_file: Path) -> list[Resource]:
    resources = []
    for path in files_below(skill_file.parent, lambda folder: folder.name in NEVER_SEARCHED):
        if path != skill_file and os.path.isfile(path):
            with suppress(OSError), path.open("rb") as stream:
                relative = path.relative_to(skill_file.parent).as_posix()
                is_text = b"\0" not in stream.read(_SNIFFED_BYTES)
                resources.append(Resource(relative, path.stat().st_size, is_text))
    return resources

"""What every kind of source is given, and what it gives back."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from skillyard.sources.allowed import Allowed
from skillyard.sources.failures import Unreachable
from skillyard.sources.source import Source
from skillyard.sources.tree import Tree

Progress = Callable[[str], object]
"""Takes one short line, which replaces the line before it."""


@dataclass(frozen=True)
class Access:
    root: Path
    allowed: Allowed
    offline: bool
    progress: Progress

    def path(self, source: Source) -> Path:
        return Path(os.path.normpath(self.root / source.location))

    def need_network(self, location: str) -> None:
        if self.offline:
            raise Unreachable(f"What is needed of {location} is not in the cache, and Skillyard is offline.")


class Fetched(NamedTuple):
    source: Source
    """As it turned out to be, such as with a branch told apart from the folder after it."""
    revision: str
    tree: Tree

"""What every kind of source is given, and what it gives back."""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from skillyard.sources.allowed import Allowed
from skillyard.sources.failures import Unreachable
from skillyard.sources.source import Source
from skillyard.sources.tree import Tree
from skillyard.util import git

T = TypeVar("T")

Progress = Callable[[str], object]
"""Takes one short line, which replaces the line before it."""

IsPrivate = Callable[[str, str, str], bool]
"""Given a local source's real path and a SKILL.md in it: whether a further path stays out of that skill."""


@dataclass(frozen=True)
class Access:
    root: Path
    allowed: Allowed
    offline: bool
    progress: Progress
    is_private: IsPrivate | None = None
    _answers: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def once(self, question: Hashable, ask: Callable[[], T]) -> T:
        """Many skills share a source, which is asked once even if it does not answer."""
        if question not in self._answers:
            try:
                self._answers[question] = ask()
            except Unreachable as error:
                self._answers[question] = error
        answer: T | Unreachable = self._answers[question]
        if isinstance(answer, Unreachable):
            raise answer
        return answer

    def path(self, source: Source) -> Path:
        return local_path(self.root, source)

    def need_network(self, location: str) -> None:
        if self.offline:
            raise Unreachable(f"What is needed of {location} is not in the cache, and Skillyard is offline.")


def local_path(root: Path, source: Source) -> Path:
    """A source that lies beside the project is also found from a linked worktree, wherever that is."""
    path = Path(os.path.normpath(root / source.location))
    if source.location.startswith("..") and not os.path.exists(path):
        beside_main = Path(os.path.normpath(git.in_main_checkout(root) / source.location))
        if os.path.exists(beside_main):
            return beside_main
    return path


class Fetched(NamedTuple):
    source: Source
    """As it turned out to be, such as with a branch told apart from the folder after it."""
    revision: str
    tree: Tree
    tag: str | None = None
    """The one that a range led to."""

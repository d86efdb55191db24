"""Reading a skill from disk on an agent's behalf, without letting one bad file stop the rest."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from skillyard.agents.listing import Entry, Reason, Root, State
from skillyard.agents.reading import Reading, Rejection
from skillyard.skill.disk import Node
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SkillSource

T = TypeVar("T")


def load(file: Node, read: Callable[[SkillSource], T]) -> T | Rejection:
    try:
        return read(SkillSource.load(file))
    except OSError as error:
        return Rejection(f"the file cannot be read: {error.strerror}")
    except PastLimit as error:
        return Rejection(f"not checked: {error}")


def each_once(sightings: Iterable[tuple[T, Node]]) -> Iterator[tuple[T, Node]]:
    """Of the paths that lead to one real file, the first."""
    seen = set()
    for place, file in sightings:
        if file.real not in seen:
            seen.add(file.real)
            yield place, file


def entry(file: Node, root: Root, read: Callable[[SkillSource], Reading | Rejection]) -> Entry:
    """FULL or DROPPED."""
    reading = load(file, read)
    if isinstance(reading, Rejection):
        return dropped(file.path.parent.name, file, root, reading)
    return Entry(reading.name, root.scope, State.FULL, file, root, reading.description)


def dropped(name: str, file: Node, root: Root, rejection: Rejection) -> Entry:
    return Entry(name, root.scope, State.DROPPED, file, root, reason=Reason(rejection.reason, rejection.fix))

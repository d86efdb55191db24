"""Reading a skill from disk on an agent's behalf, without letting one bad file stop the rest."""

from collections.abc import Callable
from typing import TypeVar

from skillyard.agents.listing import Entry, Reason, Root, State
from skillyard.agents.reading import Rejection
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


def dropped(name: str, file: Node, root: Root, rejection: Rejection) -> Entry:
    return Entry(name, root.scope, State.DROPPED, file, root, reason=Reason(rejection.reason, rejection.fix))

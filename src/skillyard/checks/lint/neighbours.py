"""The files that lie around a skill: in the skills beside it, and in the folders above."""

import os
from collections import defaultdict
from itertools import islice

from skillyard.skill.disk import Node

_LEVELS_ABOVE = 3


class Neighbours:
    """Lays the skills of a folder over each other once, since there may be thousands. Good for one run."""

    def __init__(self) -> None:
        self._overlays: dict[tuple[Node, str], dict[str, list[Node]]] = {}

    def have(self, skill_folder: Node, path: str) -> bool:
        """Whether a skill beside this one, or a folder close above it, has a file at this relative path."""
        above = list(islice(skill_folder.ancestors(), _LEVELS_ABOVE))
        if above and self._at(above[0], path):
            return True
        return any(os.path.exists(f"{folder.real}/{path}") for folder in above)

    def _at(self, parent: Node, path: str) -> list[Node]:
        """What each of the skills in `parent` has at this path."""
        folder, _, name = path.rpartition("/")
        if (parent, folder) not in self._overlays:
            overlay = self._overlays[parent, folder] = defaultdict(list)
            for node in self._at(parent, folder) if folder else parent.children.values():
                for child in node.children.values():
                    overlay[child.name].append(child)
        return self._overlays[parent, folder].get(name, [])

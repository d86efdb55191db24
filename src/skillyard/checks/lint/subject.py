"""A skill under examination, as rules see it, and the files that lie around it."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from skillyard.agents.agent import Agent
from skillyard.agents.releases import Versions
from skillyard.checks.lint.misreading import Misreading, misreadings
from skillyard.skill.disk import Node
from skillyard.skill.document import Document
from skillyard.skill.findings import Locator, Place
from skillyard.skill.mistakes import Mistake
from skillyard.skill.source import openai_path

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


@dataclass(eq=False)
class Subject:
    file: Node
    document: Document
    agents: Sequence[Agent]
    versions: Versions = field(default_factory=dict)
    is_in_place: bool = True
    """False for a copy, around which there is not what lies around the skill."""
    neighbours: Neighbours = field(default_factory=Neighbours)

    def __post_init__(self) -> None:
        self.path, self.folder = self.file.path, self.file.parent or self.file
        self.at = Locator(self.path, self.document.text).at

    @cached_property
    def misreadings(self) -> dict[Agent, Misreading]:
        return misreadings(self.document, self.document.source, self.agents, self.versions)

    def at_field(self, key: str | None) -> Place:
        field = self.document.fields.get(key or "")
        return self.at(field.start, field.end) if field else self.at(0, 0)

    def at_mistake(self, mistake: Mistake) -> Place:
        if mistake in self.document.mistakes:
            return self.at(mistake.start, mistake.end)
        return self.in_sidecar(mistake.start, mistake.end)

    def in_sidecar(self, start: int, end: int) -> Place:
        sidecar = self.document.sidecar
        return Place.of(openai_path(self.path), sidecar.saved.text if sidecar else "", start, end)

    def at_manual_only_switch(self) -> Place:
        sidecar = self.document.sidecar
        if sidecar and sidecar.manual_only_at and not self.document.disables_model_invocation:
            return self.in_sidecar(*sidecar.manual_only_at)
        return self.at_field("disable-model-invocation")

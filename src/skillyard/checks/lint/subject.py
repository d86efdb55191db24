"""A skill under examination, as rules see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from skillyard.agents.agent import Agent
from skillyard.agents.releases import Versions
from skillyard.checks.lint.misreading import Misreading, misreadings
from skillyard.checks.lint.neighbours import Neighbours
from skillyard.skill.disk import Node
from skillyard.skill.document import Document
from skillyard.skill.findings import Locator, Place
from skillyard.skill.mistakes import Mistake
from skillyard.skill.source import openai_path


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

"""All that is open in the editor at one moment, laid over what is on the disk."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.editors import Editor
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.doctor.as_installed import is_collection
from skillyard.doctor.editors import Sighting, sightings
from skillyard.doctor.survey import Survey, survey_in
from skillyard.errors import UnusableInput
from skillyard.inventory.items import Kind
from skillyard.inventory.project import Project, root_of
from skillyard.inventory.searching import HOLDERS, OTHER_PROJECTS
from skillyard.lsp import collection
from skillyard.lsp.buffers import Buffer
from skillyard.skill.disk import Disk, read_limited
from skillyard.skill.source import SkillSource, openai_path


@dataclass(frozen=True)
class Desk:
    """Any change makes a new one, so threads can share it, and what it keeps is never stale."""

    buffers: Mapping[str, Buffer] = field(default_factory=dict)
    folders: Sequence[Path] = ()
    """Those that the editor has open."""
    _surveys: dict[Path, Survey] = field(default_factory=dict, init=False)
    _trials: dict[Path, Survey | None] = field(default_factory=dict, init=False)
    _sightings: dict[Path, dict[Editor, dict[str, Sighting]]] = field(default_factory=dict, init=False)

    @cached_property
    def unsaved(self) -> dict[str, bytes]:
        """By real path."""
        buffers = (buffer for buffer in self.buffers.values() if not buffer.is_too_large)
        return {os.path.realpath(buffer.path): buffer.data for buffer in buffers}

    def source_of(self, skill_file: Path) -> SkillSource | None:
        """Neither file has to be saved yet. None if there is no SKILL.md to read."""
        if (data := self._read(skill_file)) is None:
            return None
        sidecar = self._read(openai_path(skill_file))
        return SkillSource(skill_file.parent.name, data, sidecar, os.path.islink(skill_file))

    def start_for(self, path: Path) -> Path:
        """Where an agent would be started to use this file: the folder that an item is attached to."""
        owner = owner_of(path)
        return owner if owner and owner != Path.home().resolve() else self.root_for(path.parent)

    def root_for(self, folder: Path) -> Path:
        root = root_of(folder)
        if any(os.path.lexists(root / mark) for mark in OTHER_PROJECTS):
            return root
        around = (top for top in self.folders if folder.is_relative_to(top))
        return next(around, self.folders[0] if self.folders else folder)

    def project_for(self, path: Path) -> Project:
        """The one whose settings and lock hold for this file."""
        return Project.around(owner_of(path) or self.start_for(path))

    def survey(self, start: Path) -> Survey:
        if start not in self._surveys:
            environment = replace(AgentEnvironment.current(start), disk=Disk(unsaved=self.unsaved))
            self._surveys[start] = survey_in(environment)
        return self._surveys[start]

    def as_installed(self, start: Path) -> Survey | None:
        """None if the project is no collection."""
        if start not in self._trials:
            own = self.survey(start)
            self._trials[start] = collection.as_installed(own, self.unsaved) if is_collection(own) else None
        return self._trials[start]

    def sightings(self, start: Path) -> dict[Editor, dict[str, Sighting]]:
        """For the editors that the project names."""
        if start not in self._sightings:
            own, editors = self.survey(start), []
            with suppress(UnusableInput):  # the findings name the cause
                editors = own.project.editors
            self._sightings[start] = {editor: sightings(own, editor) for editor in editors}
        return self._sightings[start]

    def _read(self, path: Path) -> bytes | None:
        with suppress(OSError):
            data = self.unsaved.get(os.path.realpath(path))
            return read_limited(path) if data is None else data
        return None


def owner_of(path: Path) -> Path | None:
    """The folder with the `.agents/skills`, `.agents/rules` or the like that holds this file."""
    kinds = {kind.plural for kind in Kind}
    holders = (folder.parent for folder in path.parents if folder.name in kinds)
    return next((holder.parent.resolve() for holder in holders if holder.name in HOLDERS), None)


def agents_of(project: Project) -> list[Agent]:
    try:
        return project.agents
    except UnusableInput:  # the findings name the cause
        return list(AGENTS.values())

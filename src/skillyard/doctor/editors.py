"""What an editor finds, going by its documentation."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.editors import Editor, Reader
from skillyard.agents.listing import Scope, State
from skillyard.agents.registry import AGENTS
from skillyard.doctor.instructions import Instructed
from skillyard.doctor.survey import Skill, Survey
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.project import listing
from skillyard.inventory.scanning import Scan
from skillyard.planning.compiled.shortfalls import Mishap
from skillyard.planning.existing import holders
from skillyard.skill.source import SKILL_FILE


@dataclass(frozen=True, slots=True)
class Sighting:
    name: str
    file: Path
    scope: Scope
    state: State
    """FULL stands for found: how much of a description an editor shows its model is not known."""
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Finds:
    by_real_file: dict[str, Sighting]
    instructed: Instructed

    @property
    def skills(self) -> list[Sighting]:
        return list(self.by_real_file.values())

    @property
    def losses(self) -> int:
        """Rules that the compiled files lack are lost, whatever the editor does."""
        return sum(one.mishap is Mishap.LOST for one in self.instructed.shortfalls)

    def of(self, skill: Skill) -> Sighting:
        return self.by_real_file.get(skill.file.real) or _unseen(skill)


def chosen_readers(survey: Survey, readers: Sequence[Reader]) -> tuple[list[Agent], dict[Editor, Finds]]:
    """Those that --agent names, or else all agents and the project's editors, each with what it finds."""
    readers = readers or [*AGENTS.values(), *survey.project.editors]
    editors = {
        reader: Finds(sightings(survey, reader), survey.instructions.of_editor(reader))
        for reader in readers
        if isinstance(reader, Editor)
    }
    return [reader for reader in readers if isinstance(reader, Agent)], editors


def sightings(survey: Survey, editor: Editor) -> dict[str, Sighting]:
    """By real file."""
    scan, personal = Scan(survey.project, ()), survey.environment.personal
    seen: dict[str, Sighting] = {}
    for folder, scope, state in _folders(editor, scan, personal):
        for file in (Path(entry.path, SKILL_FILE) for entry in listing(folder)):
            if os.path.isfile(file) and (personal or not scan.is_private(str(file))):
                seen.setdefault(os.path.realpath(file), _sighting(file, scope, state))
    for skill in survey.skills:
        if skill.scope is Scope.PROJECT:
            seen.setdefault(skill.file.real, _unseen(skill))
    return seen


def _folders(editor: Editor, scan: Scan, personal: bool) -> Iterator[tuple[Path, Scope, State]]:
    for path in holders(scan) if editor.nested_skills else [""]:
        state = State.DEFERRED if path else State.FULL
        yield from ((scan.project.root / path / one, Scope.PROJECT, state) for one in editor.project_folders)
    for folder in editor.home_folders if personal else ():
        yield Path.home() / folder, Scope.PERSONAL, State.FULL


def _unseen(skill: Skill) -> Sighting:
    reason = "it is not directly in one of the folders that `skillyard agents` lists"
    return Sighting(skill.name, skill.file.path, skill.scope, State.UNSEEN, reason)


def _sighting(file: Path, scope: Scope, state: State) -> Sighting:
    item = Item(kind=Kind.SKILL, path="", personal=scope is Scope.PERSONAL, file=file)
    if item.manual_only:
        return Sighting(item.name, file, scope, State.HIDDEN, "only the user starts it")
    reason = "it is in a subfolder" if state is State.DEFERRED else None
    return Sighting(item.name, file, scope, state, reason)

"""What a project wants, what it has locked, and what is on its disk."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from skillyard.agents.agent import Agent
from skillyard.changes.content import Content, File, Folder, snapshot
from skillyard.errors import UnusableInput
from skillyard.inventory import config, installed_state, keys, lock, toml, tracking
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.config import Wanted
from skillyard.inventory.links import Kind, Slot, unmarked
from skillyard.inventory.lock import Locked
from skillyard.inventory.project import LINKED_AGENTS, Project, listing
from skillyard.skill.source import SKILL_FILE


@dataclass
class Installed:
    """One skill's place in `.agents/skills`, which may be empty."""

    project: Project
    key: str
    locked: Locked | None
    last_installed: Locked | None
    realpath: Callable[[Path], str]

    @cached_property
    def folder(self) -> Path:
        return self.project.folder_of(self.key)

    @property
    def is_skill(self) -> bool:
        return os.path.isfile(self.folder / SKILL_FILE)

    @cached_property
    def found(self) -> Content | None:
        return snapshot(self.folder)

    @property
    def is_missing(self) -> bool:
        return prints.is_vacant(self.found)

    @cached_property
    def slots(self) -> dict[Agent, Slot]:
        folders = {agent: self.project.agent_folder(agent, keys.path_of(self.key)) for agent in LINKED_AGENTS}
        return {
            agent: Slot.look(folder / self.folder.name, self.folder, self.realpath)
            for agent, folder in folders.items()
        }

    @cached_property
    def working(self) -> Folder | None:
        """The skill with all of the user's edits. One made in a copy counts as it would through a link."""
        if self.is_missing or not isinstance(self.found, Folder):
            return None
        for slot in self.slots.values():
            is_edited = slot.kind is Kind.EDITED_COPY
            if is_edited and isinstance(slot.content, Folder) and slot.was_copied_from(self.found):
                return unmarked(slot.content)
        return self.found

    @cached_property
    def version(self) -> Locked | None:
        """What the files on disk started from: the locked version, unless the lock has moved without them."""
        last_installed, locked = self.last_installed, self.locked
        is_current = (last_installed and last_installed.files) == (locked and locked.files)
        if is_current or self.is_missing or (locked and not self._edits_to(locked)):
            return locked
        if not tracking.is_tracked(self.folder):
            return last_installed or locked
        return locked and self._as_git_brought(locked)

    @cached_property
    def edits(self) -> dict[str, prints.Edit]:
        return self._edits_to(self.version) if self.version and not self.is_missing else {}

    @property
    def diverged_copies(self) -> list[Slot]:
        """Copies that hold edits which the skill itself cannot simply take over."""
        return [s for s in self.slots.values() if s.kind is Kind.EDITED_COPY and not s.holds(self.working)]

    @cached_property
    def _fingerprints(self) -> prints.Fingerprints:
        return prints.fingerprints(self.working) if self.working else {}

    def _edits_to(self, version: Locked) -> dict[str, prints.Edit]:
        return prints.edits(version.files, self._fingerprints)

    def _as_git_brought(self, locked: Locked) -> Locked:
        """A clone or a pull leaves out the files that git ignores, and that is no edit."""
        had = self.last_installed.files if self.last_installed else {}
        untouched = (n for n in self._edits_to(locked) if prints.alike(had.get(n), self._fingerprints.get(n)))
        left_out = tracking.ignored(self.folder, untouched)
        files = {name: mark for name, mark in locked.files.items() if name not in left_out}
        return replace(locked, files=files | {name: had[name] for name in left_out & had.keys()})


class Installation:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.config_file, self.lock_file = _file(project.config_file), _file(project.lock_file)
        settings = self.config_file.data if self.config_file else b""
        self.config = config.parse(settings, project.config_file)
        self.locked = lock.parse(self.lock_file.data, project.lock_file) if self.lock_file else {}
        self.wanted = self.config.skills
        if not self.wanted and "skills" not in toml.parse(settings, project.config_file):
            # A toml that is missing, emptied or only about other things does not ask for any removal.
            self.wanted = {key: Wanted(e.source, e.skill) for key, e in self.locked.items()}
        self.last_installed_file = snapshot(installed_state.file_for(project.root))
        self.last_installed = installed_state.parse(self.last_installed_file)
        self._installed: dict[str, Installed] = {}
        self._realpath: Callable[[Path], str] = cache(os.path.realpath)  # all skills share a few folders
        for path in {keys.path_of(key) for key in (*self.locked, *self.wanted)}:
            project.check_own(project.skills_folder(path))

    def __getitem__(self, key: str) -> Installed:
        if key not in self._installed:
            self._installed[key] = Installed(
                self.project, key, self.locked.get(key), self.last_installed.get(key), self._realpath
            )
        return self._installed[key]

    @cached_property
    def paths(self) -> list[str]:
        found = self.project.paths()
        return sorted({*found, *map(keys.path_of, self.locked)})

    @cached_property
    def hand_written(self) -> list[str]:
        found = (
            keys.key_of(path, entry.name)
            for path in self.paths
            for entry in listing(self.project.skills_folder(path))
            if not entry.name.startswith(".")
        )
        return [key for key in found if key not in self.locked and self[key].is_skill]

    @cached_property
    def names(self) -> dict[str, str]:
        """Keys by folded name. Some agents go by the folder, others by the frontmatter."""
        from skillyard.planning.renaming import name_in  # an idle sync parses no YAML

        found = {keys.folded(name_in(self[key].folder)): key for key in self.hand_written}
        return found | {keys.folded(keys.name_of(key)): key for key in (*self.hand_written, *self.locked)}

    def find(self, name: str) -> str:
        """The key for what the user typed: a key, or a name that only one skill has."""
        known = {*self.locked, *self.wanted, *self.hand_written}
        matches = [name] if name in known else sorted(key for key in known if keys.name_of(key) == name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise UnusableInput(f"Several skills are called {name}. Choose from {', '.join(matches)}.")
        where = "among your personal skills" if self.project.is_personal else f"in {self.project.root}"
        raise UnusableInput(f"There is no skill called {name} {where}. `skillyard status` lists them.")


def _file(path: Path) -> File | None:
    data = toml.read(path)
    return None if data is None else File(data, os.name != "nt" and bool(path.stat().st_mode & 0o100))

"""Finding a project's items. In a project no link is followed to anything that is not an item of its own."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from skillyard.agents.registry import AGENTS
from skillyard.errors import SkillyardError
from skillyard.inventory import config, keys, lock, toml
from skillyard.inventory.config import CONFIG_FILE, Config
from skillyard.inventory.items import Broken, Entry, Item, Kind, Origin, Source
from skillyard.inventory.links import COPY_MARKER
from skillyard.inventory.project import Project, is_searched, listing
from skillyard.skill.disk import link_resolver, read_limited
from skillyard.skill.source import SKILL_FILE, openai_path
from skillyard.util import credentials

_AGENT_FOLDERS = [folder for agent in AGENTS.values() for folder in agent.own_skills]
_HOLDERS = {".agents", *(folder.partition("/")[0] for folder in _AGENT_FOLDERS)}
_MAX_GROUP_DEPTH = 4


@dataclass
class Scan:
    """Everything is found on construction."""

    project: Project
    kinds: tuple[Kind, ...] = tuple(Kind)
    items: list[Item] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)
    searched: list[Path] = field(default_factory=list)
    """The folders whose entries decided what was found. Some do not exist."""
    paths: list[str] = field(default_factory=list)
    """The folders at which items are found, if there are any."""
    instructed: list[str] = field(default_factory=list)
    """Those that hold some agent's instruction file."""
    twins: dict[Path, list[Path]] = field(default_factory=dict)
    """By a skill's place, the links to it and the copies of it in agents' folders."""

    def __post_init__(self) -> None:
        self._resolve = link_resolver()
        self._seen: set[str] = set()
        self._borrowed: list[tuple[str, Path, str]] = []
        self._places: dict[object, Path] = {}
        for path in self._paths():
            for kind in self.kinds:
                for folder in self._folders(kind, path):
                    self._search(kind, path, folder)
        for path, place, real in self._borrowed:
            self._take_skill(path, place, real)

    @cached_property
    def config(self) -> Config:
        try:
            return config.load(self.project.config_file)
        except SkillyardError as error:
            self.broken.append(Broken(self.project.root / CONFIG_FILE, str(error)))
            return Config()

    @cached_property
    def _references(self) -> dict[Path, Source]:
        try:
            data = toml.read(self.project.lock_file)
            locked = lock.parse(data, self.project.lock_file) if data else {}
            return {
                self.project.folder_of(key): Source(
                    Origin.REFERENCE, credentials.public(pin.source), pin.revision
                )
                for key, pin in locked.items()
            }
        except SkillyardError as error:
            self.broken.append(Broken(self.project.root / lock.LOCK_FILE, str(error)))
            return {}

    def _paths(self) -> Iterator[str]:
        """Nested projects look after themselves, and a home is never searched as a whole."""
        root = self.project.root
        is_too_wide = Path.home().resolve().is_relative_to(root)
        instruction_files = {agent.instructions.file for agent in AGENTS.values()}
        waiting = [""]
        for path in waiting:
            entries = {entry.name: entry for entry in listing(root / path)}
            if not is_too_wide:
                self.searched.append(root / path)
            if path and (
                entries.keys() & {".git", CONFIG_FILE}
                or (self.config.exclude and self.project.excludes(root / path))
            ):
                continue
            self.paths.append(path)
            if entries.keys() & instruction_files:
                self.instructed.append(path)
            if not path or entries.keys() & _HOLDERS:
                yield path
            for name, entry in () if is_too_wide else entries.items():
                if is_searched(entry):
                    waiting.append(keys.key_of(path, name))

    def _folders(self, kind: Kind, path: str) -> list[Path]:
        top = self.project.root / path
        if kind is not Kind.SKILL:
            return [top / kind.folder]
        if not self.project.is_personal:
            return [top / folder for folder in (kind.folder, *_AGENT_FOLDERS)]
        return [top / kind.folder, *(agent.personal_skills(top, os.environ) for agent in AGENTS.values())]

    def _search(self, kind: Kind, path: str, folder: Path) -> None:
        self.searched.append(folder)
        if not os.path.isdir(folder):
            return
        if not may_hold_items(self.project, folder):
            self.broken.append(Broken(folder, _leads_away(f"the project's {kind.plural}")))
        elif kind is Kind.SKILL:
            self._search_skills(path, folder, _MAX_GROUP_DEPTH)
        else:
            for entry in self._listed(folder):
                if entry.name.lower().endswith(".md") and entry.name.lower() != "readme.md":
                    self._read(kind, path, Path(entry.path), os.path.realpath(entry.path))
                elif entry.is_dir(follow_symlinks=False) and any(Path(entry.path).glob("*.md")):
                    cause = f"{kind.plural} are not read from subfolders; move its files up to {kind.folder}"
                    self.broken.append(Broken(Path(entry.path), cause))

    def _search_skills(self, path: str, folder: Path, depth: int) -> None:
        real_folder = os.path.realpath(folder)
        for entry in self._listed(folder):
            real = os.path.join(real_folder, entry.name)
            real = self._resolve(real) if entry.is_symlink() or os.name == "nt" else real
            if not os.path.isdir(real):
                continue
            place = Path(entry.path)
            is_skill = os.path.lexists(os.path.join(real, SKILL_FILE))
            is_link = os.path.dirname(real) != real_folder
            if is_link and real not in self._seen and not self._may_follow(Path(real), real_folder, is_skill):
                self.broken.append(Broken(place, _leads_away("a skill of this project")))
            elif is_skill and real not in self._seen and self._is_another_paths(path, real):
                self._borrowed.append((path, place, real))
            elif is_skill:
                self._take_skill(path, place, real)
            elif depth and real not in self._seen:
                self._seen.add(real)
                self.searched.append(place)
                self._search_skills(path, place, depth - 1)

    def _is_another_paths(self, path: str, real: str) -> bool:
        """Such a skill belongs where it lies, so the links to it wait until that has been searched."""
        home, found, _ = real.replace(os.sep, "/").rpartition(f"/{Kind.SKILL.folder}/")
        return bool(found) and not self.project.is_personal and Path(home) != self.project.root / path

    def _take_skill(self, path: str, place: Path, real: str) -> None:
        if (first := self._places.setdefault(real, place)) != place:
            self.twins.setdefault(first, []).append(place)
        else:
            self.searched.append(place)
            self._read(Kind.SKILL, path, place / SKILL_FILE, real)

    def _may_follow(self, target: Path, folder: str, is_skill: bool) -> bool:
        if self.project.is_personal:
            return True
        is_above = Path(folder).is_relative_to(target)
        return self.project.holds(target) and not is_above and (is_skill or target.name == "skills")

    def _listed(self, folder: Path) -> list[os.DirEntry[str]]:
        """Links come last, so that an item keeps its own path."""
        if not os.access(folder, os.R_OK):
            self.broken.append(Broken(folder, "this folder cannot be read"))
        return sorted((e for e in listing(folder) if e.name[0] != "."), key=os.DirEntry.is_symlink)

    def _read(self, kind: Kind, path: str, file: Path, real: str) -> None:
        # YAML is slow to import, and a `sync` without rules reads no item.
        from skillyard.inventory.parsing import Unreadable, parse

        if not self.project.is_personal and file.is_symlink():
            self.broken.append(
                Broken(file, "this is a link, which could lead anywhere; replace it with a file")
            )
            return
        if real in self._seen:
            return
        self._seen.add(real)
        try:
            data = read_limited(file)
        except OSError as error:
            self.broken.append(Broken(file, error.strerror or str(error)))
            return
        name = file.parent.name if kind is Kind.SKILL else file.stem
        entry = Entry(
            kind=kind, name=name, path=path, personal=self.project.is_personal, file=file, data=data
        )
        try:
            if kind is not Kind.SKILL:
                self.items.append(parse(entry))
            elif not self._is_copy(entry):
                self.items.append(parse(entry, self._references.get(file.parent), self._sidecar(file)))
        except Unreadable as error:
            self.broken.append(Broken(file, str(error), entry))

    def _sidecar(self, skill_file: Path) -> bytes | None:
        try:
            return read_limited(openai_path(skill_file))
        except OSError:
            return None

    def _is_copy(self, entry: Entry) -> bool:
        """A managed copy of a skill that is there, or the same text in a second agent's folder."""
        first = self._places.setdefault((entry.path, entry.name, entry.data), entry.place)
        if is_known := first != entry.place:
            self.twins.setdefault(first, []).append(entry.place)
        original = self.project.skills_folder(entry.path) / entry.name
        is_managed = entry.place != original and os.path.lexists(entry.place / COPY_MARKER)
        return is_known or (is_managed and os.path.isfile(original / SKILL_FILE))


def may_hold_items(project: Project, folder: Path) -> bool:
    """A clone can hold any link. The links in a home are the user's own."""
    real = Path(os.path.realpath(folder))
    return project.is_personal or (project.holds(real) and keys.folded(real.name) == folder.name)


def _leads_away(expected: str) -> str:
    return f"this link does not lead to {expected}, so it is not followed; replace it with a folder"

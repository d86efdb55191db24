"""Finding a project's items. No link is followed to anything that is not an item of that project."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from skillyard.agents.registry import AGENTS
from skillyard.changes.content import Skip
from skillyard.errors import SkillyardError
from skillyard.inventory import lock, toml
from skillyard.inventory.config import CONFIG_FILE, Config
from skillyard.inventory.ignored import Ignored, repository_around
from skillyard.inventory.items import PACK_RECORD, Broken, Item, Kind, Origin, Source, Standing
from skillyard.inventory.links import COPY_MARKER
from skillyard.inventory.lock import Locked
from skillyard.inventory.project import Project, listing
from skillyard.inventory.searching import (
    AGENTS_SKILLS,
    HOLDERS,
    INSTRUCTION_FILES,
    MAX_FOLDERS,
    OTHER_PROJECTS,
    is_build_output,
    search,
)
from skillyard.skill.disk import read_limited
from skillyard.skill.finder import Found, skill_file_among
from skillyard.skill.source import SKILL_FILE
from skillyard.util import credentials
from skillyard.util.names import composed
from skillyard.util.real_paths import link_resolver
from skillyard.util.walking import NEVER_SEARCHED

_MAX_GROUP_DEPTH = 4
_ON_THIS_DISK = re.compile(r"\.|/(?![/\\])|[A-Za-z]:[/\\]")  # on Windows, //host/share would be contacted
_OTHER_MARKDOWN = (".mdc", ".mdx", ".markdown")


@dataclass
class Scan:
    """Everything is found on construction, and next to no file is read for it."""

    project: Project
    kinds: tuple[Kind, ...] = tuple(Kind)
    private: bool = True
    """False leaves out the private items, for anything that others will see."""
    everywhere: bool = False
    """Whether to record the skills that are attached to no folder, too."""
    start: Path | None = None
    """Where the user works. That is searched even if git ignores it."""
    passes_over: Callable[[str], bool] = lambda place: False
    """Tells the skills' folders that the caller knows already. It is asked at each that is come across."""
    known_holders: Sequence[str] | None = None
    """`holders`, if the caller knows them. Then git is not asked, so no item is marked as private."""

    records: list[Item] = field(init=False, default_factory=list)
    troubles: list[Broken] = field(init=False, default_factory=list)
    """What is wrong with folders, the toml and the lock."""
    searched: list[Path] = field(init=False, default_factory=list)
    """The folders whose entries decided what was found. Some do not exist."""

    def __post_init__(self) -> None:
        self._resolve = link_resolver()
        self._ignored_in = cache(Ignored)
        self._seen: set[str] = set()
        self._borrowed: list[tuple[str, Path, str]] = []
        self._skills: dict[str, Item] = {}
        self._namesakes: dict[tuple[str, str], list[Item]] = {}
        self.config = self._config()
        self.ignored = Ignored(self.project.root, asks_git=self.known_holders is None or not self.private)
        self.found = self._search_folders()
        for path in self.holders:
            for kind in self.kinds:
                for folder in self.folders(kind, path):
                    self._search(kind, path, folder)
        for path, place, real in self._borrowed:
            self._take_skill(path, place / SKILL_FILE, real)
        if self.everywhere:
            self._take_unattached()
        if not self.private:
            self.ignored.check_known()
            self.records = [item for item in self.records if item.standing is not Standing.PRIVATE]
            self.troubles = [one for one in self.troubles if not self.is_private(str(one.file))]

    @cached_property
    def items(self) -> list[Item]:
        """Those that agents are to get."""
        return [item for item in self.records if item.is_attached and not item.unusable]

    @property
    def broken(self) -> list[Broken]:
        attached = (item for item in self.records if item.is_attached)
        return self.troubles + [Broken(item.file, item.unusable, item) for item in attached if item.unusable]

    @cached_property
    def paths(self) -> dict[str, frozenset[str]]:
        """The folders to which items can be attached, each with the names of note that it holds."""
        skipped = len(os.path.join(self.project.root, ""))
        found = (
            (folder[skipped:].replace(os.sep, "/"), names) for folder, names in self.found.folders.items()
        )
        return {"": frozenset()} | {path: frozenset(names) for path, names in found if "/." not in f"/{path}"}

    @property
    def holders(self) -> list[str]:
        """The root, and the folders that have a `.agents`, a `.claude` or the like."""
        return [path for path, names in self.paths.items() if not path or names & HOLDERS]

    @property
    def instructed(self) -> list[str]:
        """The folders that hold some agent's instruction file."""
        return [path for path, names in self.paths.items() if names & INSTRUCTION_FILES]

    def is_private(self, path: str) -> bool:
        """Whether git ignores a file or folder, and Skillyard neither installed nor generated it."""
        if path not in self.ignored or composed(path) in self._restored:
            return False
        for folder in Path(path).parents:
            if original := self._originals.get(folder):
                twin = original / Path(path).relative_to(folder)
                return twin.name != COPY_MARKER and (not os.path.lexists(twin) or self.is_private(str(twin)))
        return True

    def is_build_output(self, path: Path) -> bool:
        """The project itself may lie in the ignored folder."""
        around = repository_around(path) if self.project.root in self.ignored else None
        return is_build_output(path, self._ignored_in(around) if around else self.ignored)

    def is_private_skill(self, folder: Path) -> bool:
        return self.is_private(str(folder / SKILL_FILE)) and not self.is_build_output(folder)

    def leaves_out(self, folder: Path) -> Skip:
        """In a skill's folder: for its owner only the bulk of what git ignores, for others all of that."""
        if self.private:
            return self.ignored.bulk(folder, pin.intended if (pin := self._locked.get(folder)) else ())
        real = folder.resolve()
        return lambda name: self.is_private(str(real / name))

    @cached_property
    def _originals(self) -> dict[Path, Path]:
        """By managed copy."""
        shared = (item for item in self.records if item.standing is not Standing.PRIVATE)
        return {twin: item.place for item in shared for twin in item.twins if _is_managed(twin)}

    @cached_property
    def _restored(self) -> set[str]:
        """What `sync` puts into a clone whatever git ignores, and the folders on the way there."""
        shared = [item for item in self.records if item.standing is not Standing.PRIVATE]
        paths = [twin for item in shared for twin in item.twins]
        pins = ((folder, pin) for folder, pin in self._locked.items() if not self._stays_private(folder, pin))
        paths += [folder / name for folder, pin in pins for name in pin.intended]
        return {composed(str(place)) for path in paths for place in (path, *path.parents)}

    @cached_property
    def _locked(self) -> dict[Path, Locked]:
        try:
            data = toml.read(self.project.lock_file)
            locked = lock.parse(data, self.project.lock_file) if data else {}
            return {self.project.folder_of(key): pin for key, pin in locked.items()}
        except SkillyardError as error:
            self.troubles.append(Broken(self.project.root / lock.LOCK_FILE, str(error)))
            return {}

    def _stays_private(self, place: Path, pin: Locked) -> bool:
        """Whether an installed skill is the ignored copy of a private one, from a folder on this disk."""
        if not _ON_THIS_DISK.match(pin.source) or place / SKILL_FILE not in self.ignored:
            return False
        source = Path(os.path.realpath(self.project.root / pin.source / pin.folder))
        if not (repository := repository_around(source.parent)):
            return False
        ignored = self._ignored_in(repository)
        return source / SKILL_FILE in ignored and not is_build_output(source, ignored)

    def _config(self) -> Config:
        try:
            return self.project.config if self.project.config_file.exists() else Config()
        except SkillyardError as error:
            self.troubles.append(Broken(self.project.root / CONFIG_FILE, str(error)))
            return Config()

    def _search_folders(self) -> Found:
        root = self.project.root
        if self.project.is_too_wide:
            return Found(folders={str(root): {entry.name for entry in listing(root)}})
        if self.known_holders is not None:
            return Found(folders={str(root / path): HOLDERS for path in self.known_holders})
        found = search(
            root,
            self.ignored,
            self.project.excludes if self.config.exclude else None,
            start=self.start,
            hidden=self.everywhere,
            passes_over=self.passes_over if self.everywhere else None,
            stop_at=OTHER_PROJECTS,
            max_folders=MAX_FOLDERS if self.everywhere else None,
        )
        self.searched += map(Path, [*found.folders, *found.other_projects])
        return found

    def folders(self, kind: Kind, path: str) -> list[Path]:
        top = self.project.root / path
        if kind is not Kind.SKILL:
            return [top / kind.folder]
        if not self.project.is_personal:
            return [top / folder for folder in (kind.folder, *AGENTS_SKILLS)]
        return [top / kind.folder, *(agent.personal_skills(top, os.environ) for agent in AGENTS.values())]

    def _search(self, kind: Kind, path: str, folder: Path) -> None:
        self.searched.append(folder)
        if not os.path.isdir(folder):
            return
        if not self.project.is_own(folder):
            self.troubles.append(Broken(folder, _leads_away(f"the project's {kind.plural}")))
        elif kind is Kind.SKILL:
            self._search_skills(path, folder, _MAX_GROUP_DEPTH)
        else:
            self._search_notes(kind, path, folder)

    def _search_notes(self, kind: Kind, path: str, folder: Path) -> None:
        for entry in self._listed(folder):
            file = Path(entry.path)
            if entry.name.lower().endswith(".md") and entry.name.lower() != "readme.md":
                item = self._item(kind, path, file, real := os.path.realpath(file))
                if item.off_limits or real not in self._seen:
                    self.records.append(item)
                if not item.off_limits:
                    self._seen.add(real)
            elif entry.is_dir(follow_symlinks=False) and any(file.glob("*.md")):
                cause = f"{kind.plural} are not read from subfolders; move its files up to {kind.folder}"
                self.troubles.append(Broken(file, cause))
            elif file.suffix.lower() in _OTHER_MARKDOWN and not os.path.lexists(file.with_suffix(".md")):
                self.troubles.append(
                    Broken(file, f"a {kind} is read only if its name ends in .md; rename it")
                )

    def _search_skills(self, path: str, folder: Path, depth: int) -> None:
        real_folder = os.path.realpath(folder)
        for entry in self._listed(folder):
            if self.passes_over(entry.path):
                continue
            real = os.path.join(real_folder, entry.name)
            real = self._resolve(real) if entry.is_symlink() or os.name == "nt" else real
            if not os.path.isdir(real) or entry.name in NEVER_SEARCHED:
                continue
            place = Path(entry.path)
            is_skill = os.path.lexists(os.path.join(real, SKILL_FILE))
            is_link = os.path.dirname(real) != real_folder
            if is_link and real not in self._seen and not self._may_follow(Path(real), real_folder, is_skill):
                cause = _leads_away("a skill of this project")
                if is_skill:
                    self._take_skill(path, place / SKILL_FILE, real, off_limits=cause)
                else:
                    self.troubles.append(Broken(place, cause))
            elif is_skill and real not in self._seen and self._is_another_paths(path, real):
                self._borrowed.append((path, place, real))
            elif name := SKILL_FILE if is_skill else skill_file_among(real, [e.name for e in listing(place)]):
                self._take_skill(path, place / name, real)
            elif depth and real not in self._seen:
                self._seen.add(real)
                self.searched.append(place)
                self._search_skills(path, place, depth - 1)

    def _is_another_paths(self, path: str, real: str) -> bool:
        """Such a skill belongs where it lies, so the links to it wait until that has been searched."""
        home, found, _ = real.replace(os.sep, "/").rpartition(f"/{Kind.SKILL.folder}/")
        return bool(found) and not self.project.is_personal and Path(home) != self.project.root / path

    def _may_follow(self, target: Path, folder: str, is_skill: bool) -> bool:
        if self.project.is_personal:
            return True
        is_above = Path(folder).is_relative_to(target)
        return self.project.holds(target) and not is_above and (is_skill or target.name == "skills")

    def _listed(self, folder: Path) -> list[os.DirEntry[str]]:
        """Links come last, so that an item keeps its own path."""
        if not os.access(folder, os.R_OK):
            self.troubles.append(Broken(folder, "this folder cannot be read"))
        return sorted((e for e in listing(folder) if e.name[0] != "."), key=os.DirEntry.is_symlink)

    def _take_skill(self, path: str, file: Path, real: str, off_limits: str | None = None) -> None:
        if real in self._skills:
            self._skills[real].twins.append(file.parent)
            return
        item = self._item(Kind.SKILL, path, file, os.path.join(real, file.name), off_limits)
        self.searched.append(item.place)
        self._seen.add(real)
        namesakes = self._namesakes.setdefault((path, item.place_name), [])
        self._skills[real] = next((first for first in namesakes if _is_copy(item, first)), item)
        if self._skills[real] is item:
            namesakes.append(item)
            self.records.append(item)
        else:
            self._skills[real].twins.append(item.place)

    def _take_unattached(self) -> None:
        packs = tuple(folder + os.sep for folder, names in self.found.folders.items() if PACK_RECORD in names)
        packs = tuple(pack for pack in packs if Path(pack) != self.project.root)
        for file in self.found.files:
            if (real := os.path.realpath(file.parent)) not in self._skills:
                away = None if self.project.holds(Path(real)) else _leads_away("a skill of this project")
                item = self._item(Kind.SKILL, "", file, os.path.join(real, file.name), away)
                standing = Standing.GENERATED if str(file).startswith(packs) else item.standing
                self.records.append(replace(item, is_attached=False, standing=standing))

    def _item(self, kind: Kind, path: str, file: Path, real: str, off_limits: str | None = None) -> Item:
        personal, standing, source = self.project.is_personal, Standing.SHARED, None
        if not off_limits and not personal and os.path.islink(file):
            off_limits = "this is a link, which could lead anywhere; replace it with a file"
        if kind is Kind.SKILL and file.name != SKILL_FILE:
            off_limits = f"not every agent finds {file.name}; rename it to {SKILL_FILE}"
        if pin := self._locked.get(file.parent if kind is Kind.SKILL else file):
            standing = Standing.PRIVATE if self._stays_private(file.parent, pin) else Standing.INSTALLED
            source = Source(Origin.REFERENCE, credentials.public(pin.source), pin.revision)
        elif personal or real in self.ignored or file in self.ignored:
            standing = Standing.PRIVATE
        elif kind is Kind.SKILL and _is_managed(file.parent):
            standing = Standing.GENERATED
        return Item(
            kind=kind,
            path=path,
            personal=personal,
            file=file,
            standing=standing,
            installed_from=source,
            off_limits=off_limits,
            leaves_out=self.leaves_out,
        )


def _is_managed(folder: Path) -> bool:
    return os.path.lexists(f"{folder}/{COPY_MARKER}") and not folder.match(f"{Kind.SKILL.folder}/*")


def _is_copy(item: Item, first: Item) -> bool:
    """A managed copy, or the same text in a second agent's folder."""
    if _is_managed(item.place):
        return True
    if not item.off_limits and not first.off_limits:
        with suppress(OSError):
            return read_limited(item.file) == read_limited(first.file)
    return False


def _leads_away(expected: str) -> str:
    return f"this link does not lead to {expected}, so it is not followed; replace it with a folder"

"""What a project wants, what it has locked, and what is on its disk."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skillyard.agents.agent import Agent
from skillyard.changes.content import Content, File, Folder, leaves, snapshot
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import config, installed_state, keys, lock, lookup, toml, tracking
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.config import Followed, Member, Wanted
from skillyard.inventory.ignored import Ignored
from skillyard.inventory.inventory import Inventory, NotFound
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.inventory.links import Occupant, Slot, unmarked
from skillyard.inventory.lock import Lock, Locked
from skillyard.inventory.project import LINKED_AGENTS, SKILLS_FOLDER, Project
from skillyard.inventory.scanning import Scan
from skillyard.skill.source import SKILL_FILE
from skillyard.util.names import folded
from skillyard.util.real_paths import link_resolver

_EARLIER_LOCKS = 50


class Installed(Struct, dict=True):
    """A skill's folder, with what the lock says of it and what links to it. The folder may be missing."""

    installation: "Installation"
    key: str
    folder: Path
    locked: Locked | None = None
    last_installed: Locked | None = None
    is_linked: bool = True
    """False for a skill that stays where it lies, such as in one agent's own folder."""

    expected: Collection[str] = ()
    """The files that are about to be installed here."""

    @property
    def project(self) -> Project:
        return self.installation.project

    @property
    def names(self) -> set[str]:
        return lookup.spellings(keys.path_of(self.key), self.folder.name)

    @property
    def places(self) -> list[Path]:
        return [self.folder]

    @property
    def is_crowded_out(self) -> bool:
        """Whether it lies in a group, and another skill has the name that its links would need."""
        return self.key == self.project.shown(self.folder) and f"/{SKILLS_FOLDER}/" in f"/{self.key}"

    @property
    def is_skill(self) -> bool:
        return os.path.isfile(self.folder / SKILL_FILE)

    @cached_property
    def found(self) -> Content | None:
        return self.read(self.folder)

    def read(self, folder: Path) -> Content | None:
        """Without what git ignores in the skill, or in a copy of it, unless that came from its source."""
        known = [
            name for pin in (self.locked, self.last_installed) if pin for name in pin.files | pin.patched
        ]
        return snapshot(folder, self.installation.ignored.extras(folder, [*known, *self.expected]))

    @property
    def is_missing(self) -> bool:
        return prints.is_vacant(self.found)

    @cached_property
    def slots(self) -> dict[Agent, Slot]:
        ignored, realpath = self.installation.ignored, self.installation.realpath
        slots = {}
        for agent in LINKED_AGENTS if self.is_linked else ():
            place = self.project.agent_folder(agent, keys.path_of(self.key)) / self.folder.name
            slots[agent] = Slot.look(place, self.folder, ignored, lambda: leaves(self.found), realpath)
        return slots

    @cached_property
    def working(self) -> Folder | None:
        """The skill with all of the user's edits. One made in a copy counts as it would through a link."""
        if self.is_missing or not isinstance(self.found, Folder):
            return None
        for slot in self.slots.values():
            is_edited = slot.occupant is Occupant.EDITED_COPY
            if is_edited and isinstance(slot.content, Folder) and slot.was_copied_from(self.found):
                return unmarked(slot.content)
        return self.found

    @cached_property
    def version(self) -> Locked | None:
        """What the files on disk started from: the locked version, unless the lock has moved without them."""
        last_installed, locked = self.last_installed, self.locked
        is_current = (last_installed and last_installed.intended) == (locked and locked.intended)
        if is_current or self.is_missing or (locked and not self._edits_to(locked)):
            return locked
        if not tracking.is_tracked(self.folder):
            return last_installed or (locked and self._nearest_version(locked))
        return locked and self._as_git_brought(locked)

    @cached_property
    def edits(self) -> dict[str, prints.Edit]:
        """Those that no patch records."""
        return self._edits_to(self.version) if self.version and not self.is_missing else {}

    @cached_property
    def patch_file(self) -> Path:
        file = self.project.patch_file(self.key)
        if not self.project.is_personal and self.installation.realpath(file.parent) != str(file.parent):
            raise Refusal(f"{file.parent} leads elsewhere. Replace the link with a folder.")
        return file

    @cached_property
    def patch(self) -> bytes | None:
        if os.path.islink(self.patch_file):
            raise Refusal(f"{self.patch_file} is a link. Replace it with a file.")
        return toml.read(self.patch_file)

    @property
    def is_patch_locked(self) -> bool:
        """Whether the patch, or the lack of one, is as the lock has it."""
        digest = None if self.patch is None else prints.patch_digest(self.patch)
        return digest == (self.locked.patch if self.locked else None)

    def on_disk_as(self, files: Content | None) -> Content | None:
        """What is to lie at `folder` for these files."""
        return files

    @property
    def diverged_copies(self) -> list[Slot]:
        """Copies that hold edits which the skill itself cannot simply take over."""
        return [
            s for s in self.slots.values() if s.occupant is Occupant.EDITED_COPY and not s.holds(self.working)
        ]

    @cached_property
    def _fingerprints(self) -> prints.Fingerprints:
        return prints.fingerprints(self.working) if self.working else {}

    def _edits_to(self, version: Locked) -> dict[str, prints.Edit]:
        return prints.edits(version.intended, self._fingerprints)

    def _nearest_version(self, locked: Locked) -> Locked:
        """Nothing says what was installed, as in a copied project. In a tie, the newer one is taken."""
        earlier = (pins[self.key] for pins in self.installation.earlier_locks if self.key in pins)
        return min((locked, *earlier), key=lambda version: len(self._edits_to(version)))

    def _as_git_brought(self, locked: Locked) -> Locked:
        """A clone or a pull leaves out the files that git ignores, and that is no edit."""
        had = self.last_installed.files if self.last_installed else {}
        untouched = (n for n in self._edits_to(locked) if prints.alike(had.get(n), self._fingerprints.get(n)))
        left_out = tracking.ignored(self.folder, untouched)
        files = {name: mark for name, mark in locked.files.items() if name not in left_out}
        return replace(locked, files=files | {name: had[name] for name in left_out & had.keys()})


class InstalledNote(Installed):
    """A rule or memory. Its `folder` is its file, which is treated as a folder that holds just that file."""

    @property
    def names(self) -> set[str]:
        file = self.folder
        in_source = f"{file.parent.name}/{file.stem}"
        return lookup.spellings(keys.path_of(self.key), file.stem, file.name, in_source, f"{in_source}.md")

    def read(self, folder: Path) -> Content | None:
        found = snapshot(folder)
        if isinstance(found, Folder):
            raise UnusableInput(f"{folder} is a folder, where a file is needed. Move it away.")
        return Folder({folder.name: found}) if isinstance(found, File) else found

    def on_disk_as(self, files: Content | None) -> Content | None:
        return files.entries.get(self.folder.name) if isinstance(files, Folder) else files

    def _as_git_brought(self, locked: Locked) -> Locked:
        return locked


class Installation:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.config_file, self.lock_file = _file(project.config_file), _file(project.lock_file)
        settings = self.config_file.data if self.config_file else b""
        self.config = config.parse(settings, project.config_file)
        whole = lock.parse_whole(self.lock_file.data, project.lock_file) if self.lock_file else Lock({}, {})
        self.locked, self.locked_sources = whole
        tables = () if self.config.skills else toml.parse(settings, project.config_file)
        self.followed, listed = self.config.follow, self.config.skills
        # A toml that is missing, emptied or only about other things does not ask for any removal.
        if not listed and "skills" not in tables:
            listed = {key: Wanted(e.source, e.skill) for key, e in self.locked.items() if not e.follow}
            if "follow" not in tables:
                self.followed = {n: Followed(e.source, e.exclude, e.notes) for n, e in whole.followed.items()}
        self.wanted: dict[str, Wanted] = {
            key: Member.of(pin.follow, self.followed[pin.follow])
            for key, pin in self.locked.items()
            if pin.follow and pin.follow in self.followed
        }
        self.wanted |= listed
        self.last_installed_file = snapshot(installed_state.file_for(project.root))
        self.last_installed = installed_state.parse(self.last_installed_file)
        self._installed: dict[str, Installed] = {}
        self.realpath: Callable[[Path], str] = cache(link_resolver())
        for path in {keys.path_of(key) for key in (*self.locked, *self.wanted, *self.followed)}:
            project.check_own(project.skills_folder(path))

    def __getitem__(self, key: str) -> Installed:
        if key not in self._installed:
            pins = self.locked.get(key), self.last_installed.get(key)
            kind = InstalledNote if keys.is_note(key) else Installed
            self._installed[key] = kind(self, key, self.project.folder_of(key), *pins, kind is Installed)
        return self._installed[key]

    @cached_property
    def earlier_locks(self) -> list[dict[str, Locked]]:
        file, found = self.project.lock_file, []
        for data in tracking.committed_versions(file, _EARLIER_LOCKS):
            with suppress(UnusableInput):  # such as one with conflict markers
                found.append(lock.parse_whole(data, file)[0])
        return found

    @cached_property
    def scan(self) -> Scan:
        return Scan(self.project, (Kind.SKILL,), start=Path.cwd())

    @property
    def ignored(self) -> Ignored:
        return self.scan.ignored

    @cached_property
    def paths(self) -> list[str]:
        return sorted({*filter(keys.is_path, self.scan.holders), *map(keys.path_of, self.locked)})

    @cached_property
    def on_disk(self) -> dict[Path, Installed]:
        """The inventory's skills by folder. One directly in `.agents/skills` has first claim to its key."""
        items = [item for item in self.scan.records if item.standing is not Standing.GENERATED]
        found = {}
        for item in items:
            for place in item.place, *item.twins:
                path = self._path_above(place)
                is_alias = (path, place.name) != (item.path, item.place_name)
                if path is not None and item.file.name == SKILL_FILE and (place == item.place or is_alias):
                    found[place] = self[keys.key_of(path, place.name)]
        taken = {*self.locked, *self.wanted, *(skill.key for skill in found.values())}
        for item in (item for item in items if item.place not in found):
            key = keys.key_of(item.path, item.place_name)
            is_grouped = item.place.is_relative_to(self.project.skills_folder(item.path))
            is_linked = is_grouped and key not in taken and item.file.name == SKILL_FILE
            key = self.project.shown(item.place) if key in taken else key
            taken.add(key)
            found[item.place] = Installed(self, key, item.place, is_linked=is_linked)
        return found

    @cached_property
    def skills(self) -> dict[str, Installed]:
        """By key, all that are here, locked or wanted."""
        listed = {key: self[key] for key in (*self.locked, *self.wanted)}
        # Where git ignores a rule, a pull takes it out of the lock and leaves its file.
        notes = (self[key] for key in self.last_installed if keys.is_note(key))
        listed |= {note.key: note for note in notes if not note.is_missing and note.version}
        return dict(sorted((listed | {skill.key: skill for skill in self.on_disk.values()}).items()))

    def item_at(self, folder: Path) -> Item | None:
        return self._items.get(folder)

    def rival_of(self, skill: Installed, name: str) -> Installed | None:
        """Another skill of that name. One that lies in an agent's own folder does not rival its own key."""
        if keys.is_note(skill.key):
            return None
        for other in self._by_name.get(folded(name), ()):
            item = self._items.get(other.folder)
            is_beside = item and not other.is_linked and keys.key_of(item.path, item.place_name) == skill.key
            if other.folder != skill.folder and not is_beside:
                return other
        return None

    def find(self, name: str) -> Installed:
        """The skill that the user means, also one that is locked or wanted but not here."""
        absent = [skill for skill in self.skills.values() if skill.folder not in self._items]
        if found := [skill for skill in absent if skill.key == name]:
            return found[0]
        try:
            item = Inventory((self.scan,)).find(name, Kind.SKILL)
        except NotFound as error:
            found = lookup.matching(name, absent, self.project.root)
            if len(found) > 1:
                choices = ", ".join(skill.key for skill in found)
                raise UnusableInput(f"Several skills are called {name}. Choose from {choices}.") from None
            if not found:
                raise NotFound(f"{error} `{self.project.command('status')}` lists them.") from None
            return found[0]
        return self.on_disk.get(item.place) or self[keys.key_of(item.path, item.place_name)]

    @cached_property
    def _items(self) -> dict[Path, Item]:
        return {item.place: item for item in self.scan.records}

    @cached_property
    def _by_name(self) -> dict[str, list[Installed]]:
        """Some agents go by the folder, others by the frontmatter."""
        found: dict[str, list[Installed]] = {}
        for skill in self.skills.values():
            item = None if skill.locked else self._items.get(skill.folder)
            if item or skill.locked:
                for name in {skill.folder.name, item.name if item else skill.folder.name}:
                    found.setdefault(folded(name), []).append(skill)
        return found

    def _path_above(self, folder: Path) -> str | None:
        """The path to which a folder that lies directly in `.agents/skills` is attached."""
        shown = f"/{self.project.shown(folder.parent)}"
        return shown.removesuffix(f"/{SKILLS_FOLDER}")[1:] if shown.endswith(f"/{SKILLS_FOLDER}") else None


def _file(path: Path) -> File | None:
    data = toml.read(path)
    return None if data is None else File(data, os.name != "nt" and bool(path.stat().st_mode & 0o100))

"""A source at one revision: its skills, and their files."""

import posixpath
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from skillyard.changes.content import File, Folder
from skillyard.errors import Refusal, UnusableInput
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import discovery, licences, limits, names
from skillyard.sources.access import Fetched
from skillyard.sources.allowed import Allowed
from skillyard.sources.discovery import OfferedSkill
from skillyard.sources.failures import UnsafeSkill
from skillyard.sources.layout import Layout, lay_out
from skillyard.sources.places import Place, place_of
from skillyard.sources.plugins import OwnPlugin, Plugin, in_marketplaces, listed_folders, own_plugins
from skillyard.sources.tree import Entry, is_within

_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"
_LFS_POINTER_SIZES = range(120, 400)
_BATCHES_BEFORE_READING_AHEAD = 4
_READ_AHEAD_BYTES = 64 * limits.MIB


class Offer:
    def __init__(self, fetched: Fetched, allowed: Allowed):
        self.source = replace(fetched.source, private_url=None)
        """The one to record. It can differ from the one asked for: see `Fetcher.offer`."""
        self.revision = fetched.revision
        """A commit, or `sha256:` and a digest of the content."""
        self.tag = fetched.tag
        self._allowed = allowed
        self.tree = fetched.tree
        """All of the source's files, in skills or not."""
        self._licences = licences.Licences(self.tree)
        self._layouts: dict[str, Layout] = {}
        self._contents: dict[str, Folder] = {}
        self._copies: dict[str, list[str]] = {}

    @cached_property
    def skills(self) -> list[OfferedSkill]:
        """Those in the source's subfolder, or those that it names. Identical copies count once."""
        scope, wanted = self.source.subfolder, self.source.skill
        folders = discovery.skill_folders(self.tree, scope)
        if not wanted:
            return self._distinct(self._describe(discovery.outermost(folders, scope)))
        found = self._describe(folders)
        return self._distinct(
            [skill for skill in found if skill.name == wanted]
            or self._of_plugin(wanted)
            or [skill for skill in found if discovery.letters(wanted) in _spellings(skill)]
        )

    @cached_property
    def plugins(self) -> list[Plugin]:
        """What the source lists, if it is a marketplace. Set `Source.skill` to a name to get that plugin."""
        return in_marketplaces(self.tree, self.source.subfolder)

    @property
    def plugins_elsewhere(self) -> list[Plugin]:
        """Those whose skills are not among `skills`."""
        return [] if self.source.skill else [plugin for plugin in self.plugins if not plugin.folders]

    def plugin(self, name: str) -> Plugin | None:
        return next((plugin for plugin in self.plugins if plugin.name == name), None)

    @cached_property
    def by_name(self) -> dict[str, list[OfferedSkill]]:
        """`skills`, by their names and by those of their folders."""
        found: dict[str, list[OfferedSkill]] = {}
        for skill in self.skills:
            for name in {skill.name, posixpath.basename(skill.path)}:
                found.setdefault(name, []).append(skill)
        return found

    @cached_property
    def own_plugins(self) -> list[OwnPlugin]:
        """Those that hold any of `skills`."""
        return own_plugins(self.tree, (skill.path for skill in self.skills))

    def plugin_around(self, skill: OfferedSkill) -> OwnPlugin | None:
        around = (plugin for plugin in self.own_plugins if is_within(skill.path, plugin.folder))
        return max(around, key=lambda plugin: len(plugin.folder), default=None)

    def licence(self, skill: OfferedSkill) -> dict[str, File]:
        """The source's licence files, for a skill that has none of its own."""
        paths = self._licences.paths_for(skill.path)
        self.tree.fetch(map(self.tree.file, paths.values()))
        entries = {name: self.tree.file(path) for name, path in paths.items()}
        return {
            name: File(self.tree.read(e)) for name, e in entries.items() if e and e.size <= MAX_FILE_BYTES
        }

    def copies(self, skill: OfferedSkill) -> list[str]:
        """Its folder, and those of the identical skills that it stands for."""
        return [skill.path, *self._copies.get(skill.path, ())]

    def place(self, skill: OfferedSkill) -> Place:
        return place_of(skill.path.removeprefix(self.source.subfolder).lstrip("/"))

    def is_listed(self, skill: OfferedSkill) -> bool:
        """Whether a manifest of the source publishes it."""
        paths = self.copies(skill)
        return not self._listed.isdisjoint([*paths, *filter(None, map(posixpath.dirname, paths))])

    def skill_at(self, path: str) -> OfferedSkill | None:
        """The skill whose folder this is, in or out of the subfolder."""
        is_skill = self.tree.file(posixpath.join(path, SKILL_FILE)) or path in self._all_folders
        return self._describe([path])[0] if is_skill else None

    def exists(self, path: str) -> bool:
        """`path` starts at the top of the source, as in `f"{skill.path}/../common/notes.md"`."""
        return self.tree.find(posixpath.normpath(path)) is not None

    def holder(self, path: str) -> OfferedSkill | None:
        """The skill that has the file or folder at `path`, if there is such a file and such a skill."""
        real = self.tree.find(posixpath.normpath(path))
        if real is None:
            return None
        holders = [folder for folder in (real, *discovery.above(real)) if folder in self._all_folders]
        return self.skill_at(discovery.outermost(holders, "")[0]) if holders else None

    def content(self, skill: OfferedSkill) -> Folder:
        """The skill's files, exactly. Raises Refusal if they cannot all be installed safely."""
        if skill.path not in self._contents:
            self._contents[skill.path] = self._read(skill)
        return self._contents[skill.path]

    def check_safe(self, skill: OfferedSkill) -> None:
        """Raises Refusal for a skill that is unsafe or tampered with, and not merely broken."""
        self._allowed.check(self.source.location, skill.path)
        layout = self._layout(skill.path)
        if cause := min(layout.faults, default=None) or names.trouble(layout.files):
            raise self._refusal(skill, cause)

    def skipped(self, skill: OfferedSkill) -> list[str]:
        """A sentence for each thing that `content` leaves out, such as a link that loops."""
        return [f"{cause}, and was left out" for cause in sorted(set(self._layout(skill.path).skipped))]

    def settle_subfolder(self) -> None:
        """The page of a file stands for the skill that has the file, or else for the file's folder."""
        path = self.source.subfolder
        if self.tree.find(path) is None:
            raise UnusableInput(f"{self.source.location} has no folder {path!r}.")
        if self.tree.file(path):
            holder = self.holder(path)
            self.source = replace(self.source, subfolder=holder.path if holder else posixpath.dirname(path))

    def _read(self, skill: OfferedSkill) -> Folder:
        self.check_safe(skill)
        layout = self._layout(skill.path)
        cause = self._gap(skill.path)
        if not cause and SKILL_FILE not in layout.files:
            cause = skill.problem or f"it has no {SKILL_FILE}"
        if cause:
            raise self._refusal(skill, cause)
        self._load(layout.files.values())
        files = sorted(layout.files.items())
        return Folder({name: File(self.tree.read(entry), entry.kind == "program") for name, entry in files})

    def _refusal(self, skill: OfferedSkill, cause: str) -> Refusal:
        return UnsafeSkill(skill.name, f"Cannot take {skill.name} from {self.source.location}: {cause}.")

    @cached_property
    def _listed(self) -> set[str]:
        return listed_folders(self.tree, self.source.subfolder)

    @cached_property
    def _all_folders(self) -> set[str]:
        return set(discovery.skill_folders(self.tree))

    def _describe(self, folders: list[str]) -> list[OfferedSkill]:
        self._lay_out(folders)
        files = [file for folder in folders for file in self._layout(folder).files.items()]
        self._load(
            entry
            for name, entry in files
            if entry.size in _LFS_POINTER_SIZES or (name == SKILL_FILE and entry.size <= MAX_FILE_BYTES)
        )
        found = [discovery.describe(self.tree, folder, self.source.title) for folder in folders]
        gaps = {skill: gap for skill in found if (gap := self._gap(skill.path))}
        return [replace(s, problem=gaps[s], is_broken=True) if s in gaps else s for s in found]

    def _gap(self, folder: str) -> str | None:
        """Where the source has only a reference to a part of the skill."""
        layout = self._layout(folder)
        for path in sorted(layout.used):
            entry = self.tree.entries[path]
            if entry.kind == "submodule":
                return f"{path}: this is a git submodule; clone with submodules, and add from that folder"
            may_be_pointer = entry.is_file and entry.size in _LFS_POINTER_SIZES
            if may_be_pointer and self.tree.read(entry).startswith(_LFS_POINTER):
                return f"{path}: this is only a Git LFS pointer; clone with Git LFS, and add from that folder"
        return None

    def _of_plugin(self, name: str) -> list[OfferedSkill]:
        try:
            plugin = self.plugin(name)
        except UnusableInput:
            return []  # the name may still be a folder's; if not, the fetcher reports the manifest
        scopes = plugin.folders if plugin else ()
        found = {folder for scope in scopes for folder in discovery.skill_folders(self.tree, scope)}
        return self._describe(discovery.outermost(sorted(found), ""))

    def _layout(self, folder: str) -> Layout:
        if folder not in self._layouts:
            self._lay_out([folder])
        return self._layouts[folder]

    def _lay_out(self, folders: Iterable[str]) -> None:
        new = {folder: lay_out(self.tree, folder) for folder in folders if folder not in self._layouts}
        files = (entry for layout in new.values() for entry in layout.files.values())
        if self.tree.fetch(files):
            new = {folder: lay_out(self.tree, folder) for folder in new}
        self._layouts |= new

    def _distinct(self, skills: list[OfferedSkill]) -> list[OfferedSkill]:
        by_name: dict[str, list[OfferedSkill]] = {}
        for skill in sorted(skills, key=lambda s: (self.place(s), s.path.count("/"), s.path)):
            kept, files = by_name.setdefault(skill.name, []), self._layout(skill.path).files
            if twin := next((other for other in kept if self._layout(other.path).files == files), None):
                self._copies.setdefault(twin.path, []).append(skill.path)
            else:
                kept.append(skill)
        return [skill for name in sorted(by_name) for skill in by_name[name]]

    def _load(self, entries: Iterable[Entry]) -> None:
        """Whoever keeps asking for skills one by one will likely want many, and one batch is far cheaper."""
        self.tree.load(entries)
        if self.tree.batches_read >= _BATCHES_BEFORE_READING_AHEAD and not self.tree.has_read_ahead:
            self.tree.has_read_ahead = True
            folders = [folder for folder in self._all_folders if is_within(folder, self.source.subfolder)]
            self._lay_out(folders)
            layouts = [self._layout(folder) for folder in folders]
            if sum(layout.size for layout in layouts) <= _READ_AHEAD_BYTES:
                self.tree.load(entry for layout in layouts for entry in layout.files.values())


def _spellings(skill: OfferedSkill) -> set[str]:
    texts = skill.name, posixpath.basename(skill.path), skill.path
    return set(map(discovery.letters, texts)) - {""}

"""A source at one revision: its skills, and their files."""

from __future__ import annotations

import posixpath
from functools import cached_property

from skillyard.changes.content import File, Folder
from skillyard.errors import Refusal, UnusableInput
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import discovery, limits, names
from skillyard.sources.access import Fetched
from skillyard.sources.discovery import OfferedSkill
from skillyard.sources.layout import Layout, lay_out

__all__ = ["Offer", "OfferedSkill"]

_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"
_READ_AHEAD_BYTES = 64 * limits.MIB


class Offer:
    def __init__(self, fetched: Fetched):
        self.source = fetched.source
        """The one to record. It can differ from the one asked for: see `Fetcher.offer`."""
        self.revision = fetched.revision
        """A commit, or `sha256:` and a digest of the content."""
        self._tree = fetched.tree
        self._layouts: dict[str, Layout] = {}
        self._served: set[str] = set()

    @cached_property
    def skills(self) -> list[OfferedSkill]:
        """Those in the source's subfolder, or those that it names. Identical copies count once."""
        scope = self.source.subfolder
        folders = discovery.skill_folders(self._tree, scope)
        if not self.source.skill:
            return self._distinct(self._describe(discovery.outermost(folders, scope)))
        found, wanted = self._describe(folders), self.source.skill
        chosen = [skill for skill in found if skill.name == wanted] or [
            skill for skill in found if wanted in (_slug(skill.name), posixpath.basename(skill.path))
        ]
        return self._distinct(chosen)

    def skill_at(self, path: str) -> OfferedSkill | None:
        """The skill whose folder this is, in or out of the subfolder."""
        is_skill = self._tree.file(posixpath.join(path, SKILL_FILE)) or path in self._all_folders
        return self._describe([path])[0] if is_skill else None

    def exists(self, path: str) -> bool:
        """`path` starts at the top of the source, as in `f"{skill.path}/../shared/notes.md"`."""
        return self._tree.find(posixpath.normpath(path)) is not None

    def holder(self, path: str) -> OfferedSkill | None:
        """The skill that has the file or folder at `path`, if there is such a file and such a skill."""
        real = self._tree.find(posixpath.normpath(path))
        if real is None:
            return None
        holders = [folder for folder in (real, *discovery.above(real)) if folder in self._all_folders]
        return self.skill_at(discovery.outermost(holders, "")[0]) if holders else None

    def content(self, skill: OfferedSkill) -> Folder:
        """The skill's files, exactly. Raises Refusal if they cannot all be installed safely."""
        layout = self._layout(skill.path)
        cause = min(layout.faults, default=None) or names.trouble(layout.files)
        if not cause and SKILL_FILE not in layout.files:
            cause = skill.problem or f"it has no {SKILL_FILE}"
        if cause:
            raise self._refusal(skill, cause)
        self._read_ahead(skill)
        self._tree.load(layout.files.values())
        files = {
            name: File(self._tree.read(entry), entry.kind == "program")
            for name, entry in sorted(layout.files.items())
        }
        for name, file in files.items():
            if file.data.startswith(_LFS_POINTER) and len(file.data) < 1024:
                raise self._refusal(
                    skill,
                    f"{name} is only a Git LFS pointer to the real file. "
                    "Clone the repository with Git LFS, and add the skill from that folder",
                )
        return Folder(files)

    def skipped(self, skill: OfferedSkill) -> list[str]:
        """A sentence for each link that `content` leaves out, since it loops or leads to nothing."""
        return sorted(set(self._layout(skill.path).skipped))

    def check_subfolder(self) -> None:
        real = self._tree.find(self.source.subfolder)
        if real is None or self._tree.file(real):
            raise UnusableInput(f"{self.source.location} has no folder {self.source.subfolder!r}.")

    @cached_property
    def _all_folders(self) -> set[str]:
        return set(discovery.skill_folders(self._tree))

    def _describe(self, folders: list[str]) -> list[OfferedSkill]:
        return discovery.describe(self._tree, folders, self.source.title)

    def _layout(self, folder: str) -> Layout:
        if folder not in self._layouts:
            self._layouts[folder] = lay_out(self._tree, folder)
        return self._layouts[folder]

    def _distinct(self, skills: list[OfferedSkill]) -> list[OfferedSkill]:
        by_name: dict[str, list[OfferedSkill]] = {}
        for skill in sorted(skills, key=lambda s: (s.path.startswith("."), s.path.count("/"), s.path)):
            kept = by_name.setdefault(skill.name, [])
            if not any(self._layout(other.path).files == self._layout(skill.path).files for other in kept):
                kept.append(skill)
        return [skill for name in sorted(by_name) for skill in by_name[name]]

    def _read_ahead(self, skill: OfferedSkill) -> None:
        """Whoever asks for a second skill will likely ask for many, and one batch is far cheaper."""
        self._served.add(skill.path)
        if len(self._served) == 2:
            folders = discovery.skill_folders(self._tree, self.source.subfolder)
            layouts = [self._layout(folder) for folder in folders]
            if sum(layout.size for layout in layouts) <= _READ_AHEAD_BYTES:
                self._tree.load(entry for layout in layouts for entry in layout.files.values())

    def _refusal(self, skill: OfferedSkill, cause: str) -> Refusal:
        return Refusal(f"Cannot take {skill.name} from {self.source.location}: {cause}.")


def _slug(name: str) -> str:
    return "-".join(name.lower().split())

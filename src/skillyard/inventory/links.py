"""What stands for a skill in the folder of an agent that does not read `.agents/skills`."""

import hashlib
import os
from collections.abc import Callable, Collection
from enum import Enum, auto
from pathlib import Path

from msgspec import Struct

from skillyard.changes.content import HAS_RUN_BITS, Content, File, Folder, Link, snapshot
from skillyard.changes.places import real
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.ignored import Ignored
from skillyard.util.walking import is_litter

COPY_MARKER = ".skillyard-copy"

_NOTICE = b"Skillyard keeps this folder as a copy of the one in .agents/skills. Leave this file as it is."
_RUN_BITS = b"run bits: "


class Occupant(Enum):
    NOTHING = auto()
    ORIGINAL = auto()  # the skill's own folder, reached through a link above it or from it
    LINK = auto()
    OLD_LINK = auto()  # to where the skill lay before it was moved into or out of a group
    TEXT = auto()  # a link as git checks it out where there are no links
    COPY = auto()
    EDITED_COPY = auto()
    FOREIGN = auto()


OURS = (Occupant.LINK, Occupant.OLD_LINK, Occupant.TEXT, Occupant.COPY)


class Slot(Struct, frozen=True):
    path: Path
    skill: Path
    occupant: Occupant
    content: Content | None
    real_path: Path
    real_skill: Path
    """With the links above them resolved."""

    @classmethod
    def look(
        cls,
        path: Path,
        skill: Path,
        ignored: Ignored,
        known: Callable[[], Collection[str]] = tuple,
        realpath: Callable[[Path], str] = os.path.realpath,
    ) -> "Slot":
        """`known` gives the names of the skill's files."""
        place, target = (Path(realpath(one.parent), one.name) for one in (path, skill))
        if place == target or (skill.is_symlink() and _leads_to(path, skill)):
            return cls(path, skill, Occupant.ORIGINAL, None, place, target)
        names = {COPY_MARKER, *known()} if not path.is_symlink() and path.is_dir() else set()
        content = snapshot(path, ignored.extras(path, names) if names else None)
        if isinstance(content, Folder) and content.unread:
            # The copy may have been made before git ignored these.
            fuller = snapshot(path, ignored.bulk(path, names))
            content = fuller if _occupant(place, target, fuller) is Occupant.COPY else content
        return cls(path, skill, _occupant(place, target, content), content, place, target)

    def holds(self, skill: Folder | None) -> bool:
        """Whether this is a folder with the same files, so that replacing it loses nothing."""
        found = self.content
        return bool(skill and isinstance(found, Folder) and prints.same_skill(unmarked(found), skill))

    @property
    def is_managed(self) -> bool:
        return self.occupant in (*OURS, Occupant.EDITED_COPY)

    @property
    def unread(self) -> frozenset[str]:
        return self.content.unread if isinstance(self.content, Folder) else frozenset()

    def was_copied_from(self, skill: Folder) -> bool:
        """Whether the skill can take over this copy's edits. It never loses a file that way."""
        edits = self.edits_to(skill)
        return bool(edits) and prints.Edit.DELETED not in edits.values()

    def edits_to(self, skill: Content | None) -> dict[str, prints.Edit]:
        """What was done in this copy, if the skill is still as it was when it was copied."""
        copy = self.content
        if isinstance(copy, Folder) and isinstance(skill, Folder) and _describes(_marker(copy), skill):
            return prints.edits(prints.fingerprints(unmarked(skill)), prints.fingerprints(unmarked(copy)))
        return {}

    def serving(self, skill: Callable[[], Folder], *, copy: bool) -> Content:
        """What should be here. A copy stays one, since whoever made it may have no links."""
        if copy or self.occupant in (Occupant.COPY, Occupant.EDITED_COPY):
            content = skill()
            is_current = self.occupant is Occupant.COPY and self.holds(content)
            return self.content if self.content and is_current else _marked(content)
        return self.content if self.content and self.occupant is Occupant.LINK else self.link

    @property
    def link(self) -> Link:
        try:
            return Link(os.path.relpath(self.real_skill, self.real_path.parent).replace(os.sep, "/"))
        except ValueError:  # on another Windows drive
            return Link(self.real_skill.as_posix())


def unmarked(folder: Folder) -> Folder:
    return Folder({n: leaf for n, leaf in folder.entries.items() if n != COPY_MARKER}, folder.empty_folders)


def _leads_to(path: Path, skill: Path) -> bool:
    return not path.is_symlink() and os.path.realpath(skill) == str(real(path))


def _occupant(path: Path, skill: Path, content: Content | None) -> Occupant:
    """The links above both paths are resolved already."""
    if prints.is_vacant(content):
        return Occupant.NOTHING
    if isinstance(content, Link):
        is_ours = os.path.normpath(path.parent / content.target) == str(skill)
        if is_ours or os.path.realpath(path) == os.path.realpath(skill):
            return Occupant.LINK
        is_old = "/.agents/skills/" in content.target and content.target.endswith(f"/{skill.name}")
        is_old = is_old and not os.path.isabs(content.target) and not os.path.exists(path)
        return Occupant.OLD_LINK if is_old else Occupant.FOREIGN
    if isinstance(content, File):
        text = content.data.decode(errors="replace").strip()
        return Occupant.TEXT if text.isprintable() and real(path.parent / text) == skill else Occupant.FOREIGN
    if isinstance(content, Folder) and (marker := _marker(content)):
        return Occupant.COPY if _describes(marker, unmarked(content)) else Occupant.EDITED_COPY
    return Occupant.FOREIGN


def _marker(folder: Folder) -> bytes:
    marker = folder.entries.get(COPY_MARKER)
    return marker.data if isinstance(marker, File) else b""


def _marked(skill: Folder) -> Folder:
    """The marker tells a copy that is out of date from one that was edited."""
    entries = {name: leaf for name, leaf in unmarked(skill).entries.items() if not is_litter(name)}
    lines = [_NOTICE, _digest(Folder(entries))]
    if HAS_RUN_BITS:
        lines.append(_run_bits(Folder(entries)))
    return Folder({**entries, COPY_MARKER: File(b"\n".join(lines) + b"\n")})


def _describes(marker: bytes, folder: Folder) -> bool:
    """Run bits count only if the system that wrote the marker has them, and this one too."""
    has_bits = HAS_RUN_BITS and _RUN_BITS in marker
    return _digest(folder) in marker and (not has_bits or _run_bits(folder) in marker)


def _run_bits(folder: Folder) -> bytes:
    files = ((name, leaf) for name, leaf in folder.entries.items() if not is_litter(name))
    names = sorted(name for name, leaf in files if isinstance(leaf, File) and leaf.executable)
    return _RUN_BITS + hashlib.sha256(ascii(names).encode()).hexdigest().encode()


def _digest(folder: Folder) -> bytes:
    found = prints.fingerprints(folder)
    texts = sorted((name, prints.text_digest(found[name])) for name in found if not is_litter(name))
    return hashlib.sha256(ascii(texts).encode()).hexdigest().encode()

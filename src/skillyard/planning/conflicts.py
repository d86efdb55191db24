"""Conflicts laid out for the user to resolve, in the state folder, where no agent looks."""

import hashlib
import os
import re
import tempfile
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import timedelta
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from skillyard.changes import trees
from skillyard.changes.content import Content, File, Folder, leaves, snapshot, walk
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory.fingerprints import fingerprint
from skillyard.planning.merge import Conflict, Leaf
from skillyard.util import folders
from skillyard.util.walking import is_litter

_ABOUT = ".skillyard-conflict"
_ABANDONED_AFTER = timedelta(days=90)
_MARKER = re.compile(rb"^(<{7} mine|>{7} theirs)", re.MULTILINE)


class Choice(StrEnum):
    """What to take for the files in conflict."""

    MINE = "mine"
    THEIRS = "theirs"
    RESOLVED = "resolved"


class Conflicts(Struct, frozen=True):
    skill: Path
    files: Mapping[str, Conflict]

    @property
    def folder(self) -> Path:
        """Named for both sides, so that a resolution is never overwritten, nor applied to other versions."""
        sides = [(n, *(s and fingerprint(s) for s in (c.mine, c.theirs))) for n, c in self.files.items()]
        digest = hashlib.sha256(ascii((str(self.skill), sorted(sides))).encode()).hexdigest()[:10]
        return Path(folders.state("conflicts"), f"{self.skill.name}-{digest}")

    def lay_out(self) -> None:
        with suppress(OSError):
            os.utime(self.folder)  # so that it is not taken for abandoned
            return
        entries: dict[str, Leaf] = {}
        for name, conflict in self.files.items():
            sides = {"base": conflict.base, "mine": conflict.mine, "theirs": conflict.theirs}
            sides["merged"] = conflict.marked
            entries |= {f"{side}/{name}": leaf for side, leaf in sides.items() if leaf}
        merged = Folder({name: one.marked for name, one in self.files.items() if one.marked})
        entries[_ABOUT] = File(_about(self.skill, merged))
        try:
            self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder.parent) as draft:
                staged = Path(draft, "conflict")
                trees.build(staged, Folder(entries, frozenset({"merged"})), {}, destination=self.folder)
                os.rename(staged, self.folder)
        except OSError as error:
            raise UnusableInput(f"Cannot write {self.folder}: {error.strerror}.") from error

    def chosen(self, choice: Choice) -> dict[str, Leaf | None] | None:
        """None if the user has not been given these conflicts to resolve yet."""
        if choice is not Choice.RESOLVED:
            return {n: c.mine if choice is Choice.MINE else c.theirs for n, c in self.files.items()}
        merged = snapshot(self.folder / "merged")
        if not isinstance(merged, Folder):
            return None
        resolved = {name: merged.entries.get(name) for name in self.files}
        for name, leaf in resolved.items():
            if isinstance(leaf, File) and _MARKER.search(leaf.data):
                raise Refusal(f"{self.folder / 'merged' / name} still holds conflict markers.")
        return resolved


def clean_up(settled: Collection[Path]) -> None:
    """Removes the folders of the skills that are settled, and those that nobody has touched for long.

    One in which the user began a resolution, and then did not apply it, stays: that work is nowhere else.
    """
    for folder in Path(folders.state("conflicts")).glob("*"):
        with suppress(OSError, UnusableInput):  # The next change tries again.
            if _is_abandoned(folder) or any(_is_settled(folder, skill) for skill in settled):
                trees.delete(folder)


def _is_abandoned(folder: Path) -> bool:
    touched = max((status.st_mtime for _, _, status in walk(folder)), default=0)
    if time.time() - touched <= _ABANDONED_AFTER.total_seconds():
        return False
    about = (folder / _ABOUT).read_bytes()
    skill = Path(os.fsdecode(about.rsplit(b"\n", 2)[0]))
    return about == _about(skill, snapshot(folder / "merged"))


def _is_settled(folder: Path, skill: Path) -> bool:
    if folder.name.rpartition("-")[0] != skill.name:
        return False
    about, merged = (folder / _ABOUT).read_bytes(), snapshot(folder / "merged")
    if about == _about(skill, merged):
        return True
    installed = leaves(snapshot(skill))
    is_applied = all(
        installed.get(name) == leaf for name, leaf in leaves(merged).items() if not is_litter(name)
    )
    return about.startswith(os.fsencode(f"{skill}\n")) and is_applied


def _about(skill: Path, merged: Content | None) -> bytes:
    """Whose conflicts these are, and enough to tell whether the user has edited them."""
    files = sorted((name, fingerprint(leaf)) for name, leaf in leaves(merged).items() if not is_litter(name))
    return os.fsencode(f"{skill}\n{hashlib.sha256(ascii(files).encode()).hexdigest()}\n")

"""Conflicts laid out for the user to resolve, in the state folder, where no agent looks."""

import hashlib
import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from skillyard.changes import trees
from skillyard.changes.content import File, Folder, snapshot
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory.fingerprints import fingerprint
from skillyard.planning.merge import Conflict, Leaf
from skillyard.planning.report import Choice
from skillyard.util import folders

_MARKER = re.compile(rb"^(<{7} mine|>{7} theirs)", re.MULTILINE)


@dataclass(frozen=True)
class Conflicts:
    skill: Path
    files: Mapping[str, Conflict]

    @property
    def folder(self) -> Path:
        """Named for both sides, so that a resolution is never overwritten, nor applied to other versions."""
        sides = [(n, *(s and fingerprint(s) for s in (c.mine, c.theirs))) for n, c in self.files.items()]
        digest = hashlib.sha256(ascii((str(self.skill), sorted(sides))).encode()).hexdigest()[:10]
        return Path(folders.state("conflicts"), f"{self.skill.name}-{digest}")

    def lay_out(self) -> None:
        if self.folder.exists():
            return
        entries: dict[str, Leaf] = {}
        for name, conflict in self.files.items():
            sides = {"base": conflict.base, "mine": conflict.mine, "theirs": conflict.theirs}
            sides["merged"] = conflict.marked
            entries |= {f"{side}/{name}": leaf for side, leaf in sides.items() if leaf}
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

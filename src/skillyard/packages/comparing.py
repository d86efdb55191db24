"""A locked skill against the user's edits, and against its source as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillyard.changes.content import File, Folder, Link
from skillyard.changes.plan import Step
from skillyard.errors import SkillyardError, UnusableInput
from skillyard.packages import fingerprints as prints
from skillyard.packages.inventory import Inventory
from skillyard.packages.report import Remark
from skillyard.packages.supply import Supply
from skillyard.project.lock import Locked


@dataclass(frozen=True, slots=True)
class Newer:
    key: str
    locked: Locked
    latest: Locked
    files: dict[str, prints.Edit]


def outdated(inventory: Inventory, supply: Supply) -> tuple[list[Newer], list[Remark]]:
    """Also returns the skills that could not be checked."""
    newer, unchecked = [], []
    for key in sorted(inventory.locked.keys() & inventory.wanted.keys()):
        locked = inventory.locked[key]
        try:
            latest = supply.latest(key, inventory.wanted[key], locked).locked
        except SkillyardError as error:
            unchecked.append(Remark(key, str(error)))
            continue
        if files := prints.edits(locked.files, latest.files):
            newer.append(Newer(key, locked, latest, files))
    return newer, unchecked


def local_edits(inventory: Inventory, supply: Supply, names: Sequence[str]) -> dict[str, Step]:
    """From the locked files to the edited ones, for showing only."""
    steps = {}
    for key in sorted(set(map(inventory.find, names)) or inventory.locked):
        skill = inventory[key]
        if not skill.version:
            raise UnusableInput(f"{key} is not in the lock, so there is nothing to compare it with.")
        if skill.edits:
            only_added = set(skill.edits.values()) == {prints.Edit.ADDED}
            base = None if only_added else supply.exact(key, skill.version)
            steps[key] = Step(skill.folder, _shown(base, skill.edits), _shown(skill.working, skill.edits))
    return steps


def _shown(folder: Folder | None, edits: dict[str, prints.Edit]) -> Folder:
    """Only the edited files, and with LF, so that a checkout's line ends do not drown the edit."""
    entries = folder.entries if folder else {}
    return Folder({name: _with_lf(entries[name]) for name in edits if name in entries})


def _with_lf(leaf: File | Link) -> File | Link:
    return File(prints.with_lf(leaf.data), leaf.executable) if isinstance(leaf, File) else leaf

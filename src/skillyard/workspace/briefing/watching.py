"""Collects the files and folders that an index was read from."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from skillyard.agents.listing import Root
from skillyard.inventory import tracking
from skillyard.inventory.config import CONFIG_FILE
from skillyard.inventory.ignored import Ignored
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.links import COPY_MARKER
from skillyard.inventory.lock import LOCK_FILE
from skillyard.inventory.scanning import Scan
from skillyard.inventory.searching import is_agents_own
from skillyard.search.freshness import Skipped, Watch
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE, openai_path
from skillyard.workspace.briefing.keeping import DiskWithout, Kept

_TICK_NS = 20_000_000  # file times lag behind the clock
_NOTE_FOLDERS = (Kind.RULE.plural, Kind.MEMORY.plural)


class Sources:
    """A path is known only once it was read, so an edit in between would go unnoticed for ever.

    Hence `is_settled`: if a path that is new to the watch changed during the reading, read again.
    """

    def __init__(self, watch: Watch | None = None) -> None:
        self.watch = watch or Watch()
        self.begin()

    def begin(self) -> None:
        self.is_settled = True
        self._began = time.time_ns() - _TICK_NS

    def add_inventory(self, inventory: Inventory) -> None:
        for scan in inventory.scans:
            self._add_scan(scan)

    def add_folder(self, folder: Path) -> None:
        self._add(self.watch.folder, folder)

    def add_roots(self, roots: Iterable[Root]) -> None:
        for root in roots:
            self._add(self.watch.subfolders, root.folder.path)
            self.add_files(
                child.path / SKILL_FILE for child in root.folder.children.values() if child.is_folder
            )

    def add_skills(self, files: list[Path]) -> None:
        self.add_files([*files, *filter(os.path.isfile, map(openai_path, files))])

    def add_files(self, files: Iterable[Path]) -> None:
        for file in files:
            self._add(self.watch.file, file)

    def _add_scan(self, scan: Scan) -> None:
        root = scan.project.root
        skills = [item for item in scan.records if item.kind is Kind.SKILL]
        unsearched = set() if scan.everywhere else {item.place for item in skills}
        subfolders = partial(self.watch.subfolders, is_skipped=skipped_below(root, scan.ignored))
        for folder in scan.searched:
            if _is_notes_folder(folder):
                self.add_folder(folder)
            elif folder not in unsearched:
                self._add(subfolders, folder)
        self.add_skills([item.file for item in skills])
        self.add_files(copy / SKILL_FILE for item in skills for copy in _unmanaged_copies(item))
        self.add_files(item.file for item in scan.records if item.kind is not Kind.SKILL)
        self.add_files([root / CONFIG_FILE, *(trouble.file for trouble in scan.troubles)])
        if not scan.private:  # there, what is ignored counts only if it is installed
            self.add_files([root / LOCK_FILE])
        if not scan.project.is_personal and scan.known_holders is None:
            self.add_files(_ignore_files(scan))

    def _add(self, record: Callable[[Path], None], path: Path) -> None:
        record(path)
        with suppress(OSError):
            status = os.stat(path)
            self.is_settled &= max(status.st_mtime_ns, status.st_ctime_ns) < self._began


class WatchedDisk(DiskWithout):
    """Adds to the sources each folder that an agent lists, and each place where it finds nothing."""

    def __init__(self, sources: Sources, kept: Kept, hides: Callable[[str], bool]):
        super().__init__(kept, hides)
        self._sources = sources

    def at(self, path: Path) -> Node:
        if not os.path.exists(path):
            self._sources.add_files([path])
        return super().at(path)

    def entries(self, folder: Node) -> list[os.DirEntry[str]]:
        self._sources.add_folder(folder.path)
        return super().entries(folder)


def skipped_below(root: Path, ignored: Ignored | None = None) -> Skipped:
    """Tells the ignored folders that the inventory does not enter. Git is asked on first use."""
    answers = cache(lambda: ignored or Ignored(root))
    return lambda folder: not is_agents_own(folder) and folder in answers() and root not in answers()


def _is_notes_folder(folder: Path) -> bool:
    return folder.name in _NOTE_FOLDERS and folder.parent.name == ".agents"


def _unmanaged_copies(item: Item) -> list[Path]:
    """These are the same skill only while their text is the same."""
    unmanaged = (twin for twin in item.twins if not os.path.lexists(twin / COPY_MARKER))
    with suppress(OSError):
        return [twin for twin in unmanaged if not os.path.samefile(twin, item.place)]
    return item.twins


def _ignore_files(scan: Scan) -> list[Path]:
    """For its owner, only the folders searched depend on these. For anyone else, so does each item."""
    root = scan.project.root
    folders = {Path(folder) for folder, names in scan.found.folders.items() if ".gitignore" in names}
    folders.update(root.parents)
    if not scan.private:
        folders.update(scan.searched, (folder.parent for folder in scan.searched))
    own = tracking.files_behind_ignoring(root, with_tracked=not scan.private)
    return [*(folder / ".gitignore" for folder in folders), *own] if own else []

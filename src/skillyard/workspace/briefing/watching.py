"""Collects the files and folders that an index was read from."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from skillyard.agents.listing import Root
from skillyard.inventory.config import CONFIG_FILE
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Kind
from skillyard.search.freshness import Watch
from skillyard.skill.source import SKILL_FILE, openai_path

_TICK_NS = 20_000_000  # file times lag behind the clock
_NOTE_FOLDERS = (Kind.RULE.plural, Kind.MEMORY.plural)


class Sources:
    """A path is known only once it was read, so an edit in between would go unnoticed for ever.

    Hence `is_settled`: if a path that is new to the watch changed during the reading, read again.
    """

    def __init__(self) -> None:
        self.watch = Watch()
        self.begin()

    def begin(self) -> None:
        self.is_settled = True
        self._began = time.time_ns() - _TICK_NS

    def add_inventory(self, inventory: Inventory) -> None:
        skills = [item.file for item in inventory.of_kind(Kind.SKILL)]
        skill_folders = {file.parent for file in skills}
        for folder in inventory.searched:
            if folder.name in _NOTE_FOLDERS and folder.parent.name == ".agents":
                self._add(self.watch.folder, folder)
            elif folder not in skill_folders:
                self._add(self.watch.subfolders, folder)
                self.add_files(folder / name for name in _awaited_in(folder))
        self.add_skills(skills)
        self.add_files(item.file for item in inventory.items if item.kind is not Kind.SKILL)
        self.add_files([inventory.root / CONFIG_FILE, *(broken.file for broken in inventory.broken)])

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

    def _add(self, record: Callable[[Path], None], path: Path) -> None:
        record(path)
        with suppress(OSError):
            status = os.stat(path)
            self.is_settled &= max(status.st_mtime_ns, status.st_ctime_ns) < self._began


def _awaited_in(folder: Path) -> list[str]:
    """A folder among the skills becomes one when it gets its file."""
    return [SKILL_FILE] if any(part.startswith("skill") for part in folder.parts[-5:-1]) else []

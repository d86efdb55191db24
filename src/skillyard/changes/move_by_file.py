"""Moving a folder file by file, for disks that cannot rename it, such as a container image's layers."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from skillyard.changes import renames
from skillyard.changes.content import is_folder, walk
from skillyard.changes.hide_staged import is_skill_file


def move_out(source: Path, destination: Path) -> None:
    """SKILL.md leaves first, so that what remains is no skill."""
    folders, files = _prepare(source, destination)
    for name in files:
        renames.move(source / name, destination / name)
    for name in reversed(folders):
        os.rmdir(source / name)


def move_back(source: Path, destination: Path) -> None:
    """SKILL.md returns last. A file whose place has been taken stays in `source`."""
    folders, files = _prepare(source, destination)
    for name in reversed(files):
        renames.move_unless_taken(source / name, destination / name)
    for name in reversed(folders):
        with suppress(OSError):
            os.rmdir(source / name)


def _prepare(source: Path, destination: Path) -> tuple[list[str], list[str]]:
    """Make the folders. Returns them, outermost first, and the files, with each SKILL.md first."""
    folders, files = [], []
    for name, _, status in walk(source):
        if not is_folder(status):
            files.append(name)
            continue
        folders.append(name)
        with suppress(FileExistsError):
            os.mkdir(destination / name, stat.S_IMODE(status.st_mode))
            os.chmod(destination / name, stat.S_IMODE(status.st_mode))
    return folders, sorted(files, key=lambda name: not is_skill_file(name))

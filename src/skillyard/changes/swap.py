"""One step on disk: the renames that make it, and those that take it back."""

import errno
import os
import secrets
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from skillyard.changes import overwriting, renames, trees
from skillyard.changes.content import (
    Content,
    Folder,
    SpecialFile,
    TooLarge,
    exists,
    is_folder,
    snapshot,
    walk,
)
from skillyard.changes.digests import Digests, digests
from skillyard.changes.records import Place, RecordedStep

# Where agents search the work folder, the skills in it are hidden from them by renaming SKILL.md.
_HIDDEN = ".skillyard-veiled"


class Swap:
    """Versions that are not at the target lie in the work folder, in slots named `NUMBER.*`.

    Slots are judged by what they hold, so going back works from any point and can itself be cut short.
    """

    def __init__(self, number: int, place: Place) -> None:
        self.number = number
        self.target = Path(place.path)
        self.work = Path(place.work)
        self.is_searched = place.is_searched
        self.staged = self.work / f"{number}.staged"
        self.half_moved = self.work / f"{number}.pieces"
        self.half_overwritten = self.work / f"{number}.overwritten"

    def stage(self, slot: Path, content: Content, modes: Mapping[str, int], *, flush: bool) -> None:
        content = _as_hidden(content) if self.is_searched else content
        trees.build(slot, content, modes, destination=self.target, flush=flush)

    def read(self, path: Path) -> Content | None:
        return _as_shown(snapshot(path)) if self.is_searched else snapshot(path)

    def look(self, path: Path) -> Digests:
        try:
            return digests(self.read(path))
        except (SpecialFile, TooLarge):
            return {"": "special"}

    def put(self, incoming: Path | None, *, occupied: bool) -> Path | None:
        """Make `incoming` the target, and return the slot that now holds what was there."""
        aside = None
        if occupied:
            if self.is_searched:
                _hide(self.target)
            aside = self._displace(incoming)
        elif incoming:
            renames.move(incoming, self.target)
        if self.is_searched:
            _show(self.target)
        return aside

    def go_back(self, step: RecordedStep) -> list[Path]:
        """Restore the target unless it was edited. Returns the slots whose content is nowhere else."""
        if exists(self.half_moved):
            _move_back(self.half_moved, self.target)
        if exists(self.half_overwritten) and self.target.is_file():
            overwriting.mend(self.target, self.half_overwritten, self._slots())
        if self.is_searched:
            _show(self.target)
        now = self.look(self.target)
        original = next(iter(self._slots_unlike(step.after)), None)
        if original and not now:
            self.target.parent.mkdir(parents=True, exist_ok=True)
            self.put(original, occupied=False)
        elif now and now == step.after and (original if step.before else self.was_put()):
            self.put(original if step.before else None, occupied=True)
        return self._slots_unlike(step.after, self.look(self.target))

    def was_put(self) -> bool:
        """Whether a staged addition reached the target, which may instead be the user's own copy of it."""
        if not exists(self.staged):
            return not self._slots()
        return exists(self.target) and os.path.samestat(os.lstat(self.staged), os.lstat(self.target))

    def _displace(self, incoming: Path | None) -> Path:
        aside = self.work / f"{self.number}.{secrets.token_hex(4)}"
        try:
            if incoming:
                return renames.replace(self.target, incoming, aside)
            os.rename(self.target, aside)
        except OSError as error:
            if error.errno == errno.EXDEV and isinstance(snapshot(self.target), Folder):
                _move_out(self.target, self.half_moved)
                os.rename(self.half_moved, aside)
                if incoming:
                    renames.move(incoming, self.target)
            elif error.errno in overwriting.NO_RENAME and incoming and _are_files(self.target, incoming):
                overwriting.overwrite(self.target, incoming, self.half_overwritten)
                os.rename(self.half_overwritten, aside)
            else:
                raise
        return aside

    def _slots(self) -> list[Path]:
        return [self.work / name for name in os.listdir(self.work) if name.startswith(f"{self.number}.")]

    def _slots_unlike(self, *versions: Digests) -> list[Path]:
        return [slot for slot in self._slots() if self.look(slot) not in versions]


def _are_files(*paths: Path) -> bool:
    return all(stat.S_ISREG(os.lstat(path).st_mode) for path in paths)


def _move_out(source: Path, destination: Path) -> None:
    """File by file, for disks that cannot rename a folder, such as a container image's layers.

    SKILL.md leaves first, so that what remains is no skill.
    """
    folders, files = _mirror_folders(source, destination)
    for name in files:
        renames.move(source / name, destination / name)
    for name in reversed(folders):
        os.rmdir(source / name)


def _move_back(source: Path, destination: Path) -> None:
    """SKILL.md returns last. A file whose place has been taken stays in `source`."""
    folders, files = _mirror_folders(source, destination)
    for name in reversed(files):
        renames.move_unless_taken(source / name, destination / name)
    for name in reversed(folders):
        with suppress(OSError):
            os.rmdir(source / name)


def _mirror_folders(source: Path, destination: Path) -> tuple[list[str], list[str]]:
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
    return folders, sorted(files, key=lambda name: not _is_skill_file(name))


def _as_hidden(content: Content) -> Content:
    if not isinstance(content, Folder):
        return content
    entries = {
        name + _HIDDEN if _is_skill_file(name) else name: leaf for name, leaf in content.entries.items()
    }
    return Folder(entries, content.empty_folders)


def _as_shown(content: Content | None) -> Content | None:
    if not isinstance(content, Folder):
        return content
    entries = dict(content.entries)
    for name in content.entries:
        if (plain := name.removesuffix(_HIDDEN)) not in entries:
            entries[plain] = entries.pop(name)
    return Folder(entries, content.empty_folders)


def _hide(path: Path) -> None:
    """Outer skills go first and come back last, so that they are never seen without the inner ones."""
    for name in _files(path):
        if _is_skill_file(name):
            renames.move(path / name, path / (name + _HIDDEN))


def _show(path: Path) -> None:
    for name in reversed(_files(path)):
        if name.endswith(_HIDDEN):
            renames.move_unless_taken(path / name, path / name.removesuffix(_HIDDEN))


def _files(path: Path) -> list[str]:
    return [name for name, _, status in walk(path) if name and not is_folder(status)]


def _is_skill_file(name: str) -> bool:
    return name.rpartition("/")[2].lower() == "skill.md"

"""Keeping private things ignored where a change puts them, by lines in the clone's own `info/exclude`."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from skillyard.changes.content import File, file_at, rewritten
from skillyard.changes.places import real
from skillyard.changes.plan import Step
from skillyard.errors import Refusal
from skillyard.inventory import tracking
from skillyard.inventory.ignored import pattern_for, repository_around
from skillyard.util.wording import short_path

_MARK = b"# Kept private by Skillyard\n"


class CannotExclude(Refusal):
    def __init__(self, path: Path, obstacle: str, fix: str) -> None:
        self.cause, self.fix = f"{short_path(path)} must stay private, but {obstacle}", fix
        super().__init__(f"{self.cause}. To go on, {fix}.")


class Exclusions:
    def __init__(self) -> None:
        self._repository_around = cache(lambda folder: repository_around(Path(os.path.realpath(folder))))
        self._exclude_file = cache(tracking.exclude_file)
        self._found: dict[Path, File | None] = {}
        self._data: dict[Path, bytes] = {}

    def add(self, path: Path) -> None:
        if not (repository := self._repository_around(path.parent)):
            return
        place = real(path)
        if line := tracking.exception_for(repository, place.relative_to(repository).as_posix()):
            raise CannotExclude(path, f"{line} lets git commit it", "have a later line ignore it")
        if os.path.lexists(place) and tracking.is_tracked(place):
            raise CannotExclude(path, "git tracks it", "take it out of git with `git rm -r --cached`")
        file, entry = self._entry(path, repository)
        if entry + b"\n" not in (data := self._data[file]):
            gap = b"\n" if data and not data.endswith(b"\n") else b""
            self._data[file] = data + gap + entry + b"\n"

    def drop(self, path: Path, *, below: bool = False) -> None:
        """A line that outlived its reason would hide whatever comes to lie there next."""
        repository = self._repository_around(path.parent)
        if repository and _MARK in self._data[self._read(repository)]:  # this is asked for every skill
            file, entry = self._entry(path, repository)
            ending = rb"(/.*)?\n" if below else rb"\n"
            if entry in self._data[file]:
                self._data[file] = re.sub(re.escape(entry) + ending, b"", self._data[file])

    def steps(self) -> Iterator[Step]:
        for file, found in self._found.items():
            if self._data[file] != (found.data if found else b""):
                yield Step(file, found, rewritten(found, self._data[file]))

    def _entry(self, path: Path, repository: Path) -> tuple[Path, bytes]:
        return self._read(repository), _MARK + os.fsencode(pattern_for(real(path), repository))

    def _read(self, repository: Path) -> Path:
        """Returns the repository's exclude file, whose data is then at hand."""
        if (file := self._exclude_file(repository)) not in self._found:
            self._found[file] = found = file_at(file)
            self._data[file] = found.data if found else b""
        return file

"""A repository's skills as git has them at some revision."""

import os
import posixpath
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skillyard.changes.content import File
from skillyard.errors import UnusableInput
from skillyard.evals.case import Subject
from skillyard.evals.copies import Files, holds_answers
from skillyard.evals.suites.reading import blaming, project_path
from skillyard.inventory.ignored import repository_around
from skillyard.skill.source import SKILL_FILE
from skillyard.util import git
from skillyard.util.wording import short_path

_LINK, _EXECUTABLE = "120000", "100755"
_MOST_LINKS_IN_A_ROW = 4


class _Blob(NamedTuple):
    mode: str
    id: str


class Revision:
    """`suites` are the files that cases were read from. They are no part of a skill."""

    def __init__(self, folder: Path, name: str, suites: Collection[Path]):
        if not (top := repository_around(folder)):
            raise UnusableInput(f"{short_path(folder)} is in no git repository, so it has no `{name}`.")
        self.top, self.name, self._suites = top, name, suites
        found = git.ask(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{tree}}")
        if not found.ok:
            raise UnusableInput(f"Git has no revision `{name}`. In a shallow clone, fetch it first.")
        self._tree = found.output.decode().strip()
        self._blobs: dict[str, _Blob] = {}
        for line in self._lines("ls-tree", "-rz", self._tree):
            facts, _, path = line.partition("\t")
            mode, kind, name = facts.split()
            if kind == "blob":
                self._blobs[path] = _Blob(mode, name)

    @cached_property
    def changed_files(self) -> set[Path]:
        """From then to the working tree, with those that are not committed yet."""
        edited = self._lines("diff", "--name-only", "--no-renames", "-z", self._tree, "--")
        return {self.top / path for path in (*edited, *self._lines("ls-files", "-zo", "--exclude-standard"))}

    @cached_property
    def removed(self) -> list[Subject]:
        """The skills that are no longer where they were."""
        files = (self.top / path for path in self._blobs if posixpath.basename(path) == SKILL_FILE)
        return [Subject(file.parent.name, file.parent) for file in files if not os.path.lexists(file)]

    def has(self, subject: Subject) -> bool:
        return self._place_of(subject) is not None

    def differs(self, subject: Subject) -> bool:
        """Whether the skill is new or removed, or one of its files has changed, also behind a link."""
        folder = subject.folder
        own = (path for path in self.changed_files if path.is_relative_to(folder))
        if any(not self._is_of_suite(path, folder) for path in own):
            return True
        links = (path for path in self._links if (self.top / path).is_relative_to(folder))
        targets = [self.top / self._target(path) for path in links]
        return any(path.is_relative_to(target) for target in targets for path in self.changed_files)

    def files(self, subject: Subject) -> Files:
        """Empty if the skill was not there."""
        if not (folder := self._place_of(subject)):
            return {}
        with blaming(folder, f"in `{self.name}`"):
            return {
                project_path(name): File(self._read(blob), blob.mode == _EXECUTABLE)
                for name, blob in self._below(self._relative(folder), "", folder, _MOST_LINKS_IN_A_ROW)
            }

    @cached_property
    def _links(self) -> list[str]:
        return [path for path, blob in self._blobs.items() if blob.mode == _LINK]

    def _place_of(self, subject: Subject) -> Path | None:
        """A skill that was moved is known by its folder's name."""
        if self._relative(subject.folder / SKILL_FILE) in self._blobs:
            return subject.folder
        return next((gone.folder for gone in self.removed if gone.folder.name == subject.folder.name), None)

    def _below(self, source: str, place: str, skill: Path, links_left: int) -> Iterator[tuple[str, _Blob]]:
        """The files at or below `source`, named as if that lay at `place`. Links are followed."""
        start = "" if source == "." else f"{source}/"
        for path, blob in self._blobs.items():
            if not f"{path}/".startswith(start):
                continue
            name = posixpath.join(place, path[len(start) :]).rstrip("/")
            if self._is_of_suite(skill / name, skill) or self._is_of_suite(self.top / path, skill):
                continue
            if blob.mode != _LINK:
                yield name, blob
                continue
            target = self._target(path)
            way = Path(os.path.relpath(self.top / target, skill)).parts
            if not links_left or any(part.startswith(".") and part != ".." for part in way):
                raise ValueError(f"`{name}` is a link to hidden files or to a folder above it")
            yield from self._below(target, name, skill, links_left - 1)

    def _is_of_suite(self, path: Path, skill: Path) -> bool:
        steps = (step for step in (path, *path.parents) if not skill.is_relative_to(step))
        return any(holds_answers(step, skill, self._suites) for step in steps)

    def _target(self, link: str) -> str:
        written = os.fsdecode(self._read(self._blobs[link]))
        return posixpath.normpath(posixpath.join(posixpath.dirname(link), written))

    def _relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.top)).as_posix()

    def _read(self, blob: _Blob) -> bytes:
        return self._output("cat-file", "blob", blob.id)

    def _lines(self, *arguments: str) -> list[str]:
        return list(filter(None, os.fsdecode(self._output(*arguments)).split("\0")))

    def _output(self, *arguments: str) -> bytes:
        if not (answer := git.ask(self.top, *arguments)).ok:
            raise UnusableInput(f"Git cannot read `{self.name}`: {answer.messages.strip()}")
        return answer.output

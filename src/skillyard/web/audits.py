"""The audit of all skills, kept up to date one skill at a time."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from skillyard.changes.content import Folder, Skip, walk
from skillyard.checks.audit.batch import Job, judge_all
from skillyard.checks.audit.gate import Verdict
from skillyard.errors import UnusableInput
from skillyard.inventory.items import read_folder
from skillyard.inventory.project import Project
from skillyard.web.caching import Background


class Progress(NamedTuple):
    verdicts: dict[Path, Verdict]
    waiting: int | None
    """How many skills are still to be audited. None until they have been found."""


class Audits:
    def __init__(self, targets: Callable[[], dict[Path, Skip | None]], root: Path) -> None:
        """Each target comes with what to leave out of it."""
        self._targets, self._root = targets, root
        self._known: dict[Path, tuple[object, Verdict]] = {}
        self._waiting: int | None = None
        self._background = Background(self._update)

    def progress(self) -> Progress:
        self._background.latest()
        waiting, known = self._waiting, self._known.copy()
        accepted = Project.around(self._root).config.audit.accepted
        return Progress({path: verdict.accepting(accepted) for path, (_, verdict) in known.items()}, waiting)

    def _update(self) -> None:
        targets = self._targets()
        stamps = {path: _stamp(path, skip) for path, skip in targets.items()}
        self._known = {path: known for path, known in self._known.items() if known[0] == stamps.get(path)}
        changed = [path for path in stamps if path not in self._known]
        for done, path in enumerate(changed):
            self._waiting = len(changed) - done
            [verdict] = judge_all([_job(path, targets[path])])
            self._known[path] = stamps[path], verdict
        self._waiting = 0


def _job(path: Path, skip: Skip | None) -> Job:
    try:
        return Job(path, read_folder(path.resolve(), skip) if skip and path.is_dir() else None)
    except UnusableInput as error:
        return Job(path, Folder({}), (("", str(error)),))


def _stamp(path: Path, skip: Skip | None) -> object:
    try:
        found = walk(Path(os.path.realpath(path)), skip)
        return hash(frozenset((name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, _, s in found))
    except OSError as error:  # the audit reports what cannot be read
        return str(error)

"""The audit of all skills, kept up to date one skill at a time."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from skillyard.changes.content import walk
from skillyard.checks.audit.batch import Job, judge_all
from skillyard.checks.audit.gate import Verdict
from skillyard.inventory.project import Project
from skillyard.web.caching import Background


class Progress(NamedTuple):
    verdicts: dict[Path, Verdict]
    waiting: int | None
    """How many skills are still to be audited. None until they have been found."""


class Audits:
    def __init__(self, targets: Callable[[], list[Path]], root: Path) -> None:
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
        stamps = {path: _stamp(path) for path in self._targets()}
        self._known = {path: known for path, known in self._known.items() if known[0] == stamps.get(path)}
        changed = [path for path in stamps if path not in self._known]
        for done, path in enumerate(changed):
            self._waiting = len(changed) - done
            [verdict] = judge_all([Job(path)])
            self._known[path] = stamps[path], verdict
        self._waiting = 0


def _stamp(path: Path) -> object:
    try:
        found = walk(Path(os.path.realpath(path)))
        return hash(frozenset((name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, _, s in found))
    except OSError as error:  # the audit reports what cannot be read
        return str(error)

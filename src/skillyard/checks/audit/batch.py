"""Audits many skills, on all cores where that pays."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from skillyard.changes.content import File, Folder
from skillyard.checks.audit.gate import Subject, Verdict, judge_many
from skillyard.checks.audit.registry import FIXES
from skillyard.checks.audit.rules.unchecked import PAST_LIMIT, UNCHECKED, with_others
from skillyard.checks.audit.targets import read_target
from skillyard.skill.document import Document
from skillyard.skill.findings import Finding, Place, Severity
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SKILL_FILE, SkillSource

MANY = 400  # fewer are done before other processes have started and built their automata
_JOBS_PER_TASK = 50
_BYTES_AT_ONCE = 2 << 20


class Job(NamedTuple):
    path: Path
    content: Folder | None = None
    """None if it is to be read from `path`."""
    unread: tuple[tuple[str, str], ...] = ()
    """What is missing from `content`, and why."""

    @property
    def root(self) -> Path:
        """What the names of its files are relative to."""
        return self.path if self.content or os.path.isdir(self.path) else self.path.parent

    def read(self) -> tuple[Folder, dict[str, str]]:
        return (self.content, dict(self.unread)) if self.content else read_target(self.path)


def judge_all(jobs: Sequence[Job]) -> Iterator[Verdict]:
    """In the order of the jobs."""
    tasks = (jobs[first : first + _JOBS_PER_TASK] for first in range(0, len(jobs), _JOBS_PER_TASK))
    if len(jobs) < MANY or (os.cpu_count() or 1) == 1:
        yield from chain.from_iterable(map(_judged, tasks))
        return
    pool = ProcessPoolExecutor(mp_context=get_context("spawn"))
    try:
        yield from chain.from_iterable(pool.map(_judged, tasks))
    finally:
        pool.shutdown(cancel_futures=True)


def _judged(jobs: Sequence[Job]) -> list[Verdict]:
    verdicts = []
    for group in _read_in_groups(jobs):
        subjects = [
            Subject(_name_of(job.path, content), content, None, job.root) for job, content, _ in group
        ]
        for verdict, read in zip(judge_many(subjects), group, strict=True):
            verdicts.append(replace(verdict, findings=[*verdict.findings, *_gaps(*read)]))
    return verdicts


def _read_in_groups(jobs: Sequence[Job]) -> Iterator[list[tuple[Job, Folder, dict[str, str]]]]:
    """Each is large enough to be judged quickly, and the rest is not in memory meanwhile."""
    group, size = [], 0
    for job in jobs:
        content, unread = job.read()
        group.append((job, content, unread))
        size += sum(len(file.data) for file in content.entries.values() if isinstance(file, File))
        if size >= _BYTES_AT_ONCE:
            yield group
            group, size = [], 0
    yield group


def _gaps(job: Job, content: Folder, unread: dict[str, str]) -> list[Finding]:
    path, root, more = job.path, job.root, []
    for cause in sorted(set(unread.values())):
        first, *others = sorted(name for name in unread if unread[name] == cause)
        message = with_others(f"not checked: {cause}", len(others))
        more.append(PAST_LIMIT.at(Place(root / first), message, FIXES[PAST_LIMIT]))
    is_clone = not job.content and os.path.isdir(path / ".git")
    if is_clone and not any(name.startswith(".git/") for name in content.entries):
        message = "git's own folder was not checked"
        more.append(Finding(UNCHECKED.id, Severity.LOW, Place(path / ".git"), message, FIXES[UNCHECKED]))
    return more


def _name_of(path: Path, content: Folder) -> str:
    """A skill goes by the name in its SKILL.md. A plugin, or a skill past reading, goes by its folder's."""
    if isinstance(main := content.entries.get(SKILL_FILE), File):
        with suppress(PastLimit):
            return Document.parse(SkillSource(path.name, main.data)).name.strip() or path.name
    return path.name

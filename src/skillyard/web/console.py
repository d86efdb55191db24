"""The workspace as the pages see it: what is cached of it, and the one way to change it."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.changes.content import Folder, Skip, walk
from skillyard.changes.history import Entry, history
from skillyard.changes.plan import Change
from skillyard.changes.writer import Apply, Writer, writing
from skillyard.checks.audit.batch import Job, judge_all
from skillyard.checks.audit.gate import Verdict
from skillyard.doctor.pruning.usage import usage
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory.ignored import Ignored, listed_in
from skillyard.inventory.inventory import Inventory, NotFound
from skillyard.inventory.items import Kind, read_folder
from skillyard.inventory.lock import LOCK_FILE
from skillyard.inventory.project import Project
from skillyard.skill.findings import Finding
from skillyard.skill.source import SKILL_FILE
from skillyard.web import overview
from skillyard.web.access import Identity
from skillyard.web.caching import Background, Cached
from skillyard.web.overview import Overview
from skillyard.web.rendering import shortened
from skillyard.workspace.briefing.watching import Sources
from skillyard.workspace.editing import Editor, Plan
from skillyard.workspace.requests import Request
from skillyard.workspace.undoing import plan_undo

AroundWrite = Callable[[Identity, Change, Apply], int | None]
"""A writer's `Supervisor` that also learns who is writing."""
Alerts = Callable[[], Sequence[str]]
"""What every page is to warn of."""


class ReadOnly(Refusal):
    """The identity may not write."""


class Blocked(Refusal):
    def __init__(self, findings: list[Finding]) -> None:
        super().__init__("The audit stops this text, so nothing was saved. Remove what it names below.")
        self.findings = findings


class Console:
    def __init__(self, folder: Path, personal: bool, around_write: AroundWrite, alerts: Alerts) -> None:
        self.folder = folder.resolve()
        self.personal = personal
        self._editor = Editor(self.folder, personal)
        self.root = self._editor.load(kinds=()).root
        self._around_write = around_write
        self.alerts = alerts
        self._forget()

    def notice_ignored(self) -> None:
        """Git can come to ignore a file by ways that no cache watches, and a team must not see it then."""
        if not self.personal and any(
            not os.path.isdir(folder) or any(".skillyard-" not in path for path in listed_in(folder) ^ answer)
            for folder, answer in self._ignored.copy().items()
        ):
            self._forget()

    def _forget(self) -> None:
        self._ignored = {} if self.personal else Ignored(self.root).answers
        self.inventory = Cached(self._load)
        self.overview = Cached(self._survey)
        self.audits = Audits(self._audit_targets, self.root, self.personal)
        self.usage = Background(lambda: usage(self.overview.current().survey, list(AGENTS.values())))

    def save(
        self, identity: Identity, request: Request, command: str | None = None
    ) -> tuple[Plan, list[str]]:
        """Also returns the writer's notices. No audit finding can be accepted this way."""
        check_may_write(identity)
        root = self._editor.root_for(request) if self.personal else self.root
        with self._writing(identity, root) as writer:
            plan = Editor(self.folder, self.personal, command=command).save(request, writer)
        if plan.blocking:
            raise Blocked(list(plan.blocking))
        return plan, self._notices(writer)

    def undo(self, identity: Identity, root: Path, change_id: int) -> tuple[Entry, list[str]]:
        """Returns the change that it has undone, and the writer's notices."""
        check_may_write(identity)
        if not (entry := next((one for one in self.history(root) if one.id == change_id), None)):
            raise NotFound(f"The history has no change {change_id}.")
        with self._writing(identity, root) as writer:
            writer.apply(self._undoing(root, change_id))
        return entry, self._notices(writer)

    def history(self, root: Path) -> list[Entry]:
        """A team gets its own changes to what it may see, and not the host's, which can hold settings."""
        if self.personal:
            return history(root)
        scan = self.inventory.current().scans[0]

        def is_private(path: Path) -> bool:
            return any(scan.is_private(str(one)) for one in (path, path / SKILL_FILE) if os.path.isfile(one))

        items = {entry: [path for path in entry.paths if ".agents" in path.parts] for entry in history(root)}
        return [entry for entry, paths in items.items() if entry.author and not any(map(is_private, paths))]

    def _undoing(self, root: Path, change_id: int) -> Change:
        try:
            return plan_undo(root, change_id, private=self.personal)
        except Refusal as error:
            if self.personal or not any(path in str(error) for one in self._ignored.values() for path in one):
                raise
            raise Refusal("Only the server's host can undo this change.") from None

    def shortened(self, message: object) -> str:
        return shortened(str(message), self.root)

    def _writing(self, identity: Identity, root: Path) -> AbstractContextManager[Writer]:
        return writing(root, supervisor=partial(self._around_write, identity))

    def _notices(self, writer: Writer) -> list[str]:
        return writer.notices if self.personal else writer.notices_about(self.root)

    def _load(self, sources: Sources) -> Inventory:
        inventory = self._editor.load()
        self._ignored = inventory.scans[0].ignored.answers | self._ignored
        sources.add_inventory(inventory)
        sources.add_files(scan.project.root / LOCK_FILE for scan in inventory.scans)
        return inventory

    def _survey(self, sources: Sources) -> Overview:
        sources.add_inventory(self.inventory.current())
        return overview.watched(AgentEnvironment.current(self.folder, personal=self.personal), sources)

    def _audit_targets(self) -> dict[Path, Skip | None]:
        """Agents that start in a subfolder load the skills there too."""
        inventory = self.inventory.current()
        own = (item.place for item in inventory.of_kind(Kind.SKILL))
        places = {os.path.realpath(p): p for p in (*self.overview.current().survey.loaded(), *own)}.values()
        return {place: None if self.personal else inventory.scans[0].leaves_out(place) for place in places}


class Progress(NamedTuple):
    verdicts: dict[Path, Verdict]
    waiting: int | None
    """How many skills are still to be audited. None until they have been found."""


class Audits:
    """The audit of all skills, kept up to date one skill at a time."""

    def __init__(self, targets: Callable[[], dict[Path, Skip | None]], root: Path, personal: bool) -> None:
        """Each target comes with what to leave out of it."""
        self._targets, self._root, self._personal = targets, root, personal
        self._known: dict[Path, tuple[object, Verdict]] = {}
        self._waiting: int | None = None
        self._background = Background(self._update)

    def progress(self) -> Progress:
        self._background.latest()
        waiting, known = self._waiting, self._known.copy()
        accepted = Project.around(self._root).accepted(private=self._personal)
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


def check_may_write(identity: Identity) -> None:
    if not identity.may_write:
        raise ReadOnly("Your access to this workspace is read-only.")

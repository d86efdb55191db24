"""The workspace as the pages see it: what is cached of it, and the one way to change it."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.changes.history import Entry, history, plan_undo
from skillyard.changes.plan import Change
from skillyard.changes.writer import Apply, Writer, writing
from skillyard.doctor.pruning.usage import usage
from skillyard.errors import Refusal
from skillyard.inventory.inventory import Inventory, NotFound
from skillyard.inventory.items import Kind
from skillyard.inventory.lock import LOCK_FILE
from skillyard.skill.findings import Finding
from skillyard.web import overview
from skillyard.web.access import Identity
from skillyard.web.audits import Audits
from skillyard.web.caching import Background, Cached
from skillyard.web.overview import Overview
from skillyard.web.rendering import shortened
from skillyard.workspace.briefing.watching import Sources
from skillyard.workspace.editing import Editor, Plan
from skillyard.workspace.requests import Request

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
        self.inventory = Cached(self._load)
        self.overview = Cached(self._survey)
        self.audits = Audits(self._audit_targets, self.root)
        self.usage = Background(lambda: usage(self.overview.current().survey, list(AGENTS.values())))

    def save(self, identity: Identity, request: Request) -> tuple[Plan, list[str]]:
        """Also returns the writer's notices. No audit finding can be accepted this way."""
        plans = []

        def save(writer: Writer) -> None:
            plans.append(plan := Editor(self.folder, self.personal).save(request, writer))
            if plan.blocking:
                raise Blocked(list(plan.blocking))

        _check_may_write(identity)
        notices = self._write(identity, self._editor.root_for(request) if self.personal else self.root, save)
        return plans[0], notices

    def undo(self, identity: Identity, root: Path, change_id: int) -> list[str]:
        _check_may_write(identity)
        if all(entry.id != change_id for entry in self.history(root)):
            raise NotFound(f"The history has no change {change_id}.")
        return self._write(identity, root, lambda writer: writer.apply(plan_undo(root, change_id)))

    def history(self, root: Path) -> list[Entry]:
        """A team gets its own changes, and not those of the host, which can hold settings."""
        return [entry for entry in history(root) if self.personal or entry.author]

    def shortened(self, message: object) -> str:
        return shortened(str(message), self.root)

    def _write(self, identity: Identity, root: Path, change: Callable[[Writer], object]) -> list[str]:
        with writing(root, supervisor=partial(self._around_write, identity)) as writer:
            change(writer)
        # Recovery covers all of the host's projects, and tells of each.
        return [notice for notice in writer.notices if self.personal or str(self.root) in notice]

    def _load(self, sources: Sources) -> Inventory:
        inventory = self._editor.load()
        sources.add_inventory(inventory)
        sources.add_files(scan.project.root / LOCK_FILE for scan in inventory.scans)
        return inventory

    def _survey(self, sources: Sources) -> Overview:
        sources.add_inventory(self.inventory.current())
        return overview.watched(AgentEnvironment.current(self.folder, personal=self.personal), sources)

    def _audit_targets(self) -> list[Path]:
        """Agents that start in a subfolder load the skills there too."""
        own = (item.place for item in self.inventory.current().of_kind(Kind.SKILL))
        return list(
            {os.path.realpath(p): p for p in (*self.overview.current().survey.loaded(), *own)}.values()
        )


def _check_may_write(identity: Identity) -> None:
    if not identity.may_write:
        raise ReadOnly("Your access to this workspace is read-only.")

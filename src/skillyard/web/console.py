"""The workspace as the pages see it: what is cached of it, and the one way to change it."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from skillyard.briefing.watching import Sources
from skillyard.changes.history import plan_undo
from skillyard.changes.plan import Change
from skillyard.changes.writer import Writer, writing
from skillyard.errors import Refusal
from skillyard.findings.finding import Finding
from skillyard.project.lock import LOCK_FILE
from skillyard.web.access import Identity
from skillyard.web.caching import Cached
from skillyard.workspace.editing import Editor, Plan
from skillyard.workspace.requests import Request
from skillyard.workspace.workspace import Workspace

AroundWrite = Callable[[Identity, Callable[[], Change]], object]
"""Runs under the writer's lock, and must call the function once. That makes the change, or raises."""


class Blocked(Refusal):
    def __init__(self, findings: list[Finding]) -> None:
        super().__init__("The audit stops this text, so nothing was saved. Remove what it names below.")
        self.findings = findings


class Console:
    def __init__(self, folder: Path, personal: bool, around_write: AroundWrite) -> None:
        self.folder = folder.resolve()
        self.personal = personal
        self._editor = Editor(self.folder, personal)
        self.root = self._editor.load(kinds=()).root
        self._around_write = around_write
        self.workspace = Cached(self._load)

    def save(self, identity: Identity, request: Request) -> tuple[Plan, list[str]]:
        """Also returns the writer's notices. No audit finding can be accepted this way."""
        plans = []

        def save(writer: Writer) -> Change:
            plans.append(plan := Editor(self.folder, self.personal).save(request, writer))
            if plan.blocking:
                raise Blocked(list(plan.blocking))
            return plan.in_site

        _check_may_write(identity)
        notices = self._write(identity, self._editor.root_for(request) if self.personal else self.root, save)
        return plans[0], notices

    def undo(self, identity: Identity, root: Path, change_id: int) -> list[str]:
        def undo(writer: Writer) -> Change:
            writer.apply(change := plan_undo(root, change_id))
            return change

        _check_may_write(identity)
        return self._write(identity, root, undo)

    def shortened(self, message: str) -> str:
        """With paths from the project's root, so that none tells where the project or the home lies."""
        for folder, short in (self.root, "."), (Path.home().resolve(), "~"), (Path.home(), "~"):
            if folder.name:
                spelt = "|".join(map(re.escape, (str(folder), folder.as_posix())))
                message = re.sub(rf"(?<![\w.~-])(?:{spelt})(?![\w-]|\.\w)", short, message)
        return re.sub(rf"(?<![\w./])\.[/{re.escape(os.sep)}](?=\S)", "", message)

    def _write(self, identity: Identity, root: Path, change: Callable[[Writer], Change]) -> list[str]:
        with writing(root) as writer:
            self._around_write(identity, lambda: change(writer))
        # Recovery covers all of the host's projects, and tells of each.
        return [notice for notice in writer.notices if self.personal or str(self.root) in notice]

    def _load(self, sources: Sources) -> Workspace:
        workspace = self._editor.load()
        sources.add_workspace(workspace)
        sources.add_files(scan.site.root / LOCK_FILE for scan in workspace.scans)
        return workspace


def _check_may_write(identity: Identity) -> None:
    if not identity.may_write:
        raise ReadOnly("Your access to this workspace is read-only.")


class ReadOnly(Refusal):
    """The identity may not write."""

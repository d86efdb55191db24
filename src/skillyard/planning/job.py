"""One command's work on a project. It is planned first to fetch, audit and show, and again to be applied."""

import errno
from collections.abc import Callable

from msgspec import Struct, field

from skillyard.changes.content import Link
from skillyard.changes.writer import Writer
from skillyard.errors import SkillyardError, UnusableInput
from skillyard.inventory.installation import Installation
from skillyard.inventory.project import Project
from skillyard.planning import conflicts, privacy
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.conflicts import Choice
from skillyard.planning.draft import Draft, changed_entries
from skillyard.planning.report import Arrival, Report

_NO_LINKS = (errno.EPERM, errno.EACCES, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.EINVAL)


class Job(Struct, frozen=True):
    command: str
    project: Project
    work: Callable[[Draft], None]
    choice: Choice | None = None
    gate: AuditGate = field(default_factory=AuditGate)
    foresee: Callable[[Installation], list[Arrival]] | None = None
    """What `work` will bring in, where that is known without planning and nothing is left to fetch."""

    def passes_audit_ahead(self) -> bool:
        """If so, `apply` will be quick without a first plan. It still audits whatever else arrives."""
        if not self.foresee:
            return False
        try:
            draft = Draft(Installation(self.project))
            draft.report.arrivals = self.foresee(draft.installation)
            self.gate.judge(draft)
        except SkillyardError:  # planning tells of it, in its turn
            return False
        return bool(draft.report.arrivals) and not draft.report.blocked

    def plan(self, *, copy: bool = False) -> Draft:
        draft = Draft(Installation(self.project), copy=copy, choice=self.choice)
        self.work(draft)
        privacy.account_for_unread(draft)
        self.gate.judge(draft)
        return draft

    def apply(self, writer: Writer, *, copy: bool = False) -> Report:
        """Nothing is written if the audit blocks a skill."""
        draft = self.plan(copy=copy)
        if draft.report.blocked:
            return draft.report
        try:
            writer.apply(draft.change(self.command))
        except UnusableInput as error:
            # Only trying tells whether this user can make links on this disk.
            has_links = any(isinstance(step.after, Link) for step in draft.steps.values())
            if copy or not has_links or not _may_lack_links(error):
                raise
            return self.apply(writer, copy=True)
        moved_on = changed_entries(draft.installation.last_installed, draft.last_installed)
        conflicts.clean_up([self.project.folder_of(key) for key in moved_on])
        return draft.report


def _may_lack_links(error: BaseException) -> bool:
    while error.__cause__:
        error = error.__cause__
    return isinstance(error, OSError) and error.errno in _NO_LINKS  # Windows reports EINVAL

"""Decides whether a call may go ahead: by a grant of this turn, or by asking."""

import inspect
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from skillyard.changes.content import Folder
from skillyard.runtime.grants import Grant, grants_of
from skillyard.runtime.skills import Skill
from skillyard.runtime.tools import Denied, Request

Approve = Callable[[Request], bool]


class Permissions:
    def __init__(self, approve: Approve | None):
        self._approve = approve
        self._grants: dict[Path, list[Grant]] = {}
        self._audited: dict[Path, tuple[Folder, str | None]] = {}

    def clear(self) -> None:
        self._grants.clear()

    def grant(self, skill: Skill) -> tuple[tuple[str, ...], str | None]:
        """Returns what the skill now grants, and the reason if that is less than it asks for."""
        self._grants.pop(skill.folder, None)
        try:
            grants = grants_of(skill)
        except ValueError as error:
            return (), str(error)
        if grants and (objection := self._objection(skill.folder)):
            return (), objection
        self._grants[skill.folder] = grants
        return tuple(map(str, grants)), None

    def granting(self, tool: str, subjects: Sequence[str]) -> Iterator[Path]:
        """The folders of the skills that grant one of these, and still pass the audit as they are now."""
        for folder, grants in self._grants.items():
            is_covered = any(grant.covers(tool, subject) for grant in grants for subject in subjects)
            if is_covered and not self._objection(folder):
                yield folder

    def allows(self, tool: str, subject: str) -> bool:
        return any(self.granting(tool, [subject]))

    def could_allow(self, tool: str, approvable: Container[str], startable: Iterable[Skill]) -> bool:
        """Whether a call of it has a chance in this turn: by a grant, or by approval if `approvable`."""
        grants = [grant for held in self._grants.values() for grant in held]
        for skill in startable:
            with suppress(ValueError):
                grants += grants_of(skill)
        is_grantable = any(grant.tool == tool for grant in grants)
        return is_grantable or (self._approve is not None and tool in approvable)

    def ask(self, request: Request) -> None:
        """Raises Denied unless the answer is True. A coroutine and the text "no" are merely truthy."""
        answer: object = self._approve(request) if self._approve else False
        if inspect.iscoroutine(answer):
            answer.close()
            raise Denied(f"This {request.tool} call was not allowed: an async `approve` needs `acall`.")
        if answer is not True:
            raise Denied(f"The user did not allow this {request.tool} call. Do not try it another way.")

    def _objection(self, folder: Path) -> str | None:
        # Importing the audit adds a quarter to the runtime's start, and most skills ask for no tools.
        from skillyard.checks.audit.engine import audit
        from skillyard.checks.audit.targets import read_target

        content, unread = read_target(folder)
        if unread:
            return f"the audit cannot read {min(unread) or 'its folder'}"
        if folder not in self._audited or self._audited[folder][0] != content:
            worst = next((found for found in audit(content, folder).findings if found.severity.fails), None)
            objection = f"the audit rates it {worst.severity.value} ({worst.rule})" if worst else None
            self._audited[folder] = content, objection
        return self._audited[folder][1]

"""Makes each write one commit, or else takes it back."""

import logging
from dataclasses import replace
from pathlib import Path

import msgspec

from skillyard.changes import places, records
from skillyard.changes.content import leaves
from skillyard.changes.history import history, plan_undo
from skillyard.changes.plan import Change, Step
from skillyard.changes.writer import Apply, writing
from skillyard.errors import Refusal, SkillyardError
from skillyard.inventory import tracking
from skillyard.inventory.project import Project
from skillyard.util.wording import joined, printable
from skillyard.web.access import Identity
from skillyard.web.team import private
from skillyard.web.team.checkout import Checkout
from skillyard.web.team.tokens import Tokens
from skillyard.workspace.editing import is_record

_log = logging.getLogger(__name__)


class _Intent(msgspec.Struct):
    """On disk from before a write until it is committed or taken back."""

    change_id: int


class Committer:
    def __init__(self, checkout: Checkout, tokens: Tokens) -> None:
        self._checkout, self._tokens, self._root = checkout, tokens, checkout.root
        self._intent_file = private.file_for(self._root, "writing.json")

    def recover(self) -> None:
        """Takes back the write that a kill caught before its commit. No one was told that it was saved."""
        with writing(self._root) as writer:
            if self._intent_file.exists():
                self._checkout.check_idle()  # a commit can outlive the server that began it
            self._settle(writer.apply)
        for notice in writer.notices:
            _log.warning("%s", notice)

    def supervise(self, identity: Identity, change: Change, apply: Apply) -> int | None:
        """Runs under the writer's lock."""
        holder = self._tokens.named(identity.name)  # it may have been revoked while this waited its turn
        if not holder or not holder.may_write:
            raise Refusal("Your token can no longer write.")
        self._settle(apply)
        self._checkout.check_branch()
        files, change = self._files_to_commit(change), replace(change, author=holder.name)
        if not files:
            return apply(change)
        private.save(self._intent_file, _Intent(records.next_id()))
        try:
            change_id = apply(change)
            self._checkout.commit(files, printable(change.summary), holder.name, holder.email)
        except BaseException:
            self._settle(apply)
            raise
        self._intent_file.unlink()
        _log.info("%s: %s", holder.name, change.summary)
        return change_id

    def _files_to_commit(self, change: Change) -> list[str]:
        steps = self._written(change)
        for step in steps:
            self._check_allowed(step.path)
        if not (groups := [files for step in steps if (files := self._files_in(step))]):
            return []
        files = {file for group in groups for file in group}
        if edited := files & self._checkout.uncommitted(step.path for step in steps):
            raise Refusal(
                f"The server's host has not yet committed their own work on {joined(sorted(edited), 3)}. "
                "Nothing was saved. Try again once they have."
            )
        # A team may ignore links and compiled rules, but an item's own files belong in the commit.
        ignored = tracking.ignored(self._checkout.top, files)
        made = [group for group in groups if group <= ignored and not any(map(_is_of_an_item, group))]
        if missing := ignored if ignored == files else ignored.difference(*made):
            raise Refusal(f"Git ignores {joined(sorted(missing), 3)}, so this cannot be committed or saved.")
        return sorted(files - ignored)

    def _written(self, change: Change) -> list[Step]:
        project = Project(self._root)
        steps = (s for s in change.steps if s.before != s.after and not is_record(project, s.path))
        return [replace(step, path=places.real(step.path)) for step in steps]

    def _files_in(self, step: Step) -> set[str]:
        before, after = leaves(step.before), leaves(step.after)
        names = (name for name in {*before, *after} if before.get(name) != after.get(name))
        return {self._checkout.name_of(step.path / name) for name in names}

    def _check_allowed(self, path: Path) -> None:
        """The editor plans items, their links and the compiled rules, and at times the toml or the lock."""
        if not path.is_relative_to(self._root):
            raise Refusal("This would change a file outside the workspace.")
        project = Project(self._root)
        if path in map(Path.resolve, (project.config_file, project.lock_file)):
            raise Refusal(
                f"This would also change {path.name}, which no token may write. "
                "Make this change in a checkout of your own."
            )

    def _settle(self, apply: Apply) -> None:
        if not (intent := private.load(self._intent_file, _Intent)):
            return
        # If the write never took effect, its id is free or belongs to a change of the host's.
        if any(one.id == intent.change_id and one.author and not one.undone for one in history(self._root)):
            self._take_back(intent.change_id, apply)
        self._intent_file.unlink()

    def _take_back(self, change_id: int, apply: Apply) -> None:
        try:
            undo = plan_undo(self._root, change_id)
        except SkillyardError as error:
            _log.warning("An interrupted write stays in the checkout, for you to commit or drop. %s", error)
            return
        steps = self._written(undo)
        if files := {file for step in steps for file in self._files_in(step)}:
            self._checkout.unstage(files)
        if files & self._checkout.uncommitted(step.path for step in steps):
            apply(undo)
            _log.warning("A write was not committed, so it is taken back. %s", undo.summary)


def _is_of_an_item(file: str) -> bool:
    return ".agents" in file.split("/")

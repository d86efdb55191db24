"""Applying changes, one writer at a time."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skillyard.changes import identity, records, recovery, state
from skillyard.changes.checks import steps_to_write
from skillyard.changes.places import overlap
from skillyard.changes.plan import Change
from skillyard.changes.recovery import Notice
from skillyard.changes.transaction import Transaction
from skillyard.errors import Refusal, SkillyardError, UnusableInput

Apply = Callable[[Change], int | None]
Supervisor = Callable[[Change, Apply], int | None]
"""Gets each change before it is made, and the function that makes it. It may raise instead."""


class Writer:
    """Get one from `writing`. Show its `notices` to the user: they tell what recovery did."""

    def __init__(self, root: Path, notices: list[Notice], supervisor: Supervisor | None) -> None:
        self.root = root
        self._notices = notices
        self._supervisor = supervisor
        self._has_turn = True

    @property
    def notices(self) -> list[str]:
        return [notice.text for notice in self._notices]

    def notices_about(self, folder: Path) -> list[str]:
        """Recovery covers all of the user's projects, and tells of each."""
        return [text for text, about in self._notices if about and about.is_relative_to(folder)]

    def apply(self, change: Change) -> int | None:
        """Make all of the change or none of it. Returns its id, or None if there was nothing to do."""
        if not self._has_turn:
            raise RuntimeError("A writer can be used only inside its `with` block.")
        return self._supervisor(change, self._apply) if self._supervisor else self._apply(change)

    def _apply(self, change: Change) -> int | None:
        steps = steps_to_write(change.steps)
        if not steps and change.undoes is None:
            return None
        identity.remember(self.root)
        transaction = Transaction.prepare(self.root, change, steps)
        _check_not_stuck(transaction)
        try:
            transaction.run(steps, change)
        except BaseException as error:
            notices = _settle(transaction)
            if isinstance(error, SkillyardError):
                outcome = " ".join(notice.text for notice in notices) or "Nothing was changed."
                raise type(error)(f"{error} {outcome}") from error
            self._notices += notices
            raise
        self._notices += _settle(transaction)
        with suppress(OSError, UnusableInput):  # That costs only room.
            records.drop_unchanged(transaction.history_file)
            records.forget_oldest()
        return transaction.journal.id


@contextmanager
def writing(
    root: Path, on_wait: Callable[[], object] | None = None, supervisor: Supervisor | None = None
) -> Iterator[Writer]:
    """Take the lock and settle any interrupted change. `on_wait` is called once if another writer is busy.

    Plan inside the block: a plan made before it may be out of date, and would then be refused.
    """
    with state.turn(wait=True, on_wait=on_wait):
        writer = Writer(root.absolute(), _recover_all(), supervisor)
        try:
            yield writer
        finally:
            writer._has_turn = False


def recover(root: Path) -> list[str]:
    """For commands that only read: settle an interrupted change, and return what to tell the user.

    It never waits. With nothing pending it costs one folder listing.
    """
    if not pending(root):
        return []
    try:
        with state.turn(wait=False) as has_turn:
            return [notice.text for notice in _recover_all()] if has_turn else []
    except UnusableInput as error:
        return [f"An interrupted change is still unfinished. {error}"]


def pending(root: Path) -> list[str]:
    """The summaries of changes in, above or below `root` that are interrupted or running. Writes nothing."""
    real_root = os.path.realpath(root)
    journals = (item.journal for item in recovery.unfinished() if isinstance(item, Transaction))
    return [
        journal.summary
        for journal in journals
        if any(overlap(real_root, path) for path in (journal.root, *(p.path for p in journal.places)))
    ]


def _recover_all() -> list[Notice]:
    """All roots, since they can share files. What cannot be settled is reported and blocks only its paths."""
    notices = []
    for item in recovery.unfinished():
        if isinstance(item, UnusableInput):
            notices.append(Notice(f"An interrupted change was left as it is: {item}"))
            continue
        details = _settle(item)
        if not os.path.exists(item.journal_file):
            outcome = "completed" if os.path.exists(item.history_file) else "rolled back"
            text = f'"{item.journal.summary}" was interrupted in {item.journal.root} and is now {outcome}.'
            notices.append(Notice(text, Path(item.journal.root)))
        notices += details
    recovery.remove_drafts()
    return notices


def _settle(transaction: Transaction) -> list[Notice]:
    try:
        return recovery.settle(transaction)
    except OSError as error:
        about = Path(str(error.filename or transaction.journal.root))
        cause = f"{about}: {error.strerror}."
    except UnusableInput as error:
        about, cause = None, str(error)
    finally:
        recovery.remove_drafts()
    task = "roll back" if os.path.exists(transaction.record_file) else "clean up after"
    text = f'Could not {task} "{transaction.journal.summary}": {cause} The next command will try again.'
    return [Notice(text, about)]


def _check_not_stuck(transaction: Transaction) -> None:
    for other in recovery.unfinished():
        if isinstance(other, Transaction) and os.path.exists(other.record_file):
            for ours in transaction.journal.places:
                if any(overlap(ours.path, theirs.path) for theirs in other.journal.places):
                    raise Refusal(
                        f'{ours.path} is part of "{other.journal.summary}", which was interrupted and could '
                        f"not be rolled back. Remove the cause, or delete {other.journal_file} to give it up."
                    )

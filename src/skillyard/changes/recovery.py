"""Bringing a change to rest, whether it finished, failed or was killed."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skillyard.changes import records, state, trees
from skillyard.changes.content import Content, exists
from skillyard.changes.records import Journal, Record
from skillyard.changes.swap import Swap
from skillyard.changes.transaction import Transaction, is_complete, make_work_folder, mark_complete
from skillyard.errors import UnusableInput


class Notice(NamedTuple):
    text: str
    about: Path | None = None
    """The project or file that it tells of."""


def unfinished() -> Iterator[Transaction | UnusableInput]:
    """Each change that has a journal, or the reason why that cannot be read."""
    for path in state.listing("pending"):
        if path.suffix == ".journal":
            try:
                yield Transaction(path.stem, records.read(path, Journal))
            except UnusableInput as error:
                yield error


def settle(transaction: Transaction) -> list[Notice]:
    """Take the change back unless it took effect, and clean up. Returns what the user must be told."""
    journal = transaction.journal
    notices = []
    if taken_back := exists(transaction.record_file):
        notices = _take_back(transaction, records.read(transaction.record_file, Record))
        _remove_if_empty(journal.created)
        transaction.flush_renames()
        transaction.record_file.unlink()
        state.flush_folder(transaction.record_file.parent)
    for folder in transaction.work_folders:
        trees.delete(folder)
    _remove_if_empty(journal.tidy)
    if not taken_back and exists(_kept(transaction)):  # by a recovery that was killed before it could tell
        text = f'Files that "{journal.summary}" had replaced are kept in {_kept(transaction)}.'
        notices.append(Notice(text))
    transaction.journal_file.unlink(missing_ok=True)
    return notices


def remove_drafts() -> None:
    for path in state.listing("pending"):
        if path.suffix == ".draft":
            with suppress(OSError):
                path.unlink()


def _take_back(transaction: Transaction, record: Record) -> list[Notice]:
    notices = _refill_deleted_work(transaction, record)
    for swap, step in reversed(list(zip(transaction.swaps, record.steps, strict=True))):
        if not exists(swap.work):
            continue
        for slot in swap.go_back(step):
            copy = _keep(transaction, swap, slot.name, swap.read(slot), trees.modes_at(slot))
            text = f"{swap.target} was edited meanwhile. Its other version is kept in {copy}."
            notices.append(Notice(text, swap.target))
        if not step.before and swap.was_put() and os.path.lexists(swap.target):
            notices.append(Notice(f"{swap.target} was edited meanwhile, so it stays.", swap.target))
    return notices


def _refill_deleted_work(transaction: Transaction, record: Record) -> list[Notice]:
    """After `git clean`, say, or a move of the project, the originals come from the record."""
    deleted = [folder for folder in transaction.work_folders if not is_complete(folder)]
    if not deleted:
        return []
    notices = []
    data = records.stored_bytes(transaction.record_file, record)
    originals = [records.earlier_content(transaction.record_file, step, data) for step in record.steps]
    for swap, step, original in zip(transaction.swaps, record.steps, originals, strict=True):
        if swap.work not in deleted:
            continue
        if exists(swap.work.parent):
            make_work_folder(swap.work)
            slot = swap.work / f"{swap.number}.refilled"
            trees.delete(slot)
            if original:
                swap.stage(slot, original, step.modes, flush=True)
        elif original:
            copy = _keep(transaction, swap, str(swap.number), original, step.modes)
            text = f"{swap.work.parent} is gone. What was at {swap.target} is kept in {copy}."
            notices.append(Notice(text, swap.target))
    for folder in filter(exists, deleted):
        mark_complete(folder)
    return notices


def _keep(
    transaction: Transaction, swap: Swap, name: str, content: Content | None, modes: Mapping[str, int]
) -> Path:
    copy = _kept(transaction) / name / swap.target.name
    copy.parent.mkdir(parents=True, exist_ok=True)
    trees.delete(copy)  # from an attempt that was cut short
    if content:
        trees.build(copy, content, modes, destination=copy, flush=True)
    return copy


def _kept(transaction: Transaction) -> Path:
    return state.folder("kept") / transaction.name


def _remove_if_empty(folders: Iterable[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            if os.path.realpath(folder) == folder:  # On Windows, rmdir would remove a junction.
                os.rmdir(folder)

"""A change under way. Two files in the state folder say how far it has come:

journal alone       the targets are untouched, restored or final: only cleaning up is left
journal and record  renames may have begun, and are taken back if the change stops here

The change takes effect at the moment its record is renamed into the history.
"""

import errno
import os
import secrets
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from skillyard.changes import places, records, state, trees
from skillyard.changes.checks import edited_meanwhile
from skillyard.changes.content import File, exists
from skillyard.changes.digests import bytes_by_hash, digests, first_difference
from skillyard.changes.plan import Change, Step
from skillyard.changes.records import Journal, Record, RecordedStep
from skillyard.changes.swap import Swap
from skillyard.errors import UnusableInput


class Transaction:
    def __init__(self, name: str, journal: Journal) -> None:
        self.name = name
        self.journal = journal
        self.journal_file = state.folder("pending") / f"{name}.journal"
        self.record_file = self.journal_file.with_suffix(".record")
        self.history_file = records.history_file(Path(journal.root), journal.id)
        self.swaps = [Swap(number, place) for number, place in enumerate(journal.places)]
        self.work_folders = sorted({swap.work for swap in self.swaps})

    @classmethod
    def prepare(cls, root: Path, change: Change, steps: Sequence[Step]) -> "Transaction":
        """Decide where everything goes, without writing."""
        name = secrets.token_hex(6)
        with _writing_to(root):
            chosen = places.choose(root, [step.path for step in steps], f".skillyard-{name}")
        parents = {Path(place.path).parent for place in chosen}
        created = sorted({str(folder) for parent in parents for folder in places.missing_folders(parent)})
        tidy = [str(folder.absolute()) for folder in change.tidy]
        journal = Journal(records.next_id(), os.path.realpath(root), change.summary, chosen, created, tidy)
        return cls(name, journal)

    def run(self, steps: Sequence[Step], change: Change) -> None:
        """Whatever happens, `recovery.settle` must follow."""
        with _writing_to(self.journal_file.parent):
            records.write(self.journal_file, self.journal)
        for folder in self.work_folders:
            with _writing_to(folder.parent):
                make_work_folder(folder)
                mark_complete(folder)
        record, data = self._stage(steps, change)
        with _writing_to(self.record_file.parent):
            records.write(self.record_file, record, data)
        self._swap(record)
        with _writing_to(self.history_file.parent):
            os.rename(self.record_file, self.history_file)
        state.flush_folder(self.history_file.parent)

    def flush_renames(self) -> None:
        for folder in {swap.target.parent for swap in self.swaps}:
            state.flush_folder(folder)

    def _stage(self, steps: Sequence[Step], change: Change) -> tuple[Record, list[bytes]]:
        recorded = []
        data: dict[str, bytes] = {}
        for swap, step in zip(self.swaps, steps, strict=True):
            with _writing_to(swap.target):
                modes = trees.modes_at(swap.target)
                if step.after:
                    # One flush for a lock or settings file is cheap. One for each file of a skill is not.
                    flush = isinstance(step.after, File)
                    swap.stage(swap.staged, step.after, _modes_for(step, modes), flush=flush)
                if step.before and step.after:
                    trees.copy_owners(swap.target, swap.staged)
            before = digests(step.before)
            data |= bytes_by_hash(step.before, before)
            # Read back, because some disks drop run bits or respell names.
            recorded.append(RecordedStep(str(swap.target), before, swap.look(swap.staged), modes))
        now, created, sizes = datetime.now(UTC), self.journal.created, [len(chunk) for chunk in data.values()]
        author, root = change.author, self.journal.root
        record = Record(now, change.summary, recorded, created, change.undoes, sizes, author, root)
        return record, list(data.values())

    def _swap(self, record: Record) -> None:
        for folder in self.journal.created:
            with _writing_to(Path(folder)), suppress(FileExistsError):
                os.mkdir(folder)
        set_aside = []
        for swap, step in zip(self.swaps, record.steps, strict=True):
            with _writing_to(swap.target):
                incoming = swap.staged if step.after else None
                try:
                    set_aside.append(swap.put(incoming, occupied=bool(step.before)))
                except (FileExistsError, FileNotFoundError) as error:
                    if swap.target.parent.is_file():  # which Windows reports as a missing path
                        raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR)) from error
                    raise edited_meanwhile(swap.target) from error
        self.flush_renames()
        # As late as possible: an editor that has the old file open still writes to it.
        for swap, step, slot in zip(self.swaps, record.steps, set_aside, strict=True):
            if slot and (found := swap.look(slot)) != step.before:
                raise edited_meanwhile(first_difference(swap.target, found, step.before))


def make_work_folder(folder: Path) -> None:
    # On Windows, what is staged in a private folder would stay private after its move.
    folder.mkdir(0o777 if os.name == "nt" else 0o700, exist_ok=True)


def mark_complete(folder: Path) -> None:
    """Keeps git out, and tells recovery that nobody has deleted the work folder."""
    (folder / ".gitignore").write_bytes(b"*\n")


def is_complete(folder: Path) -> bool:
    return exists(folder / ".gitignore")


def _modes_for(step: Step, existing: dict[str, int]) -> dict[str, int]:
    """What exists keeps its bits, except that undo brings back the run bits that a change took."""
    modes = {**step.modes, **existing}
    for name in step.modes.keys() & existing.keys():
        wanted, mode = step.modes[name], existing[name]
        if stat.S_IFMT(wanted) not in (0, stat.S_IFMT(mode)):
            modes[name] = wanted
        elif not mode & stat.S_IXUSR:
            modes[name] |= wanted & 0o111 & (mode >> 2)  # only for those who may read
    return modes


@contextmanager
def _writing_to(path: Path) -> Iterator[None]:
    """Name the place that the user knows, rather than a staged copy."""
    try:
        yield
    except FileExistsError as error:
        name = os.path.basename(error.filename2 or error.filename)
        raise UnusableInput(
            f"Cannot write {path}: on this disk, {name!r} is the same as another name."
        ) from error
    except OSError as error:
        raise UnusableInput(f"Cannot write {path}: {error.strerror}.") from error

"""The changes made under a root, and the plans that reverse them."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from skillyard.changes import records
from skillyard.changes.content import Skip, snapshot
from skillyard.changes.digests import bytes_by_hash, digests, first_difference, without_litter
from skillyard.changes.identity import Identity, identify
from skillyard.changes.plan import Change, Step
from skillyard.changes.records import Record
from skillyard.errors import Refusal, UnusableInput


@dataclass(frozen=True, slots=True)
class Entry:
    """A past change. If its record cannot be read, `problem` says why, and only `id` is known."""

    id: int
    time: datetime | None = None
    summary: str = ""
    paths: tuple[Path, ...] = ()
    undone: bool = False
    undoes: int | None = None
    problem: str | None = None
    author: str = ""


def history(root: Path) -> list[Entry]:
    """Newest first. An undo is a change too, and undoing it by its id is a redo."""
    return [entry for entry, _ in _entries(root)]


def plan_undo(
    root: Path,
    change_id: int | None = None,
    spare: Callable[[Path, Collection[str]], Skip] | None = None,
    only: Callable[[Path], bool] | None = None,
) -> Change:
    """Reverse the given change, or the latest that is neither undone nor an undo itself.

    `spare` gets a folder and the names that the change knew there, and tells which others may stay in it.
    `only` picks the paths to restore, for a caller that derives the others from those.
    """
    entry, path = _choose(root, change_id)
    record = _read(path, identify(root))
    stored = records.stored_bytes(path, record)
    steps = []
    for step in (one for one in record.steps if not only or only(Path(one.path))):
        target = Path(step.path)
        names = step.before.keys() | step.after.keys()
        # What is spared must stay ignored.
        may_spare = all(step.before.get(n) == step.after.get(n) for n in names if n.endswith(".gitignore"))
        now = snapshot(target, spare(target, names) if spare and may_spare else None)
        found = digests(now)
        present, before, after = map(without_litter, (found, step.before, step.after))
        if present == after:
            earlier = records.earlier_content(path, step, bytes_by_hash(now, found) | stored)
            steps.append(Step(target, now, earlier, step.modes))
        elif present != before:
            raise Refusal(
                f'Cannot undo "{entry.summary}": {first_difference(target, present, after)} has changed '
                "since, and that edit would be lost. Take the edit back first."
            )
    tidy = [Path(folder) for folder in record.created]
    return Change(f"Undo: {entry.summary}", steps[::-1], undoes=entry.id, tidy=tidy)


def _choose(root: Path, change_id: int | None) -> tuple[Entry, Path]:
    for entry, path in _entries(root):
        is_next = not entry.undone and entry.undoes is None
        if entry.id == change_id or (change_id is None and is_next):
            if entry.problem:
                raise UnusableInput(
                    f"Cannot undo change {entry.id}: {entry.problem} Other changes can be undone by their id."
                )
            if entry.undone:
                raise Refusal(f'Change {entry.id}, "{entry.summary}", is already undone.')
            return entry, path
    if change_id is None:
        raise Refusal(f"There is nothing to undo in {root}.")
    raise UnusableInput(f"The history of {root} has no change {change_id}.")


def _read(path: Path, identity: Identity) -> Record:
    """With the paths that its files have now, if the project has moved."""
    record = records.read(path, Record)
    then, now = record.root or identity.paths[0], identity.paths[-1]
    if then == now:
        return record

    def moved(name: str) -> str:
        return str(now / Path(name).relative_to(then)) if Path(name).is_relative_to(then) else name

    steps = [replace(step, path=moved(step.path)) for step in record.steps]
    return replace(record, steps=steps, created=list(map(moved, record.created)))


def _entries(root: Path) -> Iterator[tuple[Entry, Path]]:
    undone: set[int] = set()
    identity = identify(root)
    for number, _, path in records.stored(root):
        try:
            record = _read(path, identity)
        except UnusableInput as error:
            if path.exists():  # else a writer has just dropped it for its age
                yield Entry(number, undone=number in undone, problem=str(error)), path
            continue
        if record.undoes is not None and number not in undone:
            undone.add(record.undoes)
        paths = tuple(Path(step.path) for step in record.steps)
        facts = record.time, record.summary, paths, number in undone, record.undoes
        yield Entry(number, *facts, author=record.author), path

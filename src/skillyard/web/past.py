"""What the history tells people: each change as a sentence and a diff, and what became of an item."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skillyard.changes import records
from skillyard.changes.content import snapshot
from skillyard.changes.diff import diff
from skillyard.changes.digests import bytes_by_hash, digests, hashes, rebuild
from skillyard.changes.history import Entry
from skillyard.changes.plan import Change, Step
from skillyard.changes.records import Record
from skillyard.errors import UnusableInput
from skillyard.inventory.items import Item, Kind

OVERWRITE = "overwrite"
"""What the history calls a save that discards someone else's edit."""

_UNDO = "Undo: "
_SUMMARY = re.compile(
    rf"(?P<undos>(?:{_UNDO})*)(?P<deed>(?:(?P<kind>{'|'.join(Kind)}) )?(?P<verb>\S*)(?P<rest>.*))", re.S
)
_VERBS = {
    "create": ("Created", "creating"),
    "edit": ("Edited", "editing"),
    OVERWRITE: ("Saved over another edit of", "saving over another edit of"),
    "move": ("Moved", "moving"),
    "fork": ("Forked", "forking"),
    "delete": ("Deleted", "deleting"),
    "add": ("Installed", "installing"),
    "update": ("Updated", "updating"),
    "remove": ("Removed", "removing"),
}


class FileDiff(NamedTuple):
    file: Path
    lines: list[str]
    is_whole: bool
    """False if a version has been edited by hand since, and so is not kept. It then counts as empty."""


def sentence(summary: str) -> str:
    said = _parsed(summary)
    if said["verb"] in _VERBS and said["rest"]:
        subject = f" the {said['kind']}{said['rest']}" if said["kind"] else said["rest"]
        done, doing = (verb + subject for verb in _VERBS[said["verb"]])
    else:
        done, doing = f"Ran `{said['deed']}`", f"`{said['deed']}`"
    if not said["undos"]:
        return f"{done}."
    return f"{'Undid' if is_taken_back(summary) else 'Redid'} {doing}."


def sentence_for_undoing(summary: str) -> str:
    return sentence(_UNDO + summary)


def is_taken_back(summary: str) -> bool:
    """Whether the change reverses the first deed, so that undoing it is a redo."""
    return _parsed(summary)["undos"].count(_UNDO) % 2 == 1


def is_overwrite(entry: Entry) -> bool:
    return _parsed(entry.summary)["verb"] == OVERWRITE and not is_taken_back(entry.summary)


def last_writer(root: Path, changes: Sequence[Entry], file: Path) -> Entry | None:
    """The change that left a file as it is now. None if it has been edited in some other way."""
    places = {file, *file.parents}
    if entry := next((one for one in changes if not places.isdisjoint(one.paths)), None):
        with suppress(UnusableInput):
            written = {path: after for path, _, after in _files(root, entry)}
            return entry if written.get(file) == digests(snapshot(file)).get("") else None
    return None


def whereabouts(changes: Sequence[Entry], place: Path, items: Sequence[Item]) -> Item | None:
    """Which of `items` lay at `place` before it was moved or renamed. `changes` are newest first."""
    departure = next((entry.id for entry in changes if place in entry.paths), 0)
    folders = tuple({f"/{item.kind.folder}" for item in items})
    now = place
    for entry in reversed(changes):
        if entry.id >= departure and now in entry.paths and _parsed(entry.summary)["verb"] == "move":
            ends = (path for path in entry.paths if path.parent.as_posix().endswith(folders))
            now = next((path for path in ends if path != now), now)
    moved = [item for item in items if item.place == now]
    # Git or a file manager leaves no record, but a skill's name is unique in its project.
    namesakes = [i for i in items if i.kind is Kind.SKILL and not i.personal and i.place_name == now.name]
    return next(iter(moved or namesakes), None)


def diffs(
    root: Path, changes: Sequence[Entry], entry: Entry, among: Callable[[list[Path]], Collection[Path]]
) -> Iterator[FileDiff]:
    """`among` picks the files that may be shown."""
    changed = {file: (before, after) for file, before, after in _files(root, entry) if before != after}
    shown = {file: changed[file] for file in among(list(changed))}
    wanted = {one for sides in shown.values() for side in sides if side for one in hashes({"": side})}
    data = _bytes_for(root, [one for one in reversed(changes) if one.id >= entry.id], wanted)
    for file, sides in sorted(shown.items()):
        known = [side if side and hashes({"": side}) <= data.keys() else None for side in sides]
        before, after = (rebuild({"": side}, data) if side else None for side in known)
        lines = diff(Change("", [Step(Path(file.name), before, after)])).splitlines()[2:]
        yield FileDiff(file, lines, tuple(known) == sides)


def _bytes_for(root: Path, changes: Sequence[Entry], wanted: set[str]) -> dict[str, bytes]:
    """A record keeps only what its change replaced. What that wrote is in a later record, or on the disk."""
    found: dict[str, bytes] = {}
    for entry in changes:
        with suppress(UnusableInput):
            file = records.history_file(root, entry.id)
            record = records.read(file, Record)
            if any(hashes(step.before) & wanted - found.keys() for step in record.steps):
                found |= records.stored_bytes(file, record)
            for path, _, after in _files(root, entry):
                if after and hashes({"": after}) & wanted - found.keys() and os.path.isfile(path):
                    now = snapshot(path)
                    found |= bytes_by_hash(now, digests(now))
        if wanted <= found.keys():
            break
    return found


def _files(root: Path, entry: Entry) -> Iterator[tuple[Path, str | None, str | None]]:
    """Each file and link of a change, with its digests before and after."""
    record = records.read(records.history_file(root, entry.id), Record)
    for path, step in zip(entry.paths, record.steps, strict=True):
        before, after = (
            {n: d for n, d in side.items() if d != "folder"} for side in (step.before, step.after)
        )
        for name in before | after:
            yield path / name, before.get(name), after.get(name)


def _parsed(summary: str) -> re.Match[str]:
    said = _SUMMARY.fullmatch(summary)
    assert said
    return said

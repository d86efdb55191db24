"""The reasons to refuse a change before anything is written."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skillyard.changes.content import Folder, Link, leaves, snapshot
from skillyard.changes.digests import digests, first_difference
from skillyard.changes.places import real
from skillyard.changes.plan import Step
from skillyard.changes.sparing import around_unread
from skillyard.errors import Refusal


def steps_to_write(steps: Sequence[Step]) -> list[Step]:
    """The steps that change something, once each. Refuses them all if one is unsafe or out of date."""
    by_target: dict[Path, Step] = {}
    for step in steps:
        _check_names(replace(step, path=step.path.absolute()))
    for step in (part for one in steps for part in around_unread(replace(one, path=one.path.absolute()))):
        _check_unchanged(step)
        if step.before != step.after and by_target.setdefault(real(step.path), step).after != step.after:
            raise Refusal(f"{step.path} would be written twice, with different content.")
    for target in by_target:
        if outer := next((folder for folder in target.parents if folder in by_target), None):
            raise Refusal(f"{target} is inside {outer}, which would change too.")
    return list(by_target.values())


def edited_meanwhile(path: Path) -> Refusal:
    return Refusal(f"{path} changed while Skillyard was working. Run the command again.")


def _check_unchanged(step: Step) -> None:
    now = snapshot(step.path)
    if now != step.before and (found := digests(now)) != (expected := digests(step.before)):
        raise edited_meanwhile(first_difference(step.path, found, expected))


def _check_names(step: Step) -> None:
    if not _is_plain(step.path.name) or not _can_spell(str(step.path)):
        raise Refusal(f"{str(step.path)!r} does not name a file or folder.")
    for name, leaf in leaves(step.after).items():
        if isinstance(leaf, Link) and not _can_spell(leaf.target):
            raise Refusal(f"{step.path / name} would be a link to {leaf.target!r}, which is not a path.")
    if not isinstance(step.after, Folder):
        return
    for name in (*step.after.entries, *step.after.empty_folders):
        if not all(map(_is_plain, name.split("/"))):
            raise Refusal(f"{name!r} is not a path inside {step.path}.")
    if clashes := step.after.subfolders() & step.after.entries.keys():
        raise Refusal(f"{step.path / min(clashes)} would be a folder and also a file or link.")


def _is_plain(part: str) -> bool:
    if os.name == "nt" and ("\\" in part or ":" in part or part.endswith((".", " "))):
        return False
    return part not in (".", "..") and _can_spell(part)


def _can_spell(name: str) -> bool:
    try:
        return bool(name) and b"\0" not in os.fsencode(name)
    except UnicodeEncodeError:
        return False

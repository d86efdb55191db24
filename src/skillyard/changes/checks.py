"""From a plan's steps to those that are written, and the reasons to refuse them all beforehand."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from skillyard.changes.content import Content, Folder, Link, leaves, snapshot
from skillyard.changes.digests import digests, first_difference
from skillyard.changes.places import all_real
from skillyard.changes.plan import Step
from skillyard.errors import Refusal


def steps_to_write(steps: Sequence[Step]) -> list[Step]:
    """The steps that change something, once each. Refuses them all if one is unsafe or out of date."""
    steps = [replace(step, path=step.path.absolute()) for step in steps]
    for step in steps:
        _check_names(step)
    by_target: dict[Path, Step] = {}
    steps = [part for whole in steps for part in _around_unread(whole)]
    for step, target in zip(steps, all_real([step.path for step in steps]), strict=True):
        _check_unchanged(step)
        if step.before != step.after and by_target.setdefault(target, step).after != step.after:
            raise Refusal(f"{step.path} would be written twice, with different content.")
    for target in {target.parent: target for target in reversed(by_target)}.values():  # one for each folder
        if outer := next((folder for folder in target.parents if folder in by_target), None):
            raise Refusal(f"{target} is inside {outer}, which would change too.")
    return list(by_target.values())


def edited_meanwhile(path: Path) -> Refusal:
    return Refusal(f"{path} changed while Skillyard was working. Run the command again.")


def _around_unread(step: Step) -> Iterator[Step]:
    """The same step as several, so that what is unread in a folder stays where it is."""
    before, after = step.before, step.after or Folder({})
    if not isinstance(before, Folder) or not before.unread:
        yield step
        return
    if not isinstance(after, Folder):
        raise _in_the_way(step, min(before.unread))
    after = Folder(after.entries, after.empty_folders)
    names = (*before.entries, *before.empty_folders, *after.entries, *after.empty_folders)
    for name in sorted({name.partition("/")[0] for name in names}):
        path, old, new = step.path / name, _child(before, name), _child(after, name)
        if name in before.unread:
            is_folder = path.is_dir() and not path.is_symlink()
            old = Folder({}, unread=frozenset(os.listdir(path))) if is_folder else snapshot(path)
            if not is_folder and old != new:
                raise _in_the_way(step, name)
        modes = {key[len(name) + 1 :]: mode for key, mode in step.modes.items() if key.split("/")[0] == name}
        yield from _around_unread(Step(path, old, new, modes))


def _child(folder: Folder, name: str) -> Content | None:
    def below(names: frozenset[str]) -> frozenset[str]:
        return frozenset(one.removeprefix(f"{name}/") for one in names if one.startswith(f"{name}/"))

    entries = {one: folder.entries[f"{name}/{one}"] for one in sorted(below(frozenset(folder.entries)))}
    child = Folder(entries, below(folder.empty_folders), below(folder.unread))
    is_folder = entries or child.empty_folders or child.unread or name in folder.empty_folders
    return child if is_folder else folder.entries.get(name)


def _in_the_way(step: Step, name: str) -> Refusal:
    return Refusal(f"{step.path / name}, which git ignores, would be lost. Move it away and try again.")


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

"""A folder is replaced by one rename, unless it holds unread things. Those stay where they are."""

import os
from collections.abc import Iterator

from skillyard.changes.content import Content, Folder, snapshot
from skillyard.changes.plan import Step
from skillyard.errors import Refusal


def around_unread(step: Step) -> Iterator[Step]:
    """The same step as several, none of which holds anything unread."""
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
        yield from around_unread(Step(path, old, new, modes))


def _child(folder: Folder, name: str) -> Content | None:
    def below(names: frozenset[str]) -> frozenset[str]:
        return frozenset(one.removeprefix(f"{name}/") for one in names if one.startswith(f"{name}/"))

    entries = {one: folder.entries[f"{name}/{one}"] for one in sorted(below(frozenset(folder.entries)))}
    child = Folder(entries, below(folder.empty_folders), below(folder.unread))
    is_folder = entries or child.empty_folders or child.unread or name in folder.empty_folders
    return child if is_folder else folder.entries.get(name)


def _in_the_way(step: Step, name: str) -> Refusal:
    return Refusal(f"{step.path / name}, which git ignores, would be lost. Move it away and try again.")

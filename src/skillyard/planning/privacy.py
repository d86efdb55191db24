"""A change keeps what git ignores ignored, or leaves it where it is, and says which."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from skillyard.changes.content import Content, Folder, leaves, snapshot
from skillyard.inventory.ignored import is_small, repository_around
from skillyard.planning.draft import Draft
from skillyard.util.walking import is_litter
from skillyard.util.wording import joined, short_path


def keep_ignored(draft: Draft, place: Path, names: Iterable[str] = ("",)) -> None:
    """For `place` itself, or for the named things in it."""
    paths = [place / name for name in sorted(names)]
    if not paths or not repository_around(Path(os.path.realpath(paths[0].parent))):
        return
    for path in paths:
        if not draft.installation.ignored.covers(path):
            draft.exclusions.add(path)
    if shown := [short_path(path) for path in paths if not is_litter(path.as_posix())]:
        draft.private_note(short_path(place), f"git keeps ignoring {joined(shown, 3)}")


def carry(draft: Draft, source: Path, target: Path) -> None:
    """For a move that is drafted. Small ignored files go along, and all that was ignored stays so."""
    ignored, leaving, arriving = draft.installation.ignored, draft.steps[source], draft.steps.get(target)
    ignored.check_known()
    before, after = leaving.before, arriving and arriving.after
    if arriving and isinstance(before, Folder) and isinstance(after, Folder):
        small = [name for name in before.unread if is_small(source / name)]
        carried = {name: leaves(snapshot(source / name))[""] for name in small}
        before = Folder({**before.entries, **carried}, before.empty_folders, before.unread - carried.keys())
        draft.steps[source] = replace(leaving, before=before)
        draft.steps[target] = replace(arriving, after=replace(after, entries={**after.entries, **carried}))
    real = Path(os.path.realpath(source))
    names = {name for name in leaves(before) if real / name in ignored}
    if arriving and names:
        keep_ignored(draft, target, [""] if names == leaves(before).keys() else names)


def account_for_unread(draft: Draft) -> None:
    """Call it once the draft is complete."""
    for step in draft.steps.values():
        unread = sorted(step.before.unread) if isinstance(step.before, Folder) else []
        if step.after is None and not unread:
            draft.exclusions.drop(step.path, below=True)
        elif _ignore_files(step.before) != _ignore_files(step.after):
            for name in unread:
                draft.exclusions.add(step.path / name)
        if step.after is None and unread:
            draft.private_note(short_path(step.path), f"left {joined(unread, 3)} here, which git ignores")


def _ignore_files(content: Content | None) -> dict[str, Content]:
    return {name: leaf for name, leaf in leaves(content).items() if name.endswith(".gitignore")}

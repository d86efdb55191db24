"""Merging an installed item with a newer version, with the user's choice for what is in conflict."""

from collections.abc import Callable, Mapping
from functools import cache

from skillyard.changes.content import Folder, folders_above
from skillyard.inventory.installation import Installed
from skillyard.planning.conflicts import Conflicts
from skillyard.planning.draft import Draft
from skillyard.planning.merge import merge
from skillyard.util.names import folded


def merged(
    draft: Draft,
    skill: Installed,
    start: Mapping[str, str],
    base: Callable[[], Folder | None],
    mine: Folder,
    theirs: Folder,
) -> Folder | None:
    """`start` has the fingerprints that both sides started from. None means that a conflict is reported."""
    result = merge(start, cache(base), mine, theirs)
    conflicts = Conflicts(skill.folder, result.conflicts)
    choices = conflicts.chosen(draft.choice) if draft.choice and result.conflicts else None
    if result.conflicts and choices is None:
        draft.report.conflicts[skill.key] = conflicts
        return None
    entries = result.folder(choices or {}).entries
    taken = {folded(name) for name in entries}
    empty = (f for f in mine.empty_folders if taken.isdisjoint({folded(f), *folders_above([folded(f)])}))
    return Folder(entries, frozenset(empty))

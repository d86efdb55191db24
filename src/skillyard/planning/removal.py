"""Taking a skill away, with all that stands for it. `remove`, `skill delete` and `skill move` end here."""

import os
from pathlib import Path

from skillyard.changes.content import Folder, Link
from skillyard.changes.places import real
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.installation import Installed
from skillyard.inventory.links import OURS, Occupant
from skillyard.planning.draft import Draft
from skillyard.planning.linking import unlink


def take_away(draft: Draft, skill: Installed) -> None:
    draft.forget(skill.key)
    draft.write(skill.folder, skill.found, None)
    for twin in unmanaged_twins(draft, skill):
        draft.write(twin, skill.read(twin), None)
    for slot in skill.slots.values():
        if slot.occupant in (*OURS, Occupant.EDITED_COPY):
            unlink(draft, skill.key, slot)


def unmanaged_twins(draft: Draft, skill: Installed) -> list[Path]:
    """The links to a skill, and its equal copies, that `sync` does not look after."""
    item = draft.installation.item_at(skill.folder)
    managed = [slot.path for slot in skill.slots.values() if slot.occupant in (*OURS, Occupant.EDITED_COPY)]
    known = {real(path) for path in (skill.folder, *managed)}
    found = {real(twin): twin for twin in (item.twins if item else ())}
    return [twin for place, twin in found.items() if place not in known and _is_same(twin, skill)]


def _is_same(twin: Path, skill: Installed) -> bool:
    if isinstance(found := skill.read(twin), Link):
        return True
    own = skill.read(Path(os.path.realpath(skill.folder)))
    return isinstance(found, Folder) and isinstance(own, Folder) and prints.same_skill(found, own)

"""The steps that put an item in its place, change it there, or take it away. A skill's links follow it."""

import os
from pathlib import Path

from skillyard.changes.checks import edited_meanwhile
from skillyard.changes.content import Content, File, Folder, leaves, snapshot
from skillyard.changes.trees import modes_at
from skillyard.errors import Refusal
from skillyard.inventory import fingerprints as prints
from skillyard.inventory import keys
from skillyard.inventory.installation import Installed
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.inventory.links import Occupant
from skillyard.planning.draft import Draft
from skillyard.planning.linking import link, take_away, unmanaged_twins
from skillyard.planning.privacy import carry
from skillyard.util.wording import short_path


def put(draft: Draft, item: Item, content: Content, moved_from: Path | None = None) -> None:
    ignored = draft.installation.ignored
    found = snapshot(item.place, ignored.extras(item.place))
    if not prints.is_vacant(found):
        raise Refusal(f"{short_path(item.place)} is in the way. Move it, or choose another name.")
    modes = modes_at(moved_from, ignored.bulk(moved_from, leaves(content))) if moved_from else None
    draft.write(item.place, found, content, modes)
    if isinstance(content, Folder):
        skill = draft.installation[keys.key_of(item.path, item.place_name)]
        link(draft, skill, content, private=item.standing is Standing.PRIVATE and not item.personal)
    if moved_from:
        carry(draft, moved_from, item.place)


def rewrite(draft: Draft, item: Item, files: Folder) -> None:
    """File by file, so that a shell or an editor in the skill's folder keeps its footing."""
    old = item.files.entries
    changed = [name for name in old.keys() | files.entries.keys() if old.get(name) != files.entries.get(name)]
    skill = installed(draft, item)
    copies = [twin for twin in unmanaged_twins(draft, skill) if not twin.is_symlink()] if skill else []
    private = draft.installation.ignored.foreseen(item.place, changed) if copies else set()
    shared = [name for name in changed if name not in private or item.standing is Standing.PRIVATE]
    for folder, names in (item.file.parent, changed), *((copy, shared) for copy in copies):
        for name in sorted(names):
            # Only a personal item's Markdown can be a link, which is then the user's own.
            path = Path(os.path.realpath(folder / name)) if name == item.file.name else folder / name
            found, new = snapshot(path), files.entries.get(name)
            if _data(found) != _data(old.get(name)):
                raise edited_meanwhile(path)
            if isinstance(found, File) and isinstance(new, File):
                new = File(new.data, found.executable)
            draft.write(path, found, new)
    if skill:
        link(draft, skill, files)


def take(draft: Draft, item: Item) -> Content:
    """Returns what was there."""
    skill = installed(draft, item)
    found = skill.found if skill else snapshot(item.place)
    main = found.entries.get(item.file.name) if isinstance(found, Folder) else found
    if found is None or (isinstance(main, File) and main.data != item.data):
        raise edited_meanwhile(item.place)
    if skill:
        take_away(draft, skill)
    else:
        draft.write(item.place, found, None)
        if item.installed_from:
            draft.forget(draft.installation.project.shown(item.place))
    return found


def installed(draft: Draft, item: Item) -> Installed | None:
    """The installer's view of a skill. It refuses while a copy holds edits."""
    if item.kind is not Kind.SKILL or not (skill := draft.installation.on_disk.get(item.place)):
        return None
    for slot in skill.slots.values():
        if slot.occupant is Occupant.EDITED_COPY:
            raise Refusal(f"{short_path(slot.path)} holds edits to this skill. Run `skillyard sync` first.")
    return skill


def _data(content: Content | None) -> object:
    """Copies count as equal whatever their line ends."""
    if isinstance(content, File):
        return prints.with_lf(content.data)
    return None if prints.is_vacant(content) else content

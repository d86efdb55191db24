"""The steps that put an item in its place, change it there, or take it away. A skill's links follow it."""

import os
from pathlib import Path

from skillyard.changes.checks import edited_meanwhile
from skillyard.changes.content import Content, File, Folder, Link, snapshot
from skillyard.changes.places import real
from skillyard.changes.trees import modes_at
from skillyard.errors import Refusal
from skillyard.inventory import fingerprints as prints
from skillyard.inventory import keys, links
from skillyard.inventory.installation import Installed
from skillyard.inventory.items import Entry, Kind
from skillyard.inventory.scanning import Scan
from skillyard.planning.draft import Draft
from skillyard.planning.linking import link, unlink
from skillyard.util.wording import short_path


def put(draft: Draft, entry: Entry, content: Content, moved_from: Path | None = None) -> None:
    found = snapshot(entry.place)
    if not prints.is_vacant(found):
        raise Refusal(f"{short_path(entry.place)} is in the way. Move it, or choose another name.")
    draft.write(entry.place, found, content, modes_at(moved_from) if moved_from else None)
    if isinstance(content, Folder):
        link(draft, draft.installation[keys.key_of(entry.path, entry.name)], content)


def rewrite(draft: Draft, scan: Scan, entry: Entry, files: Folder) -> None:
    """File by file, so that a shell or an editor in the skill's folder keeps its footing."""
    old = entry.files.entries
    changed = [name for name in old.keys() | files.entries.keys() if old.get(name) != files.entries.get(name)]
    copies = [twin for twin in _twins(draft, scan, entry) if not twin.is_symlink()]
    for folder in entry.file.parent, *copies:
        for name in sorted(changed):
            # Only a personal item's Markdown can be a link, which is then the user's own.
            path = Path(os.path.realpath(folder / name)) if name == entry.file.name else folder / name
            found, new = snapshot(path), files.entries.get(name)
            if _data(found) != _data(old.get(name)):
                raise edited_meanwhile(path)
            if isinstance(found, File) and isinstance(new, File):
                new = File(new.data, found.executable)
            draft.write(path, found, new)
    if skill := installed(draft, entry):
        link(draft, skill, files)


def take(draft: Draft, scan: Scan, entry: Entry) -> Content:
    """Returns what was there."""
    found = snapshot(entry.place)
    main = found.entries.get(entry.file.name) if isinstance(found, Folder) else found
    if found is None or (isinstance(main, File) and main.data != entry.data):
        raise edited_meanwhile(entry.place)
    draft.write(entry.place, found, None)
    for twin in _twins(draft, scan, entry):
        draft.write(twin, snapshot(twin), None)
    if skill := installed(draft, entry):
        draft.forget(skill.key)
        for slot in skill.slots.values():
            if slot.kind in links.OURS:
                unlink(draft, skill.key, slot)
    return found


def installed(draft: Draft, entry: Entry) -> Installed | None:
    """The installer's view of a skill in `.agents/skills`. It refuses while a copy holds edits."""
    key = keys.key_of(entry.path, entry.place.name)
    if entry.kind is not Kind.SKILL or draft.installation.project.folder_of(key) != entry.place:
        return None
    skill = draft.installation[key]
    for slot in skill.slots.values():
        if slot.kind is links.Kind.EDITED_COPY:
            raise Refusal(f"{short_path(slot.path)} holds edits to this skill. Run `skillyard sync` first.")
    return skill


def _twins(draft: Draft, scan: Scan, entry: Entry) -> list[Path]:
    """The links and equal copies that the installer does not look after."""
    skill = installed(draft, entry)
    managed = [slot.path for slot in skill.slots.values() if slot.kind in links.OURS] if skill else []
    known = {real(path) for path in (entry.place, *managed)}
    found = {real(twin): twin for twin in scan.twins.get(entry.place, ())}
    return [twin for place, twin in found.items() if place not in known and _is_same(twin, entry)]


def _is_same(twin: Path, entry: Entry) -> bool:
    found = snapshot(twin)
    return isinstance(found, Link) or (isinstance(found, Folder) and prints.same_skill(found, entry.files))


def _data(content: Content | None) -> object:
    """Copies count as equal whatever their line ends."""
    if isinstance(content, File):
        return prints.with_lf(content.data)
    return None if prints.is_vacant(content) else content

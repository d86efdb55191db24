"""Keeping the links and copies in agents' own folders in step with the skills."""

import os
from collections.abc import Collection
from itertools import product
from pathlib import Path

from skillyard.changes.content import Content, Folder, Link, leaves
from skillyard.changes.places import real
from skillyard.errors import UnusableInput
from skillyard.inventory import fingerprints as prints
from skillyard.inventory import keys
from skillyard.inventory.installation import Installed
from skillyard.inventory.links import COPY_MARKER, OURS, Occupant, Slot
from skillyard.inventory.lock import LOCK_FILE
from skillyard.inventory.project import LINKED_AGENTS, listing
from skillyard.planning.draft import Draft
from skillyard.planning.excluding import CannotExclude
from skillyard.planning.report import Action, Remark
from skillyard.skill.source import SKILL_FILE
from skillyard.util.wording import joined, short_path


def link(draft: Draft, skill: Installed, content: Folder | None = None, *, private: bool = False) -> None:
    """`content` is what the skill's folder will hold, if that is about to change.

    `private` is for a skill that the draft keeps ignored, which git cannot know yet.
    """
    wanted = draft.wanted.get(skill.key)
    agents = (wanted and wanted.agents) or draft.installation.config.agents
    is_locked = skill.key in draft.locked
    if skill.is_crowded_out and any(agent.id in agents for agent in LINKED_AGENTS):
        text = f"another skill's folder is called {skill.folder.name} too, so this one cannot be linked"
        draft.problem(skill.key, text, "rename one of the folders")
    for agent, slot in skill.slots.items():
        if slot.occupant is Occupant.ORIGINAL or slot.path in draft.steps:
            continue
        if agent.id not in agents:
            if is_locked and slot.occupant in OURS:
                unlink(draft, skill.key, slot)
        elif slot in skill.diverged_copies:
            edits = slot.edits_to(skill.found)
            if set(edits.values()) == {prints.Edit.DELETED}:
                text = f"{short_path(slot.path)} is only a copy, so it gets back {joined(list(edits), 3)}"
                draft.note(skill.key, text, f"to be rid of a file, delete it in {short_path(skill.folder)}")
                serve(draft, skill, slot, content, private=private)
            else:
                draft.report.problems.append(_diverged(skill, slot))
        elif slot.occupant is not Occupant.FOREIGN or (
            is_locked and not slot.unread and (slot.holds(skill.working) or slot.holds(content))
        ):
            serve(draft, skill, slot, content, private=private)
        elif is_locked:
            text = f"{short_path(slot.path)} is something else, so {agent.title} does not get this skill"
            fix = f"move it away, then run `{skill.project.command('sync')}`"
            draft.problem(skill.key, text, fix)


def serve(draft: Draft, skill: Installed, slot: Slot, content: Folder | None, *, private: bool) -> None:
    after = slot.serving(lambda: _files_to_copy(draft, skill, content), copy=draft.copy)
    ignored, is_locked = draft.installation.ignored, skill.key in draft.locked
    if after != slot.content and not is_locked:
        ignored.check_known()
    # A link to an installed skill tells no more than a shared lock, but a copy can hold its user's own files.
    is_known = is_locked and not private and skill.project.root / LOCK_FILE not in ignored
    is_plain = is_known and not (isinstance(after, Folder) and skill.edits)
    if is_plain or not (
        private or ignored.covers(Path(draft.installation.realpath(skill.folder), SKILL_FILE))
    ):
        draft.exclusions.drop(slot.path)
    elif not ignored.covers(slot.path / SKILL_FILE if isinstance(slot.content, Folder) else slot.path):
        try:
            draft.exclusions.add(slot.path)
        except CannotExclude as error:
            draft.problem(skill.key, error.cause, error.fix)
            return
    if after != slot.content and not _repair_whole_folder(draft, skill.key, slot, after):
        draft.write_skill(slot.path, slot.content, after)
        draft.tell(skill.key, Action.LINK if isinstance(after, Link) else Action.COPY, short_path(slot.path))


def drop_strays(draft: Draft, known: Collection[str]) -> None:
    """Removes the links and unedited copies whose skill is gone."""
    project = draft.installation.project
    for path, agent in product(draft.installation.paths, LINKED_AGENTS):
        folder = project.agent_folder(agent, path)
        for entry in listing(folder) if project.is_own(folder) else ():
            key = keys.key_of(path, entry.name)
            if key in known or not _may_be_ours(entry) or not draft.installation[key].is_missing:
                continue
            slot = Slot.look(Path(entry.path), project.folder_of(key), draft.installation.ignored)
            is_live = slot.occupant is Occupant.LINK and os.path.isfile(slot.path / SKILL_FILE)
            if slot.occupant in OURS and not is_live:
                unlink(draft, key, slot)


def _may_be_ours(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() or entry.is_file() or os.path.lexists(os.path.join(entry.path, COPY_MARKER))


def unlink(draft: Draft, key: str, slot: Slot) -> None:
    draft.write_skill(slot.path, slot.content, None)
    draft.tell(key, Action.UNLINK, short_path(slot.path))


def take_away(draft: Draft, skill: Installed) -> None:
    """With all that stands for it. `remove`, `skill delete` and `skill move` end here."""
    draft.forget(skill.key)
    draft.write(skill.folder, skill.on_disk_as(skill.found), None)
    for twin in unmanaged_twins(draft, skill):
        draft.write(twin, skill.read(twin), None)
    for slot in skill.slots.values():
        if slot.is_managed:
            unlink(draft, skill.key, slot)


def unmanaged_twins(draft: Draft, skill: Installed) -> list[Path]:
    """The links to a skill, and its equal copies, that `sync` does not look after."""
    item = draft.installation.item_at(skill.folder)
    managed = [slot.path for slot in skill.slots.values() if slot.is_managed]
    known = {real(path) for path in (skill.folder, *managed)}
    found = {real(twin): twin for twin in (item.twins if item else ())}
    return [twin for place, twin in found.items() if place not in known and _is_same(twin, skill)]


def _is_same(twin: Path, skill: Installed) -> bool:
    if isinstance(found := skill.read(twin), Link):
        return True
    own = skill.read(Path(os.path.realpath(skill.folder)))
    return isinstance(found, Folder) and isinstance(own, Folder) and prints.same_skill(found, own)


def _repair_whole_folder(draft: Draft, key: str, slot: Slot, after: Content) -> bool:
    """A link from the agent's whole folder to `.agents/skills` can be checked out as text too."""
    if not slot.path.parent.is_file():
        return False
    whole = Slot.look(slot.path.parent, slot.skill.parent, draft.installation.ignored)
    if whole.occupant is not Occupant.TEXT:
        raise UnusableInput(f"{short_path(whole.path)} is a file, where a folder is needed. Move it away.")
    repaired: Content = whole.link
    if isinstance(after, Folder):
        planned = step.after if (step := draft.steps.get(whole.path)) else None
        copies = {f"{slot.path.name}/{name}": leaf for name, leaf in after.entries.items()}
        repaired = Folder({**(planned.entries if isinstance(planned, Folder) else {}), **copies})
    draft.installation.project.check_own(whole.path)
    draft.write(whole.path, whole.content, repaired)
    draft.tell(key, Action.COPY if isinstance(after, Folder) else Action.LINK, short_path(whole.path))
    return True


def _files_to_copy(draft: Draft, skill: Installed, planned: Folder | None) -> Folder:
    found = (
        skill.found if isinstance(skill.found, Folder) else skill.read(Path(os.path.realpath(skill.folder)))
    )
    if not isinstance(content := planned or skill.working or found, Folder):
        raise UnusableInput(f"{short_path(skill.folder)} is not a folder.")
    pin = draft.locked.get(skill.key)
    new = content.entries.keys() - leaves(found).keys() - set(pin.intended if pin else ())
    private = draft.installation.ignored.foreseen(skill.folder, {SKILL_FILE, *new}) if new else set()
    if SKILL_FILE in private:
        private = new & found.unread if isinstance(found, Folder) else set()
    return Folder({name: leaf for name, leaf in content.entries.items() if name not in private})


def _diverged(skill: Installed, slot: Slot) -> Remark:
    copy, folder = short_path(slot.path), short_path(slot.skill)
    fix = f"bring the edits into {folder}, delete the copy, and run `{skill.project.command('sync')}`"
    deleted = [name for name, edit in slot.edits_to(skill.found).items() if edit is prints.Edit.DELETED]
    obstacle = f"lacks {joined(deleted, 3)}" if deleted else "the skill itself has changed too"
    return Remark(skill.key, f"the copy in {copy} was edited, and {obstacle}", fix)

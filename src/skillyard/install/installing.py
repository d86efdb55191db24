"""Putting one skill in place or taking it away. Adding, updating and restoring are all `install`."""

import os
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from skillyard.changes.content import Folder, leaves
from skillyard.errors import Refusal
from skillyard.install import patching
from skillyard.install.merging import merged
from skillyard.install.resolver import Package, SourceResolver, origin, short_revision
from skillyard.inventory import fingerprints as prints
from skillyard.inventory import keys, tracking
from skillyard.inventory.installation import Installed
from skillyard.inventory.links import Occupant
from skillyard.inventory.lock import Locked
from skillyard.planning.draft import Draft
from skillyard.planning.linking import link, take_away
from skillyard.planning.privacy import carry, keep_ignored
from skillyard.planning.renaming import document_of, name_in
from skillyard.planning.report import Action, Arrival
from skillyard.skill.source import SKILL_FILE
from skillyard.util.wording import joined, short_path

FOR_PRIVATE_SKILLS = (
    "to use a private skill yourself, add it with `--global`; to share it, `git add --force` it first"
)


class NameTaken(Refusal):
    def __init__(self, name: str, holder: str, new: str) -> None:
        super().__init__(
            f"The name {name} is taken.\n  here: {holder}\n  new:  from {new}\n"
            "To keep both, add the new one with `--as OTHER-NAME`."
        )
        self.name, self.holder = name, holder


def install(
    draft: Draft, resolver: SourceResolver, key: str, offered: Package, former: Installed | None = None
) -> None:
    """`former` is the same item under the name that its source has given up. Its edits come along."""
    skill = draft.installation[key]
    earlier = former or skill
    if not skill.locked:
        skill.expected = offered.locked.files
    # A rule or memory is one file, so its edits are merged under the name that they were made in.
    is_new_file = former is not None and keys.is_note(key)
    comparable = _note_called(earlier.folder.name, offered) if is_new_file else offered
    may_record = _may_record(draft, resolver, skill, offered.locked)
    if not may_record or not (package := patching.carried(draft, resolver, earlier, comparable)):
        return
    # Where the lock has lost a skill, the last install still tells what its files started from.
    old = earlier.version if earlier.locked or key in draft.installation.wanted else None
    if former or not old:
        _check_free(draft, skill, package)
    content: Folder | None = package.content
    own: set[str] = set()
    if old and not earlier.is_missing:
        _check_new_name(draft, skill, package)
        own = _now_private(resolver, earlier, old, package.locked)
        content = _merged(draft, resolver, earlier, old, package, own)
    elif not skill.is_missing:
        content = skill.working
    if content is None or (former and not _give_up_name(draft, former)):
        return
    if is_new_file:
        content = _file_called(skill.folder.name, content)
        package = patching.leading_to(_file_called(skill.folder.name, package.content), offered)

    is_same = skill.locked and _is_same_pin(skill.locked, package.locked)
    draft.locked[key] = skill.locked if skill.locked and is_same else package.locked
    draft.wanted[key] = package.wanted
    if effect := (Action.RENAME, f"was {former.key}") if former else _effect(skill, draft.locked[key]):
        draft.tell(key, *effect)
        draft.last_installed[key] = draft.locked[key]
    if content != skill.working:
        draft.report.arrivals.append(Arrival(key, package.content, earlier.working))
    draft.write_item(skill, content)
    draft.write_patch(skill, package.patch)
    _keep_copies_secrets(draft, skill)
    private = _is_private(resolver, skill, package.locked)
    shared = {name: leaf for name, leaf in content.entries.items() if name not in own}
    link(draft, skill, Folder(shared, content.empty_folders) if own else content, private=private)
    if former and former.folder in draft.steps:
        carry(draft, former.folder, skill.folder)
    if content != skill.working and not keys.is_note(key):
        _keep_sources_secrets(draft, resolver, skill, package.locked, private=private)


def keep(draft: Draft, skill: Installed) -> None:
    """For a skill that stays as it is: only its links and copies need care."""
    has_edited_copy = any(slot.occupant is Occupant.EDITED_COPY for slot in skill.slots.values())
    if has_edited_copy and skill.working and skill.working != skill.found:
        draft.write_skill(skill.folder, skill.found, skill.working)
        draft.tell(skill.key, Action.CARRY, short_path(skill.folder))
        _keep_copies_secrets(draft, skill)
    link(draft, skill)


def remove(
    draft: Draft, skill: Installed, *, force: bool = False, action: Action = Action.REMOVE, detail: str = ""
) -> None:
    if not force and (loss := own_work(skill)):
        raise Refusal(
            f"{skill.key} {loss}. To remove it anyway, add --force; `skillyard undo` brings it back."
        )
    draft.tell(skill.key, action, detail)
    take_away(draft, skill)


def own_work(skill: Installed) -> str | None:
    """What is there that no source could give back."""
    if not skill.version and not skill.is_missing:
        return "is hand-written, so no source has it"
    if skill.edits:
        return f"has your edits in {joined(list(skill.edits), 3)}"
    if skill.patch is not None:
        return f"has your patch, {short_path(skill.patch_file)}"
    if copies := skill.diverged_copies:
        return f"has your edits in {short_path(copies[0].path)}"
    return None


def _note_called(name: str, note: Package) -> Package:
    content = _file_called(name, note.content)
    return Package(note.wanted, replace(note.locked, files=prints.fingerprints(content)), content)


def _file_called(name: str, note: Folder) -> Folder:
    file = next(iter(note.entries.values()), None)
    return Folder({name: file} if file else {})


def _give_up_name(draft: Draft, former: Installed) -> bool:
    if former.diverged_copies:
        keep(draft, former)  # which tells of them
        return False
    del draft.wanted[former.key]  # or `forget` would exclude it for good
    take_away(draft, former)
    return True


def _merged(
    draft: Draft, resolver: SourceResolver, skill: Installed, old: Locked, package: Package, own: set[str]
) -> Folder | None:
    if skill.working is None:
        text = f"{short_path(skill.folder)} is no longer a folder, so it was left alone"
        fix = f"delete it, then run `{skill.project.command('sync')}`"
        draft.problem(skill.key, text, fix)
        return None
    if old.intended == package.locked.intended:
        return skill.working
    base = partial(patching.base_of, resolver, skill, old)
    start = {name: mark for name, mark in old.intended.items() if name not in own}
    return merged(draft, skill, start, base, skill.working, package.content)


def _now_private(resolver: SourceResolver, skill: Installed, old: Locked, pin: Locked) -> set[str]:
    """Of the files that leave the lock, those that the source still has. They stay where they are ignored."""
    if (source := resolver.source(pin.source)).kind != "folder":
        return set()
    folder, ignored = resolver.local_path(source) / pin.folder, skill.installation.ignored
    dropped = old.intended.keys() - pin.intended.keys()
    return {name for name in dropped if (folder / name).exists() and ignored.covers(skill.folder / name)}


def _keep_copies_secrets(draft: Draft, skill: Installed) -> None:
    """A file that was added to a copy, and is ignored there, stays so when it is carried over."""
    ignored, added = draft.installation.ignored, leaves(skill.working).keys() - leaves(skill.found).keys()
    for slot in skill.slots.values():
        keep_ignored(draft, skill.folder, (name for name in added if ignored.covers(slot.path / name)))


def _keep_sources_secrets(
    draft: Draft, resolver: SourceResolver, skill: Installed, pin: Locked, *, private: bool
) -> None:
    """What git ignores in a local folder and comes along, such as a skill's `dist`, stays ignored."""
    if (source := resolver.source(pin.source)).kind != "folder":
        return
    top = Path(resolver.realpath(resolver.local_path(source)))
    folder, ignored = resolver.realpath(top / pin.folder), resolver.ignored_below(str(top))
    names = [name for name in pin.files if os.path.join(folder, *name.split("/")) in ignored]
    if SKILL_FILE in names and not private:
        return
    keep_ignored(draft, skill.folder, [""] if private else names)
    for slot in skill.slots.values():
        if (step := draft.steps.get(slot.path)) and isinstance(step.after, Folder):
            keep_ignored(draft, slot.path, names)


def _is_private(resolver: SourceResolver, skill: Installed, pin: Locked) -> bool:
    """One whose installed copy was committed is shared."""
    if keys.is_note(skill.key) or not resolver.is_private(resolver.source(pin.source), pin.folder):
        return False
    return not (skill.locked and tracking.is_tracked(skill.folder))


def _may_record(draft: Draft, resolver: SourceResolver, skill: Installed, pin: Locked) -> bool:
    """A shared lock learns nothing new of a private skill. One that it holds already holds up no other."""
    is_known = skill.locked and _is_same_pin(skill.locked, pin)
    if is_known or not (_is_private(resolver, skill, pin) and resolver.has_shared_records):
        return True
    cause = f"git ignores it in {pin.source}, so it is private and stays out of the lock"
    if not skill.locked:
        raise Refusal(f"Cannot add {skill.key}: {cause}.\n{FOR_PRIVATE_SKILLS.capitalize()}.")
    draft.problem(skill.key, f"not updated: {cause}", f"remove it; {FOR_PRIVATE_SKILLS}")
    return False


def _is_same_pin(old: Locked, new: Locked) -> bool:
    """A new commit that leaves this skill alone is not worth a change to the lock."""
    return replace(old, revision=new.revision) == new and bool(old.revision) == bool(new.revision)


def _effect(skill: Installed, new: Locked) -> tuple[Action, str] | None:
    if skill.is_missing:
        return Action.RESTORE if new == skill.locked else Action.ADD, origin(new)
    if not skill.locked or not skill.version:
        return Action.ADOPT, origin(new)
    if new == skill.locked == skill.version:
        return None
    if new.follow and (new.files, new.intended) == (skill.version.files, skill.version.intended):
        return None  # its source's move is told once
    return Action.UPDATE, _progress(skill, skill.version, new)


def _progress(skill: Installed, old: Locked, new: Locked) -> str:
    changed = joined(list(prints.edits(old.intended, new.intended)), 3) or "no file"
    before, after = short_revision(old), short_revision(new)
    is_step = before and after and before != after and (old.source == new.source or new.follow)
    parts = [f"{before} to {after}" if is_step else origin(new), f"changes {changed}"]
    if skill.edits:
        parts.append("merged with your edits")
    if new.patch:
        parts.append("with your patch")
    return "; ".join(parts)


def _check_free(draft: Draft, skill: Installed, package: Package) -> None:
    """A folder that holds the very same files is adopted. Anything else of that name is someone's."""
    name = skill.folder.name
    if other := draft.installation.rival_of(skill, name):
        raise NameTaken(name, describe(other), origin(package.locked))
    if not skill.is_missing and not (skill.working and prints.same_skill(skill.working, package.content)):
        if skill.key in draft.installation.wanted:
            raise Refusal(
                f"{skill.key} is not in the lock, and {short_path(skill.folder)} differs from "
                f"{origin(package.locked)}. Restore the lock from git, or move the folder away."
            )
        raise NameTaken(name, describe(skill), origin(package.locked))
    for agent, slot in skill.slots.items():
        is_needed = agent.id in (package.wanted.agents or draft.installation.config.agents)
        if is_needed and slot.occupant is Occupant.FOREIGN and not slot.holds(package.content):
            raise NameTaken(name, f"{short_path(slot.path)}, hand-written", origin(package.locked))


def _check_new_name(draft: Draft, skill: Installed, package: Package) -> None:
    """Most agents go by the frontmatter, so a skill that its source renames can take another's place."""
    if skill.version and skill.version.files.get(SKILL_FILE) == package.locked.files.get(SKILL_FILE):
        return
    document = document_of(package.content, skill.folder.name)
    if not document or document.name in (skill.folder.name, name_in(skill.folder)):
        return
    if other := draft.installation.rival_of(skill, document.name):
        raise Refusal(
            f"The source of {skill.key} now calls it {document.name}, and that name is taken by "
            f"{describe(other)}. To keep both, add it again with `--as NAME`."
        )
    draft.note(skill.key, f"its source now calls it {document.name}")


def describe(skill: Installed) -> str:
    return f"{short_path(skill.folder)}, {f'from {origin(skill.locked)}' if skill.locked else 'hand-written'}"

"""Edits that are intended: recording them as a patch, and bringing that patch to each later version."""

from dataclasses import replace
from pathlib import Path

import msgspec

from skillyard.changes.content import File, Folder, Link
from skillyard.changes.plan import Change
from skillyard.errors import Refusal, UnusableInput
from skillyard.install.merging import merged
from skillyard.install.resolver import Package, SourceResolver, origin
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.installation import Installation, Installed
from skillyard.inventory.lock import DELETED, Locked
from skillyard.inventory.project import SKILLS_FOLDER, Project
from skillyard.planning import patches
from skillyard.planning.audit_gate import carry_acceptances
from skillyard.planning.draft import Draft
from skillyard.planning.merge import merge
from skillyard.planning.patches import DoesNotApply
from skillyard.planning.report import Action, Arrival, Remark
from skillyard.util.wording import joined, short_path


def record(draft: Draft, resolver: SourceResolver, skill: Installed) -> None:
    """Makes the item as it is now the intended one."""
    pin, sync = _pin_of(skill), skill.project.command("sync")
    if skill.working is None or skill.version != pin:
        raise Refusal(f"{skill.key} is not here in the version that the lock holds. Run `{sync}` first.")
    if skill.patch is not None and not skill.is_patch_locked and not skill.edits:
        raise Refusal(f"{_shown(skill)} has changed. Apply it with `{sync}`, or delete it to record anew.")
    if skill.edits or not skill.is_patch_locked:
        source = resolver.exact(skill.key, pin)
        before = _with_old_patch(source, skill, pin)
        if (after := _record(draft, skill, source, before, skill.working)) != before:
            draft.report.arrivals.append(Arrival(skill.key, after, before))


def drop(draft: Draft, skill: Installed) -> None:
    """The files stay as they are, so what the patch did counts as an edit again."""
    pin = _pin_of(skill)
    if pin.patch or skill.patch is not None:
        draft.locked[skill.key] = draft.last_installed[skill.key] = pin.unpatched
        draft.write_patch(skill, None)
        draft.tell(skill.key, Action.PATCH, "dropped; the files stay as they are")


def with_patches(change: Change, root: Path) -> Change:
    """For a change that edits files: what it does to installed skills is recorded, and no other edit is."""
    steps = list(change.steps)
    if any(f"/{SKILLS_FOLDER}/" in step.path.as_posix() for step in steps):
        for project in dict.fromkeys((Project.around(root), Project.around(root, personal=True))):
            draft, resolver = Draft(Installation(project)), SourceResolver(project)
            for key in draft.installation.locked:
                if after := _after(change, draft.installation[key]):
                    _record_step(draft, resolver, draft.installation[key], after)
            steps += draft.change("").steps
    return replace(change, steps=steps)


def carried(draft: Draft, resolver: SourceResolver, skill: Installed, package: Package) -> Package | None:
    """`package` with the item's patch, renewed if the source has moved. None means that this is reported."""
    pin, patch = skill.locked, skill.patch
    if patch is None:
        if pin and pin.patch:
            draft.report.problems.append(missing_patch(skill))
            return None
        return package
    try:
        has_moved = pin is not None and pin.files != package.locked.files
        mine = _patched_before(resolver, skill, patch) if has_moved else None
        if not pin or not mine:
            return _with_patch(package, patch)
    except DoesNotApply as error:
        text = (
            f"{_shown(skill)} no longer applies to {origin(package.locked)} ({error}), so it stays as it is"
        )
        drop_it = skill.project.command("patch", skill.key, "--drop")
        fix = f"correct the patch or restore it from git, or give it up with `{drop_it}`"
        draft.problem(
            skill.key, text, fix if pin else "restore the lock from git, or correct or delete the patch"
        )
        return None
    content = merged(draft, skill, pin.files, lambda: resolver.base(skill.key, pin), mine, package.content)
    if content is None:
        return None
    if (renewed := leading_to(content, package)).patch is None:
        draft.note(skill.key, "it no longer differs from its source, so its patch is gone")
    return renewed


def leading_to(content: Folder, package: Package) -> Package:
    """`package` with the patch that turns it into `content`, if it needs one."""
    return _with_patch(package, patches.between(package.content, content))


def base_of(resolver: SourceResolver, skill: Installed, old: Locked) -> Folder | None:
    """What the edits on the disk started from: the source with the patch, as far as that can still be had."""
    source = resolver.base(skill.key, old)
    return source and _with_old_patch(source, skill, old)


def _with_old_patch(source: Folder, skill: Installed, old: Locked) -> Folder:
    if not old.patch or skill.patch is None:
        return source
    try:
        patched = patches.applied(skill.patch, source)
    except DoesNotApply:  # a pull has replaced the patch
        return source
    wrong = prints.edits(old.intended, prints.fingerprints(patched))
    return Folder({**source.entries, **{n: leaf for n, leaf in patched.entries.items() if n not in wrong}})


def missing_patch(skill: Installed) -> Remark:
    again = skill.project.command("patch", skill.key)
    fix = f"restore it from git; `{again}` writes it anew, and with --drop gives it up"
    return Remark(skill.key, f"its patch {_shown(skill)} is missing", fix)


def _patched_before(resolver: SourceResolver, skill: Installed, patch: bytes) -> Folder | None:
    """The locked version with its patch. None if that is neither here nor in the source any more."""
    if skill.working and skill.is_patch_locked and skill.version == skill.locked and not skill.edits:
        return skill.working
    base = resolver.base(skill.key, _pin_of(skill))
    return base and patches.applied(patch, base)


def _with_patch(package: Package, patch: bytes | None) -> Package:
    pin, content = _patched(package.locked, package.content, patch)
    return package._replace(locked=pin, content=content, patch=patch)


def _patched(pin: Locked, source: Folder, patch: bytes | None) -> tuple[Locked, Folder]:
    if patch is None:
        return pin.unpatched, source
    content = patches.applied(patch, source)
    found = prints.fingerprints(content)
    touched = {name: found.get(name, DELETED) for name in prints.edits(pin.files, found)}
    return msgspec.structs.replace(pin, patch=prints.patch_digest(patch), patched=touched), content


def _record(draft: Draft, skill: Installed, source: Folder, before: Folder, wanted: Folder) -> Folder:
    """Returns what a clone gets from now on, where so far it got `before`."""
    pin, ignored = _pin_of(skill), draft.installation.ignored
    ignored.check_known()
    edits = prints.edits(prints.fingerprints(source), prints.fingerprints(wanted))
    if private := list(filter(ignored.extras(skill.folder), edits)):
        draft.note(skill.key, f"git ignores {joined(private, 3)}, so the patch leaves your edits there out")
    shared = {name: leaf for name, leaf in wanted.entries.items() if name not in private}
    shared |= {name: leaf for name, leaf in source.entries.items() if name in private}
    patch = patches.between(source, Folder(shared))
    if patch and ignored.covers(skill.patch_file) and not ignored.covers(skill.project.lock_file):
        raise Refusal(
            f"Git ignores {_shown(skill)}, so a clone would lack it. "
            "Add the line `!skillyard.patches/**` to .gitignore, and run this again."
        )
    new, after = _patched(pin, source, patch)
    if new != pin or not skill.is_patch_locked:
        draft.locked[skill.key] = draft.last_installed[skill.key] = new
        draft.write_patch(skill, patch)
        detail = f"{joined(list(new.patched), 3)}, in {_shown(skill)}"
        draft.tell(
            skill.key, Action.PATCH, detail if patch else "dropped, since nothing differs from the source"
        )
        carry_acceptances(draft, skill.key, before, after)
    return after


def _record_step(draft: Draft, resolver: SourceResolver, skill: Installed, after: Folder) -> None:
    """Adds the way from the files on the disk to `after` to the patch."""
    pin, before = _pin_of(skill), skill.working
    if not before or skill.version != pin or not skill.is_patch_locked:
        return
    source = resolver.exact(skill.key, pin) if skill.edits or pin.patch else before
    intended = source if skill.patch is None else patches.applied(skill.patch, source)
    result = merge(prints.fingerprints(before), lambda: before, intended, after)
    if not result.conflicts:
        _record(draft, skill, source, intended, result.folder({}))


def _after(change: Change, skill: Installed) -> Folder | None:
    """The skill once `change` is made. None if that leaves it alone."""
    folder = Path(skill.installation.realpath(skill.folder))
    steps = [step for step in change.steps if folder in step.path.parents and step.before != step.after]
    if not steps or not skill.working:
        return None
    entries = {**skill.working.entries, **{s.path.relative_to(folder).as_posix(): s.after for s in steps}}
    return Folder({name: leaf for name, leaf in entries.items() if isinstance(leaf, File | Link)})


def _pin_of(skill: Installed) -> Locked:
    if not skill.locked:
        raise UnusableInput(f"{skill.key} is not in the lock, so your edits to it need no patch.")
    return skill.locked


def _shown(skill: Installed) -> str:
    return short_path(skill.patch_file)

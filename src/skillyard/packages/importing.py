"""`import`: taking over the skills that are here already."""

import msgspec

from skillyard.changes.content import Folder
from skillyard.errors import SkillyardError, UnusableInput
from skillyard.packages import fingerprints as prints
from skillyard.packages import npm_lock
from skillyard.packages.draft import Draft
from skillyard.packages.gathering import gather
from skillyard.packages.installing import install
from skillyard.packages.linking import link
from skillyard.packages.report import Action, Remark
from skillyard.packages.supply import Package, Supply, origin
from skillyard.project import keys
from skillyard.project.config import Wanted
from skillyard.project.lock import Locked


def import_all(draft: Draft, supply: Supply) -> None:
    entries = npm_lock.read(draft.inventory.site)
    gathered = gather(draft)
    unsettled = {problem.key for problem in draft.report.problems}
    for name, entry in sorted(entries.items()):
        key = "-".join(name.lower().split())  # the folder that `skills` gives it
        if key in draft.locked or key in unsettled:
            continue
        try:
            _take_over(draft, supply, key, name, entry, gathered.get(key))
        except SkillyardError as error:
            draft.report.problems.append(Remark(name, str(error)))


def _take_over(
    draft: Draft, supply: Supply, key: str, name: str, entry: npm_lock.Entry, gathered: Folder | None
) -> None:
    if not keys.is_name(key):
        raise UnusableInput("this is not the name of a skill's folder")
    offer = supply.offer(entry.parsed(draft.inventory.site.root))
    wanted = Wanted(str(offer.source))
    offered = offer.skill_at(entry.folder) if entry.folder is not None else None
    offered = offered or next((skill for skill in offer.skills if skill.name == name), None)
    if offered is None:
        raise UnusableInput(f"{offer.source} no longer has it")
    package = supply.package(key, wanted, offer, offered)
    skill = draft.inventory[key]
    if not (working := gathered or skill.working):
        install(draft, supply, key, package)
        return
    content = npm_lock.completed(working, package.content)
    locked = package.locked
    if not prints.same_skill(content, package.content):
        locked, content = _differing(draft, key, entry, package, working)
    draft.wanted[key] = wanted
    draft.locked[key] = draft.receipts[key] = locked
    draft.tell(key, Action.ADOPT, origin(locked))
    planned = draft.steps.get(skill.folder)
    draft.write_skill(skill.folder, skill.found, content, planned.modes if planned else None)
    link(draft, skill, content)


def _differing(
    draft: Draft, key: str, entry: npm_lock.Entry, package: Package, working: Folder
) -> tuple[Locked, Folder]:
    """The recorded hash tells which side has moved: the source, the installed skill, or both."""
    site = draft.inventory.site
    content = npm_lock.completed(working, package.content)
    if entry.computed_hash in (npm_lock.computed_hash(working), npm_lock.computed_hash(content)):
        files = {
            name: mark for name, mark in prints.fingerprints(working).items() if mark.startswith("sha256:")
        }
        fix = f"run `{site.command('update', key)}`; until then, only git can restore it"
        draft.report.notes.append(Remark(key, "its source has moved on", fix))
        return msgspec.structs.replace(package.locked, revision=None, files=files), working
    text = "it has your edits, which updates will keep"
    if entry.computed_hash != npm_lock.computed_hash(package.content):
        text = "it differs from its source, and every difference now counts as your edit"
    draft.report.notes.append(Remark(key, text, f"see them with `{site.command('diff', key)}`"))
    return package.locked, content

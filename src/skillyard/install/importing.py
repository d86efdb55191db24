"""`import`: taking over the skills that are here already."""

import msgspec

from skillyard.changes.content import Folder, leaves
from skillyard.errors import SkillyardError, UnusableInput
from skillyard.install import npm_lock
from skillyard.install.gathering import gather
from skillyard.install.installing import install
from skillyard.install.resolver import Package, SourceResolver, origin
from skillyard.inventory import fingerprints as prints
from skillyard.inventory import keys
from skillyard.inventory.config import Wanted
from skillyard.inventory.lock import Locked
from skillyard.planning.draft import Draft
from skillyard.planning.linking import link
from skillyard.planning.report import Action


def import_all(draft: Draft, resolver: SourceResolver) -> None:
    entries = npm_lock.read(draft.installation.project)
    gathered = gather(draft)
    unsettled = {problem.key for problem in draft.report.problems}
    for name, entry in sorted(entries.items()):
        key = "-".join(name.lower().split())  # the folder that `skills` gives it
        if key in draft.locked or key in unsettled:
            continue
        try:
            _take_over(draft, resolver, key, name, entry, gathered.get(key))
        except SkillyardError as error:
            draft.problem(name, str(error))


def _take_over(
    draft: Draft,
    resolver: SourceResolver,
    key: str,
    name: str,
    entry: npm_lock.Entry,
    gathered: Folder | None,
) -> None:
    if not keys.is_name(key):
        raise UnusableInput("this is not the name of a skill's folder")
    offer = resolver.offer(entry.parsed(draft.installation.project.root))
    wanted = Wanted(str(offer.source))
    offered = offer.skill_at(entry.folder) if entry.folder is not None else None
    offered = offered or next((skill for skill in offer.skills if skill.name == name), None)
    if offered is None:
        raise UnusableInput(f"{offer.source} no longer has it")
    package = resolver.package(key, wanted, offer, offered)
    skill = draft.installation[key]
    if not (working := gathered or skill.working):
        install(draft, resolver, key, package)
        return
    content = npm_lock.completed(working, package.content)
    locked = package.locked
    if not prints.same_skill(content, package.content):
        locked, content = _differing(draft, key, entry, package, working)
    draft.wanted[key] = wanted
    draft.locked[key] = draft.last_installed[key] = locked
    draft.tell(key, Action.ADOPT, origin(locked))
    planned = draft.steps.get(skill.folder)
    carried = leaves(planned.after) if planned else {}
    whole = Folder({**carried, **content.entries}, content.empty_folders)
    draft.write_skill(skill.folder, skill.found, whole, planned.modes if planned else None)
    link(draft, skill, content)


def _differing(
    draft: Draft, key: str, entry: npm_lock.Entry, package: Package, working: Folder
) -> tuple[Locked, Folder]:
    """The recorded hash tells which side has moved: the source, the installed skill, or both."""
    project = draft.installation.project
    content = npm_lock.completed(working, package.content)
    if entry.computed_hash in (npm_lock.computed_hash(working), npm_lock.computed_hash(content)):
        files = {
            name: mark for name, mark in prints.fingerprints(working).items() if mark.startswith("sha256:")
        }
        fix = f"run `{project.command('update', key)}`; until then, only git can restore it"
        draft.note(key, "its source has moved on", fix)
        return msgspec.structs.replace(package.locked, revision=None, files=files), working
    text = "it has your edits, which updates will keep"
    if entry.computed_hash != npm_lock.computed_hash(package.content):
        text = "it differs from its source, and every difference now counts as your edit"
    draft.note(key, text, f"see them with `{project.command('diff', key)}`")
    return package.locked, content

"""`import`: taking over the skills that are here already."""

import os
from collections import defaultdict
from pathlib import Path

import msgspec
from msgspec.structs import replace

from skillyard.changes.content import File, Folder, leaves
from skillyard.changes.places import real
from skillyard.changes.trees import modes_at
from skillyard.errors import SkillyardError, UnusableInput
from skillyard.install import npm_lock
from skillyard.install.installing import install
from skillyard.install.resolver import Package, SourceResolver, origin
from skillyard.inventory import fingerprints as prints
from skillyard.inventory import keys
from skillyard.inventory.config import Wanted
from skillyard.inventory.ignored import is_small
from skillyard.inventory.installation import Installation, Installed
from skillyard.inventory.items import Kind
from skillyard.inventory.links import Occupant
from skillyard.inventory.lock import Locked
from skillyard.inventory.project import listing
from skillyard.planning.draft import Draft
from skillyard.planning.linking import link, serve
from skillyard.planning.privacy import carry
from skillyard.planning.report import Action
from skillyard.skill.source import SKILL_FILE
from skillyard.util.wording import joined, short_path


def import_all(draft: Draft, resolver: SourceResolver) -> None:
    entries = npm_lock.read(draft.installation.project)
    gathered = _gather(draft)
    unsettled = {problem.key for problem in draft.report.problems}
    for name, entry in sorted(entries.items()):
        key = npm_lock.folder_for(name)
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
        marks = prints.fingerprints(working)
        files = {name: mark for name, mark in marks.items() if mark.startswith("sha256:")}
        fix = f"run `{project.command('update', key)}`; until then, only git can restore it"
        draft.note(key, "its source has moved on", fix)
        return msgspec.structs.replace(package.locked, revision=None, files=files), working
    text = "it has your edits, which updates will keep"
    if entry.computed_hash != npm_lock.computed_hash(package.content):
        text = "it differs from its source, and every difference now counts as your edit"
    draft.note(key, text, f"see them with `{project.command('diff', key)}`")
    return package.locked, content


def _gather(draft: Draft) -> dict[str, Folder]:
    """Brings the skills in agents' own folders into `.agents/skills`. Returns what each will hold."""
    gathered = {}
    for key, places in sorted(_scattered(draft.installation).items()):
        skill = draft.installation[key]
        # A skill that is shared in one of its places stays so.
        places.sort(key=lambda place: draft.installation.ignored.covers(place / SKILL_FILE))
        if skill.is_skill:
            places.insert(0, skill.folder)
        if content := _agreed(draft, skill, places):
            _collapse(draft, skill, places, content)
            gathered[key] = content
    return gathered


def _scattered(installation: Installation) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path, folder in _agent_folders(installation):
        for entry in listing(folder):
            key, place = keys.key_of(path, entry.name), Path(entry.path)
            if keys.is_name(entry.name) and os.path.isfile(place / SKILL_FILE):
                slots = installation[key].slots.values()
                if not any(s.path == place and s.is_managed for s in slots):
                    found[key].append(place)
    return {key: places for key, places in found.items() if not all(map(Path.is_symlink, places))}


def _agent_folders(installation: Installation) -> list[tuple[str, Path]]:
    project = installation.project
    seen = {os.path.realpath(project.skills_folder(path)) for path in installation.paths}
    found = []
    for path in installation.paths:
        for folder in installation.scan.folders(Kind.SKILL, path):
            if os.path.realpath(folder) not in seen and project.is_own(folder):
                seen.add(os.path.realpath(folder))
                found.append((path, folder))
    return found


def _agreed(draft: Draft, skill: Installed, places: list[Path]) -> Folder | None:
    """The content that all these places share. Otherwise the report says why there is none."""
    versions = {place: content for place in places if isinstance(content := skill.read(place), Folder)}
    (first, content), *others = versions.items()
    folders = {str(real(place)) for place in versions}
    obstacle = next((place for place in places if os.path.realpath(place) not in folders), None)
    if not skill.is_skill and not skill.is_missing:
        obstacle = skill.folder
    if obstacle:
        draft.problem(skill.key, f"{short_path(obstacle)} is something else", "move it away")
    elif tied := next((p for p, c in versions.items() if isinstance(c.entries.get(".git"), File)), None):
        draft.problem(skill.key, f"{short_path(tied)} is a git submodule", "move it with `git mv`")
    elif stuck := _immovable(skill, versions):
        draft.problem(skill.key, f"left as it is, since git ignores {short_path(stuck)}", "move that away")
    elif differences := [
        f"{short_path(place)} differs from {short_path(first)} in {joined(list(edits), 3)}"
        for place, other in others
        if (edits := prints.edits(prints.fingerprints(content), prints.fingerprints(other)))
    ]:
        draft.problem(skill.key, "; ".join(differences), "keep the one you want, and import again")
    else:
        return content
    return None


def _immovable(skill: Installed, versions: dict[Path, Folder]) -> Path | None:
    """Of what git ignores, only the small files of the first place can go along."""
    for number, (place, content) in enumerate(versions.items()):
        for name in sorted(content.unread) if place != skill.folder else ():
            if number or not is_small(place / name):
                return place / name
    return None


def _collapse(draft: Draft, skill: Installed, places: list[Path], content: Folder) -> None:
    scattered = [place for place in places if place != skill.folder]
    draft.tell(skill.key, Action.ADOPT, joined([short_path(place) for place in scattered]))
    draft.write_skill(skill.folder, skill.found, content, modes_at(Path(os.path.realpath(places[0]))))
    first = next(place for place in places if not place.is_symlink())
    private = draft.installation.ignored.covers(first / SKILL_FILE)
    slots = {slot.path: slot for slot in skill.slots.values()}
    for place in scattered:
        draft.write_skill(place, skill.read(place), None)
        if slot := slots.get(place):
            taken_over = replace(slot, occupant=Occupant.FOREIGN, content=skill.read(place))
            serve(draft, skill, taken_over, content, private=private)
    link(draft, skill, content, private=private)
    if first != skill.folder:
        carry(draft, first, skill.folder)

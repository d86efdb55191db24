"""Brings a view's index up to date, from the changed files alone where that is enough."""

import gc
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from skillyard.agents.listing import Scope
from skillyard.inventory.items import Item, Kind
from skillyard.search import builder
from skillyard.search.freshness import Watch
from skillyard.search.index import Index, Unusable
from skillyard.search.ranking import Document
from skillyard.workspace.briefing import reading
from skillyard.workspace.briefing.catalog import facts_of, skill_of
from skillyard.workspace.briefing.ledger import KEPT_SECONDS
from skillyard.workspace.briefing.records import Skill
from skillyard.workspace.briefing.view import BRIEFING, EVERY_SKILL, ITEMS, View
from skillyard.workspace.briefing.watching import Sources, is_notes_folder, skipped_below

_ATTEMPTS = 2
_RANKS_NOTES = ITEMS, EVERY_SKILL
_NOT_IN_PAYLOAD = "file", "name", "description", "prompts"


def updated(view: View) -> Index:
    if index := Index.open_as_it_is(view.file):
        with suppress(Unusable, sqlite3.Error, ValueError, TypeError):
            if _revise(view, index):
                return index
        index.close()
    return _build(view)


def _revise(view: View, index: Index) -> bool:
    """False if a change may concern more than the changed files, as a new name or setting does."""
    before, about = index.watched(), json.loads(index.notes())
    if not view.fits(about["view"], about["variables"]):
        return False
    sources = Sources(Watch(*before))
    changed = set(map(Path, sources.watch.renew(skipped_below(Path(view.root)))))
    notes = {path for path in changed if is_notes_folder(path) or is_notes_folder(path.parent)}
    skills = _edited(view, index, changed - notes)
    if skills is None or (notes and view.holds in _RANKS_NOTES):
        return False
    if notes:
        about["notes"] = [vars(note) for note in _read(view, sources, notes_only=True).notes]
    builder.revise(view.file, before, list(map(_document, skills)), sources.watch, json.dumps(about), _body)
    return True


def _edited(view: View, index: Index, files: set[Path]) -> list[Skill] | None:
    """None unless each file is, or is a link to, a skill that has changed only in description and body."""
    matches = filter(None, (index.get(str(file)) for file in files))
    known = [skill_of(match) for match in matches if facts_of(match)["kind"] == Kind.SKILL]
    if set(map(os.path.realpath, files)) != {os.path.realpath(skill.file) for skill in known}:
        return None
    skills = [edited for skill in known if (edited := reading.edited(view, skill))]
    return skills if len(skills) == len(known) else None


def _read(view: View, sources: Sources, *, notes_only: bool = False) -> reading.Reading:
    for _ in range(_ATTEMPTS):
        sources.begin()
        found = reading.Reading(view, sources, notes_only=notes_only)
        if sources.is_settled:
            break
    return found


def _build(view: View) -> Index:
    sources = Sources()
    documents, about, bodies = _contents(view, _read(view, sources))
    gc.collect()  # the agents' views of the disk hold cycles, and weighing needs the room
    _prune(Path(view.file))
    _seed(view)
    return builder.update(
        view.file,
        documents,
        sources.watch,
        about,
        lambda one: bodies[one.key] if one.key in bodies else _body(one),
    )


def _contents(view: View, found: reading.Reading) -> tuple[list[Document], str, dict[str, str]]:
    """The documents, what is stored about them all, and the bodies of the rules and memories among them."""
    documents = list(map(_document, found.skills))
    bodies = {}
    if view.holds in _RANKS_NOTES:
        notes = list(_note_documents(found))
        documents += notes
        bodies = {note.key: note.body for note in notes}
    about = {
        "view": vars(view),
        "variables": {name: os.environ.get(name) for name in found.variables},
        "notes": [vars(note) for note in found.notes if view.holds != EVERY_SKILL],
        "aliases": [
            (skill.file, alias)
            for skill in found.skills
            if view.holds == BRIEFING
            for alias in _aliases(skill)
        ],
        "unsearched": found.unsearched,
    }
    return documents, json.dumps(about), bodies


def _note_documents(found: reading.Reading) -> Iterator[Document]:
    for item in found.inventory.records:
        if item.kind is not Kind.SKILL and not item.unusable:
            facts = {"kind": item.kind, "scope": Scope.PERSONAL if item.personal else Scope.PROJECT}
            yield Document(str(item.file), item.name, item.description, item.body, json.dumps(facts))
    for rule, agents in found.existing:
        payload = json.dumps({"kind": Kind.RULE, "scope": Scope.PROJECT, "agents": agents})
        yield Document(str(rule.file), rule.name, rule.about.description, rule.body, payload)


def _document(skill: Skill) -> Document:
    """The digest stands in for the body, since a large library's bodies would fill the memory."""
    rest = {key: value for key, value in vars(skill).items() if key not in _NOT_IN_PAYLOAD}
    return Document(skill.file, skill.name, skill.description, skill.digest, json.dumps(rest), skill.prompts)


def _body(document: Document) -> str:
    item = Item(kind=Kind.SKILL, path="", personal=False, file=Path(document.key))
    return item.text[item.about.body_start :] if document.body and item.about.name is not None else ""


def _aliases(skill: Skill) -> set[str]:
    """Some agents know a skill by its folder. A plugin's skill keeps its prefix."""
    folder = skill.name if ":" in skill.name else os.path.basename(os.path.dirname(skill.file))
    return {skill.listed_as or skill.name, folder} - {skill.name}


def _prune(own: Path) -> None:
    """Drops the indexes that have not changed for long. One that is still in use is simply built again."""
    for file in own.parent.glob("*.sqlite"):
        with suppress(OSError):
            if file != own and file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()


def _seed(view: View) -> None:
    """Starts a new index as a copy of another view's, since weighing the texts takes longest."""
    own = Path(view.file)
    if not os.path.exists(own) and (sibling := next(own.parent.glob(f"{view.family}-*.sqlite"), None)):
        with suppress(sqlite3.Error), closing(sqlite3.connect(sibling)) as source:
            source.execute("VACUUM INTO ?", [view.file])

"""Brings a view's index up to date, and reads again only the skills that a change can concern."""

import gc
import json
import os
import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from skillyard.agents.listing import Scope
from skillyard.inventory.config import CONFIG_FILE
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.searching import is_among_skills
from skillyard.search import builder
from skillyard.search.freshness import Watch
from skillyard.search.index import Index, Unusable
from skillyard.search.ranking import Document, Match
from skillyard.workspace.briefing import reading
from skillyard.workspace.briefing.keeping import Kept, is_in_place
from skillyard.workspace.briefing.ledger import KEPT_SECONDS
from skillyard.workspace.briefing.records import Skill
from skillyard.workspace.briefing.view import BRIEFING, EVERY_SKILL, ITEMS, NOTES, View
from skillyard.workspace.briefing.watching import Sources, skipped_below

_ATTEMPTS = 2
_NOTE_KINDS = Kind.RULE, Kind.MEMORY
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
    """False if a change may concern every skill, as one to a setting does."""
    before, about = index.watched(), json.loads(index.notes())
    if not view.fits(about["view"], about["variables"]):
        return False
    sources = Sources(Watch(*before))
    files, folders = sources.watch.renew(skipped_below(Path(view.root)))
    stored = {match.key: _stored_skill(match) for match in index.matches()}
    if not files and not folders:
        return builder.revise(view.file, before, stored, [], sources.watch, json.dumps(about), _body)

    kept = Kept(skill for skill in stored.values() if skill and (not folders or is_in_place(skill)))
    outside = {path for path in (*files, *folders) if not kept.give_up_around(path)}
    if any(_concerns_all(view, Path(file)) for file in files if file in outside):
        return False
    is_about_skills = all(is_among_skills(path.removeprefix(view.root)) for path in (*outside, *folders))
    kinds = [Kind.SKILL] if is_about_skills and view.holds != NOTES else _kinds(view)
    # In a large project, searching its folders and asking git would take longest.
    needs_no_search = is_about_skills and view.personal and view.holds in (BRIEFING, ITEMS)
    holders = about["holders"] if needs_no_search else None
    found = _read(view, sources, kinds, kept, holders)
    while kept.give_up_after(found.sightings):
        found = _read(view, sources, kinds, kept, holders)
    if found.basis != about["basis"]:
        return False

    documents, body_of = _documents(view, found)
    unchanged, news = set(kept.skills), _about(view, found, kept)
    if Kind.RULE not in kinds:
        unchanged.update(key for key, skill in stored.items() if not skill)
        news["notes"] = about["notes"]
    return builder.revise(view.file, before, unchanged, documents, sources.watch, json.dumps(news), body_of)


def _concerns_all(view: View, file: Path) -> bool:
    """Any file but Markdown may hold settings."""
    if file.name == CONFIG_FILE:  # `add` writes there, and `basis` has what matters of it to the owner
        return not view.personal
    return file.suffix not in (".md", ".mdc")


def _kinds(view: View) -> Collection[Kind]:
    return _NOTE_KINDS if view.holds == NOTES else list(Kind)


def _read(
    view: View, sources: Sources, kinds: Collection[Kind], kept: Kept, holders: list[str] | None = None
) -> reading.Reading:
    for _ in range(_ATTEMPTS):
        sources.begin()
        found = reading.Reading(view, sources, kinds, kept, holders)
        if sources.is_settled:
            break
    return found


def _build(view: View) -> Index:
    sources = Sources()
    found = _read(view, sources, _kinds(view), Kept())
    (documents, body_of), about = _documents(view, found), _about(view, found, Kept())
    del found
    gc.collect()  # the agents' views of the disk hold cycles, and weighing needs the room
    _prune(Path(view.file))
    _seed(view)
    return builder.update(view.file, documents, sources.watch, json.dumps(about), body_of)


def _documents(view: View, found: reading.Reading) -> tuple[list[Document], builder.BodyOf]:
    notes = {note.key: note for note in _note_documents(found)} if view.holds in _RANKS_NOTES else {}
    documents = [*map(_document, found.skills), *notes.values()]
    return documents, lambda one: one.body if one.key in notes else _body(one)


def _about(view: View, found: reading.Reading, kept: Kept) -> dict[str, Any]:
    """What is stored about all the documents together."""
    skills = [*kept.skills.values(), *found.skills] if view.holds == BRIEFING else []
    return {
        "view": vars(view),
        "variables": {name: os.environ.get(name) for name in found.variables},
        "basis": found.basis,
        "holders": found.inventory.scans[0].holders,
        "notes": [vars(note) for note in found.notes if view.holds != EVERY_SKILL],
        "aliases": sorted((skill.file, alias) for skill in skills for alias in _aliases(skill)),
        "unsearched": found.unsearched,
    }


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


def _stored_skill(match: Match) -> Skill | None:
    """None for a rule or memory."""
    fields = json.loads(match.payload)
    return None if "kind" in fields else Skill(match.key, match.name, match.description, **fields)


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

"""A project's items as one agent may use them, from an index that is updated when it is stale."""

import json
import os
from collections.abc import Callable, Collection

from skillyard.search.index import Index, Unusable, discard
from skillyard.search.ranking import Filter, Match
from skillyard.workspace.briefing.records import AUTOMATIC, LONGEST_BODY, Note, Skill
from skillyard.workspace.briefing.view import View

TYPE_CHECKING = False  # the hook cannot afford `typing`
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")


class Catalog:
    """Its methods raise `Unusable` if the index proves damaged or stale. `consult` then asks again."""

    def __init__(self, index: Index, file: str):
        self._index = index
        self._file = file
        self._about = json.loads(index.notes())

    @classmethod
    def of(cls, view: View) -> "Catalog":
        if index := Index.open(view.file):
            catalog = cls(index, view.file)
            if view.fits(catalog._about["view"], catalog._about["variables"]):
                return catalog
            index.close()

        from skillyard.workspace.briefing import indexing

        return cls(indexing.updated(view), view.file)

    def __enter__(self) -> "Catalog":
        return self

    def __exit__(self, *_: object) -> None:
        self._index.close()

    def notes(self) -> list[Note]:
        return [Note(**fields) for fields in self._about["notes"]]

    def loaded_at_start(self) -> dict[str, str]:
        """The rules that the agent loads by itself if it starts now, in the form of `Briefing.delivered`."""
        return {note.file: note.digest for note in self.notes() if note.comes_at_start}

    def loaded_by_reading(self, paths: Collection[str]) -> dict[str, str]:
        """The rules that the agent loads by itself with these files, in the form of `Briefing.delivered`."""
        rules = (note for note in self.notes() if note.comes_with_read and any(map(note.applies_to, paths)))
        return {rule.file: rule.digest for rule in rules}

    def names(self) -> list[tuple[str, str]]:
        """Each skill's file, with each name that it goes by."""
        return self._index.names() + [(file, alias) for file, alias in self._about["aliases"]]

    def skill(self, file: str) -> Skill | None:
        if not (match := self._index.get(file)):
            return None
        skill, body = skill_of(match), self._index.body(file)
        skill.body = body.strip() if len(body) <= LONGEST_BODY else None
        return skill

    def offers(self, prompt: str) -> list[tuple[Skill, float]]:
        matches = self._index.offer(prompt, lambda match: skill_of(match).use == AUTOMATIC)
        offers = [(skill_of(match), match.score) for match in matches]
        if any(skill.unwatched and os.path.isfile(skill.unwatched) for skill, _ in offers):
            self._index.close()
            discard(self._file)
            raise Unusable("a skill has gained a file that may make it manual-only")
        return offers


def consult(view: View, ask: "Callable[[Catalog], T]") -> "T":
    try:
        with Catalog.of(view) as catalog:
            return ask(catalog)
    except Unusable:  # the faulty index is gone now
        with Catalog.of(view) as catalog:
            return ask(catalog)


def search(
    view: View, text: str, limit: int, accept: Filter | None = None
) -> tuple[list[Match], dict[str, str]]:
    """The best matches, whose keys are files, and the places that could not be searched, with the cause."""
    return consult(view, lambda found: (found._index.search(text, limit, accept), found._about["unsearched"]))


def facts_of(match: Match) -> dict[str, object]:
    """For a match of any kind: its `kind` and `scope`, and for an agent's own rule file the `agents`."""
    stored = {"kind": "skill", **json.loads(match.payload)}
    return {key: stored[key] for key in ("kind", "scope", "agents") if key in stored}


def skill_of(match: Match) -> Skill:
    return Skill(match.key, match.name, match.description, **json.loads(match.payload))

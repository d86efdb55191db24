"""A project's items as one agent may use them, from an index that is built again when it is stale."""

import json
import os
import zlib

from skillyard import folders
from skillyard.briefing.records import AUTOMATIC, Note, Skill
from skillyard.routing.index import Index
from skillyard.routing.ranking import Match

LAYOUT = 1
"""Raise it when the records or the notes change."""


class Catalog:
    """Its methods raise `routing.index.Unusable` if the index proves damaged. Open it again then."""

    def __init__(self, index: Index):
        self._index = index
        self._about = json.loads(index.notes())

    @classmethod
    def open(cls, root: str, folder: str, agent_id: str | None = None, *, personal: bool = True) -> "Catalog":
        """For an agent that starts in `folder`, in the project at `root`.

        With no agent, no agent's settings or plugins count. `personal=False` needs no agent to be
        given, and leaves out the user's own items.
        """
        root, folder = os.path.realpath(root), os.path.realpath(folder)
        name = f"{agent_id or ('any' if personal else 'shared')}-{zlib.crc32(os.fsencode(folder)):08x}.sqlite"
        file = os.path.join(folders.cache("briefings"), name)
        if index := Index.open(file):
            catalog = cls(index)
            if catalog._is_for(root, folder):
                return catalog
            index.close()

        from skillyard.briefing import indexing

        return cls(indexing.build(file, root, folder, agent_id, LAYOUT, personal))

    def __enter__(self) -> "Catalog":
        return self

    def __exit__(self, *_: object) -> None:
        self._index.close()

    def notes(self) -> list[Note]:
        return [Note(**fields) for fields in self._about["notes"]]

    def names(self) -> list[tuple[str, str]]:
        """Each skill's file, with each name that it goes by."""
        return self._index.names() + [(file, alias) for file, alias in self._about["aliases"]]

    def skill(self, file: str) -> Skill | None:
        match = self._index.get(file)
        return _skill(match) if match else None

    def offers(self, prompt: str) -> list[tuple[Skill, float]]:
        matches = self._index.offer(prompt, lambda match: _skill(match).use == AUTOMATIC)
        return [(_skill(match), match.score) for match in matches]

    def _is_for(self, root: str, folder: str) -> bool:
        about = self._about
        return (about["layout"], about["root"], about["folder"]) == (LAYOUT, root, folder) and all(
            os.environ.get(name) == value for name, value in about["variables"].items()
        )


def _skill(match: Match) -> Skill:
    return Skill(match.key, match.name, match.description, **json.loads(match.payload))

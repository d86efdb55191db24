"""Ranks the skills of a survey for a text."""

import hashlib
import os

from skillyard.agents.listing import Scope
from skillyard.doctor.survey import Survey
from skillyard.inventory.library import searchable
from skillyard.search import builder
from skillyard.search.freshness import Watch
from skillyard.search.index import Unusable
from skillyard.search.ranking import InMemoryIndex, Match
from skillyard.util import folders


def search(survey: Survey, text: str, limit: int) -> list[Match]:
    """A match's key is the skill's file, and its payload the scope."""
    documents = [
        searchable(str(skill.file.path), skill.document, name=skill.name, payload=skill.scope)
        for skill in survey.skills
        if skill.document and skill.scope is not Scope.BUILTIN
    ]
    name = hashlib.sha256(os.fsencode(survey.project.root)).hexdigest()[:16]
    path = os.path.join(folders.cache("search"), f"{name}.sqlite")
    try:
        # The survey has just read every file, so there is nothing to watch.
        with builder.update(path, documents, Watch()) as index:
            return index.search(text, limit)
    except Unusable:
        return InMemoryIndex(documents).search(text, limit)

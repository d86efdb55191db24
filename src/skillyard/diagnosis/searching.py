"""Ranks the skills of a survey for a text."""

import hashlib
import os

from skillyard import folders
from skillyard.agents.listing import Scope
from skillyard.diagnosis.survey import Survey
from skillyard.library import searchable
from skillyard.routing import builder
from skillyard.routing.freshness import Watch
from skillyard.routing.index import Unusable
from skillyard.routing.ranking import Match, Shelf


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
        return Shelf(documents).search(text, limit)

"""A new skill, rule or memory."""

from starlette.responses import Response

from skillyard.authoring.creating import TEMPLATES, Answers, files_for
from skillyard.inventory.items import PERSONAL, Kind
from skillyard.inventory.naming import MissingFolder, check_name
from skillyard.inventory.parsing import Priority
from skillyard.planning import texts
from skillyard.planning.texts import MAIN, Texts
from skillyard.util import globs
from skillyard.web.console import check_may_write
from skillyard.web.pages.item import carried_out
from skillyard.web.visit import Visit, route
from skillyard.workspace.requests import Create

_MOST_SUGGESTED_PATHS = 500


def _form(visit: Visit) -> Response:
    check_may_write(visit.identity)
    paths = list(visit.console.inventory.current().scans[0].paths)[1:_MOST_SUGGESTED_PATHS]
    return visit.show("new.html", kind=visit.choice("kind", Kind), templates=TEMPLATES.values(), paths=paths)


def _create(visit: Visit) -> Response:
    kind, name, path = visit.choice("kind", Kind), visit["name"].strip(), visit["path"].strip()
    is_personal = path == PERSONAL
    at = "" if is_personal else visit.console.inventory.current().path_of(path)
    files, makes_folder = _files(visit, kind, name), visit["make"] == at
    try:
        request = Create(kind, name, files, at, is_personal, makes_folder=makes_folder)
        return carried_out(visit, request, "Created")
    except MissingFolder:
        return visit.show("missing_folder.html", 409, kind=kind, path=at)


def _files(visit: Visit, kind: Kind, name: str) -> Texts:
    description, body = visit["description"].strip(), visit["text"]
    if kind is Kind.SKILL and visit["template"]:
        return files_for(Answers(name, description, template=visit["template"], body=body))
    if kind is Kind.SKILL:
        check_name(name, kind)
    priority = visit.choice("priority", Priority) if visit["priority"] else None
    return {MAIN: texts.composed(kind, name, body, description, priority, globs.split(visit["globs"]))}


ROUTES = [route("GET", "/new", _form), route("POST", "/new", _create)]

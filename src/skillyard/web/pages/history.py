"""The changes that Skillyard has made, and taking one back."""

import re
from functools import partial
from pathlib import Path

from starlette.responses import Response

from skillyard.inventory.items import is_dotfile
from skillyard.inventory.project import Project
from skillyard.web import past
from skillyard.web.visit import Visit, route
from skillyard.workspace.editing import is_record

_IN_A_SKILL = re.compile(r"/\.[^/]+/skills/(.*)", re.DOTALL)


def _page(visit: Visit) -> Response:
    root = _root(visit)
    changes = visit.console.history(root)
    opened = next((one for one in changes if one.id == visit.number("diff") and not one.problem), None)
    diffs = list(past.diffs(root, changes, opened, partial(_fit_to_show, visit, root))) if opened else []
    return visit.show("history.html", changes=changes, root=root, past=past, opened=opened, diffs=diffs)


def _fit_to_show(visit: Visit, root: Path, files: list[Path]) -> list[Path]:
    """As in the editor: no file whose name starts with a dot, and for a team nothing that git ignores."""
    project = Project(root)
    files = [file for file in files if not _is_hidden(file) and not is_record(project, file)]
    if visit.console.personal:
        return files
    names = {file.relative_to(root).as_posix() for file in files if file.is_relative_to(root)}
    ignored = visit.console.inventory.current().scans[0].ignored.foreseen(root, names)
    return [root / name for name in names - ignored]


def _is_hidden(file: Path) -> bool:
    in_skill = _IN_A_SKILL.search(file.as_posix())
    return is_dotfile(in_skill[1] if in_skill else file.name)


def _undo(visit: Visit) -> Response:
    undone, notices = visit.console.undo(visit.identity, _root(visit), visit.number("id"))
    return visit.done(
        visit.url("/history", of=visit["of"]), past.sentence_for_undoing(undone.summary), *notices
    )


def _root(visit: Visit) -> Path:
    return visit.console.inventory.current().scan_for(personal=visit["of"] == "personal").project.root


ROUTES = [route("GET", "/history", _page), route("POST", "/history/undo", _undo)]

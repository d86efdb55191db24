"""The changes that Skillyard has made, and taking one back."""

from pathlib import Path

from starlette.responses import Response

from skillyard.web.visit import Visit, route


def _page(visit: Visit) -> Response:
    root = _root(visit)
    return visit.show("history.html", changes=visit.console.history(root), root=root)


def _undo(visit: Visit) -> Response:
    change_id = visit.number("id")
    notices = visit.console.undo(visit.identity, _root(visit), change_id)
    return visit.done(visit.url("/history", of=visit["of"]), f"Change {change_id} is undone.", *notices)


def _root(visit: Visit) -> Path:
    return visit.console.inventory.current().scan_for(personal=visit["of"] == "personal").project.root


ROUTES = [route("GET", "/history", _page), route("POST", "/history/undo", _undo)]

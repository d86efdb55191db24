"""The results of `skillyard eval`."""

from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from starlette.responses import HTMLResponse, Response

from skillyard.errors import UnusableInput
from skillyard.evals import formats, store
from skillyard.inventory.inventory import NotFound
from skillyard.web.visit import ROWS_ON_A_PAGE, Visit, route

# A report quotes models and skills. `sandbox` gives it an origin of its own, also outside its frame.
_REPORT_HEADERS = {
    "content-security-policy": (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
    ),
    "cross-origin-opener-policy": "unsafe-none",  # a browser opens no sandboxed page under any other
}


class _Row(NamedTuple):
    id: str
    started: str = ""
    skills: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    statuses: tuple[tuple[str, int], ...] = ()
    problem: str | None = None


def _page(visit: Visit) -> Response:
    page = visit.page_of(store.kept_for(visit.console.root))
    rows = [_row(folder, (folder / store.RESULT_FILE).stat().st_mtime_ns) for folder in page.rows]
    return visit.show("evals.html", page=page, rows=rows)


@lru_cache(ROWS_ON_A_PAGE)
def _row(folder: Path, saved_at: int) -> _Row:
    try:
        result = store.read(folder)
    except UnusableInput as error:
        return _Row(folder.name, problem=str(error))
    return _Row(
        folder.name,
        result.started_at,
        tuple(dict.fromkeys(case.skill for case in result.cases)),
        tuple(dict.fromkeys(case.agent for case in result.cases)),
        tuple(sorted(Counter(case.status for case in result.cases).items(), reverse=True)),
    )


def _framed(visit: Visit) -> Response:
    return visit.show("eval.html", id=_folder(visit).name)


def _report(visit: Visit) -> Response:
    return HTMLResponse(formats.as_html(store.read(_folder(visit))), headers=_REPORT_HEADERS)


def _folder(visit: Visit) -> Path:
    for folder in store.kept_for(visit.console.root):
        if folder.name == visit["id"]:
            return folder
    raise NotFound("There is no such eval result.")


ROUTES = [
    route("GET", "/evals", _page),
    route("GET", "/eval", _framed),
    route("GET", "/eval/report", _report),
]

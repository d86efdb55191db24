"""The overview, and the chain behind each of its cells."""

from pathlib import Path

from starlette.responses import Response

from skillyard.agents.registry import AGENTS
from skillyard.inventory.inventory import NotFound
from skillyard.web.overview import MEANINGS, Overview, Row
from skillyard.web.visit import Visit, route

_FIRST_PROBLEMS = 4
_MOST_PROBLEMS = 200


def _overview(visit: Visit) -> Response:
    overview, is_current = visit.console.overview.latest()
    rows = [row for row in overview.rows if _is_wanted(visit, overview, row)] if overview else []
    most = _MOST_PROBLEMS if visit["problems"] else _FIRST_PROBLEMS
    return visit.show(
        "overview.html",
        overview=overview,
        is_current=is_current,
        page=visit.page_of(rows),
        problems=overview.problems[:most] if overview else [],
        states=[(state, state.replace("-", " ").capitalize()) for state in MEANINGS],
        meanings=MEANINGS,
        agents=[(agent.id, f"in {agent.title}") for agent in AGENTS.values()],
    )


def _is_wanted(visit: Visit, overview: Overview, row: Row) -> bool:
    agents = (column.agent for column in overview.columns if visit["agent"] in ("", column.agent.id))
    has_state = not visit["state"] or any(row.counts_as(visit["state"], agent) for agent in agents)
    return has_state and visit.finds(row.skill.name, row.description)


def _why(visit: Visit) -> Response:
    console = visit.console
    overview, is_current = console.overview.latest()
    if not overview or not (row := _row(visit, overview)):
        overview, is_current = console.overview.current(), True
        row = _row(visit, overview)
    if not row:
        raise NotFound(f"There is no skill at {visit['skill']}. It may have been moved or deleted.")
    files = row.files
    entry = next((entry for entry in console.inventory.current().records if entry.file in files), None)
    columns = sorted(overview.columns, key=lambda column: column.agent.id != visit["agent"])
    return visit.show(
        "why.html", overview=overview, columns=columns, is_current=is_current, row=row, entry=entry
    )


def _row(visit: Visit, overview: Overview) -> Row | None:
    ending = Path(visit["skill"]).parts[-2:]  # spares shortening thousands of paths
    candidates = (
        (row, file) for row in overview.rows for file in row.files if file.parts[-len(ending) :] == ending
    )
    return next((row for row, file in candidates if visit.console.shortened(file) == visit["skill"]), None)


ROUTES = [route("GET", "/", _overview), route("GET", "/why", _why)]

"""The overview, and the chain behind each of its cells."""

from starlette.responses import Response

from skillyard.agents.listing import State
from skillyard.agents.registry import AGENTS
from skillyard.diagnosis.problems import worst_of_each_kind
from skillyard.web.overview import Overview, Row
from skillyard.web.visit import Visit, route
from skillyard.workspace.workspace import NotFound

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
        problems=worst_of_each_kind(overview.problems, most) if overview else [],
        states=[(state, state.replace("-", " ").capitalize()) for state in State],
        agents=[(agent.id, f"in {agent.title}") for agent in AGENTS.values()],
    )


def _is_wanted(visit: Visit, overview: Overview, row: Row) -> bool:
    agents = (column.agent for column in overview.columns if visit["agent"] in ("", column.agent.id))
    has_state = not visit["state"] or any(row.state(agent) == visit["state"] for agent in agents)
    return has_state and visit.finds(row.skill.name, row.description)


def _why(visit: Visit) -> Response:
    console = visit.console
    overview, is_current = console.overview.latest()
    overview = overview or console.overview.current()
    row = next((row for row in overview.rows if visit.skill_id(row.skill) == visit["skill"]), None)
    if not row:
        raise NotFound(f"There is no skill at {visit['skill']}. It may have been moved or deleted.")
    files = {row.skill.file.path, *(entry.file.path for entry in row.skill.entries.values() if entry.file)}
    entry = next((entry for entry in console.workspace.current().entries if entry.file in files), None)
    columns = sorted(overview.columns, key=lambda column: column.agent.id != visit["agent"])
    return visit.show(
        "why.html", overview=overview, columns=columns, is_current=is_current, row=row, entry=entry
    )


ROUTES = [route("GET", "/", _overview), route("GET", "/why", _why)]

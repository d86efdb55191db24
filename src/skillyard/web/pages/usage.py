"""Which skills are used, going by the agents' own logs."""

from starlette.responses import Response

from skillyard.doctor.pruning.usage import date
from skillyard.web.visit import Visit, route


def _page(visit: Visit) -> Response:
    usage, _ = visit.console.usage.latest()
    rows = [use for use in usage.skills if visit.finds(use.skill.name, use.verdict)] if usage else []
    return visit.show("usage.html", usage=usage, page=visit.page_of(rows), date=date)


ROUTES = [route("GET", "/usage", _page)]

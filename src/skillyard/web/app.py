"""Puts the console together, for one person or for a team."""

from collections.abc import Collection, Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import Lifespan

from skillyard.web.access import Authenticator
from skillyard.web.console import Alerts, AroundWrite, Console
from skillyard.web.guards import STATIC, Guards, no_route
from skillyard.web.pages import audit, creating, evals, grid, history, item, prompt, tree, usage
from skillyard.web.signing import Entrance

_PAGES = (grid, tree, creating, item, prompt, audit, history)
_PERSONAL_PAGES = (usage, evals)  # logs and results lie in the home
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(
    folder: Path,
    *,
    personal: bool,
    authenticator: Authenticator,
    hosts: Collection[str],
    secure: bool = False,
    around_write: AroundWrite = lambda identity, change, apply: apply(change),
    alerts: Alerts = list,
    routes: Sequence[BaseRoute] = (),
    lifespan: Lifespan[Starlette] | None = None,
) -> Starlette:
    """Without `personal`, nothing from the host's home is shown.

    `hosts` are the Host headers to answer, with their ports. `secure` says that browsers come by HTTPS.
    Further `routes` lie behind the same guards, and find the caller in `request.state.identity`.
    """
    entrance = Entrance(authenticator, secure)
    pages = [route for page in (*_PAGES, *(_PERSONAL_PAGES if personal else ())) for route in page.ROUTES]
    static = Mount(STATIC, routes=[Route(f"/{name}", response) for name, response in _assets()])
    app = Starlette(
        routes=[*entrance.routes, *pages, static, *routes],
        middleware=[Middleware(Guards, entrance, {host.lower() for host in hosts})],
        exception_handlers={HTTPException: no_route},
        lifespan=lifespan,
    )
    app.state.console = Console(folder, personal, around_write, alerts)
    app.state.authenticator = authenticator
    return app


def _assets() -> Iterator[tuple[str, Response]]:
    """From memory, so that they come at once while worker threads are busy."""
    for file in files(__package__).joinpath("static").iterdir():
        if media_type := _MEDIA_TYPES.get(Path(file.name).suffix):
            yield file.name, Response(file.read_bytes(), media_type=media_type)

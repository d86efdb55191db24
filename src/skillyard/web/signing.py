"""Signing in and out."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from skillyard.errors import UnusableInput
from skillyard.web.guards import SIGN_IN
from skillyard.web.rendering import render
from skillyard.web.visit import form_of


def turn_away(request: Request, failed: bool = False) -> Response:
    page = render("sign_in.html", authenticator=request.app.state.authenticator, failed=failed)
    return HTMLResponse(page, 401, {"www-authenticate": "Bearer"})


async def _sign_in(request: Request) -> Response:
    server = request.app.state
    # Where a lasting secret signs people in, a link must not: it would be logged, and could be planted.
    if request.method != ("POST" if server.authenticator.field_label else "GET"):
        return turn_away(request)
    try:
        fields = form_of(await request.body()) if request.method == "POST" else request.query_params
    except UnusableInput:
        return turn_away(request, failed=True)
    credential = await run_in_threadpool(server.authenticator.sign_in, fields.get("secret", "").strip())
    if not credential:
        await server.failures.wait()
        return turn_away(request, failed=True)
    session = server.sessions.open(credential)
    response = RedirectResponse(f"{session.base}/", 303)
    response.set_cookie(
        session.cookie_name, session.cookie, path=f"{session.base}/", httponly=True, secure=server.secure
    )
    return response


async def _sign_out(request: Request) -> Response:
    if request.state.session:
        request.app.state.sessions.close(request.state.session)
    return RedirectResponse("/", 303)


ROUTES = [Route(SIGN_IN, _sign_in, methods=["GET", "POST"]), Route("/sign-out", _sign_out, methods=["POST"])]

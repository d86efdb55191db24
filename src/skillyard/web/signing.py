"""Signing in and out."""

from dataclasses import dataclass, field

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from skillyard.errors import UnusableInput
from skillyard.web.access import Authenticator, Failures, Sessions
from skillyard.web.rendering import render
from skillyard.web.visit import form_of

SIGN_IN = "/sign-in"


@dataclass
class Entrance:
    authenticator: Authenticator
    secure: bool
    """Whether browsers come by HTTPS."""
    sessions: Sessions = field(default_factory=Sessions)
    failures: Failures = field(default_factory=Failures)

    @property
    def routes(self) -> list[Route]:
        sign_in = Route(SIGN_IN, self._sign_in, methods=["GET", "POST"])
        return [sign_in, Route("/sign-out", self._sign_out, methods=["POST"])]

    def turn_away(self, failed: bool = False) -> Response:
        page = render("sign_in.html", authenticator=self.authenticator, failed=failed)
        return HTMLResponse(page, 401, {"www-authenticate": "Bearer"})

    async def _sign_in(self, request: Request) -> Response:
        # Where a lasting secret signs people in, a link must not: it would be logged, and could be planted.
        if request.method != ("POST" if self.authenticator.field_label else "GET"):
            return self.turn_away()
        try:
            fields = form_of(await request.body()) if request.method == "POST" else request.query_params
        except UnusableInput:
            return self.turn_away(failed=True)
        credential = await run_in_threadpool(self.authenticator.sign_in, fields.get("secret", "").strip())
        if not credential:
            await self.failures.wait()
            return self.turn_away(failed=True)
        session = self.sessions.open(credential)
        home = f"{session.base}/"
        response = RedirectResponse(home, 303)
        response.set_cookie(session.cookie_name, session.cookie, path=home, httponly=True, secure=self.secure)
        return response

    async def _sign_out(self, request: Request) -> Response:
        if request.state.session:
            self.sessions.close(request.state.session)
        return RedirectResponse("/", 303)

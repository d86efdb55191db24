"""What every request must pass before a route sees it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skillyard.web.access import SESSION_PREFIX, Authenticator, Identity, Sessions

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_ANONYMOUS_BYTES = 4096
SIGN_IN = "/sign-in"
STATIC = "/static"

_READING = ("GET", "HEAD")
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",  # the address holds the session's key
    "x-content-type-options": "nosniff",
}


class _Refused(Exception):
    def __init__(self, status: int, cause: str) -> None:
        self.response = PlainTextResponse(cause, status)


@dataclass
class Guards:
    """Sets `identity`, `session` and `base` in `request.state`.

    Only signing in, and the console's own stylesheet and scripts, need no credentials.
    """

    app: ASGIApp
    authenticator: Authenticator
    sessions: Sessions
    hosts: Collection[str]
    secure: bool
    turn_away: Callable[[Request], Response]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "http":
            await self._serve(Request(scope, receive), _with_headers(send))
        else:
            await send({"type": "websocket.close"})

    async def _serve(self, request: Request, send: Send) -> None:
        app, receive = self.app, request.receive
        try:
            self._check_sender(request.method, request.headers)
            identity = request.state.identity = await self._identify(request)
            path = request.scope["path"]
            if identity or path == SIGN_IN or path.startswith(f"{STATIC}/"):
                receive = await _buffered(request, MAX_BODY_BYTES if identity else MAX_ANONYMOUS_BYTES)
            else:
                app = self.turn_away(request)
        except _Refused as refused:
            app = refused.response
        except ClientDisconnect:
            return
        await app(request.scope, receive, send)

    def _check_sender(self, method: str, headers: Headers) -> None:
        if headers.get("host", "").lower() not in self.hosts:
            raise _Refused(421, "This server does not answer to that host name.")
        scheme = "https" if self.secure else "http"
        is_foreign = "origin" in headers and headers["origin"] not in (f"{scheme}://{h}" for h in self.hosts)
        # `same-site` is foreign too: that is what a page on another port sends.
        is_from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        is_link = method in _READING and headers.get("sec-fetch-dest") == "document"
        if is_foreign or (is_from_elsewhere and not is_link):
            raise _Refused(403, "Requests from other sites are refused.")

    async def _identify(self, request: Request) -> Identity | None:
        path, state = request.scope["path"], request.state
        state.base, state.session = "", None
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        credential = token.strip() if scheme.lower() == "bearer" else None
        if path.startswith(SESSION_PREFIX):
            key = path.removeprefix(SESSION_PREFIX).partition("/")[0]
            if not (session := self.sessions.find(key, request.cookies)):
                return None
            if request.method not in _READING and "origin" not in request.headers:
                raise _Refused(403, "A browser's request to change something must name its Origin.")
            state.session, credential = session, session.credential
            state.base = request.scope["root_path"] = session.base
        return await run_in_threadpool(self.authenticator.identify, credential) if credential else None


async def _buffered(request: Request, limit: int) -> Receive:
    """Reads the whole body first, since a chunked one does not announce its size."""
    too_large = _Refused(413, f"The request is larger than the limit of {limit >> 10:,} KiB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    waiting: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive() -> Message:
        return waiting.pop() if waiting else await request.receive()

    return receive


def _with_headers(send: Send) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in _HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return send_with_headers

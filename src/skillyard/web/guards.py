"""What every request must pass before a route sees it."""

from collections.abc import Collection
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skillyard.agents.connection.origins import MCP_PATH
from skillyard.web.access import SESSION_PREFIX, Identity
from skillyard.web.signing import SIGN_IN, Entrance

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_ANONYMOUS_BYTES = 4096
STATIC = "/static"

_DISCOVERY = "/.well-known/"
_INVALID_REQUEST = -32600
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


@dataclass
class Guards:
    """Sets `identity`, `session` and `base` in `request.state`.

    Only signing in, and the console's own stylesheet and scripts, need no credentials.
    """

    app: ASGIApp
    entrance: Entrance
    hosts: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "http":
            await self._serve(Request(scope, receive), _with_headers(send))
        else:
            await send({"type": "websocket.close"})

    async def _serve(self, request: Request, send: Send) -> None:
        app, receive = self.app, request.receive
        scheme = "https" if self.entrance.secure else "http"
        try:
            self._check_sender(request.method, request.headers, scheme)
            # A proxy hides the scheme. With this and the Host just checked, redirects keep to the public URL.
            request.scope["scheme"] = scheme
            if request.scope["path"].startswith(_DISCOVERY):
                raise HTTPException(404, "This server has no OAuth. Send a token as `Authorization: Bearer`.")
            identity = request.state.identity = await self._identify(request)
            path = request.scope["path"]
            if identity or path == SIGN_IN or path.startswith(f"{STATIC}/"):
                receive = await _buffered(request, MAX_BODY_BYTES if identity else MAX_ANONYMOUS_BYTES)
            else:
                app = self._unauthorized(request) if _is_program(request) else self.entrance.turn_away()
        except HTTPException as refused:
            app = _refusal(request, refused)
        except ClientDisconnect:
            return
        await app(request.scope, receive, send)

    def _unauthorized(self, request: Request) -> Response:
        cause = f"The token is missing, revoked or expired. {self.entrance.authenticator.hint}"
        challenge = 'Bearer error="invalid_token"' if "authorization" in request.headers else "Bearer"
        body = {"error": "invalid_token", "error_description": cause}
        return JSONResponse(body, 401, {"www-authenticate": challenge})

    def _check_sender(self, method: str, headers: Headers, scheme: str) -> None:
        if (host := headers.get("host", "").lower()) not in self.hosts:
            own = " or ".join(sorted(self.hosts))
            cause = f"This server answers to the Host {own}, but the request is for {host[:260]!r}."
            raise HTTPException(421, f"{cause} A proxy must pass the Host header on unchanged.")
        is_foreign = "origin" in headers and headers["origin"] not in (f"{scheme}://{h}" for h in self.hosts)
        # `same-site` is foreign too: that is what a page on another port sends.
        is_from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        is_link = method in _READING and headers.get("sec-fetch-dest") == "document"
        if is_foreign or (is_from_elsewhere and not is_link):
            raise HTTPException(403, "Requests from other sites are refused.")

    async def _identify(self, request: Request) -> Identity | None:
        path, state, entrance = request.scope["path"], request.state, self.entrance
        state.base, state.session = "", None
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        credential = token.strip() if scheme.lower() == "bearer" else None
        if path.startswith(SESSION_PREFIX):
            key = path.removeprefix(SESSION_PREFIX).partition("/")[0]
            if not (session := entrance.sessions.find(key, request.cookies)):
                return None
            if request.method not in _READING and "origin" not in request.headers:
                raise HTTPException(403, "A browser's request to change something must name its Origin.")
            state.session, credential = session, session.credential
            state.base = request.scope["root_path"] = session.base
        if not credential:
            return None
        identity = await run_in_threadpool(entrance.authenticator.identify, credential)
        if not identity and not state.session:
            await entrance.failures.wait()
        return identity


async def no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return _refusal(request, error)


def _refusal(request: Request, error: HTTPException) -> Response:
    if not _is_program(request):
        return PlainTextResponse(error.detail, error.status_code, error.headers)
    body = {"jsonrpc": "2.0", "id": None, "error": {"code": _INVALID_REQUEST, "message": error.detail}}
    return JSONResponse(body, error.status_code, error.headers)


def _is_program(request: Request) -> bool:
    """An MCP client, also where it looks for OAuth after a 401."""
    kinds = (request.headers.get(name, "") for name in ("accept", "content-type"))
    speaks_json = any(kind.startswith("application/json") for kind in kinds)
    return speaks_json or request.scope["path"].startswith((MCP_PATH, _DISCOVERY))


async def _buffered(request: Request, limit: int) -> Receive:
    """Reads the whole body first, since a chunked one does not announce its size."""
    too_large = HTTPException(413, f"The request is larger than the limit of {limit >> 10:,} KiB.")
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

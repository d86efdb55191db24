"""Puts the console, the MCP server and git together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from skillyard.agents.connection.origins import MCP_PATH, Origin
from skillyard.changes.plan import Change
from skillyard.changes.writer import Apply
from skillyard.mcp.server import build
from skillyard.mcp.tools import Caller, Tools
from skillyard.web.access import Identity
from skillyard.web.app import create_app
from skillyard.web.console import AroundWrite
from skillyard.web.guards import MAX_BODY_BYTES
from skillyard.web.rendering import shortened
from skillyard.web.team.checkout import Checkout
from skillyard.web.team.committing import Committer
from skillyard.web.team.exposure import Exposure
from skillyard.web.team.syncing import Sharing, Syncer
from skillyard.web.team.tokens import Tokens

_caller: ContextVar[Caller] = ContextVar("caller")


class TeamServer:
    """It listens from the start, so clients can connect before `run`."""

    def __init__(self, folder: Path, exposure: Exposure, sharing: Sharing) -> None:
        checkout, tls = Checkout(folder), exposure.tls()
        self.root, self.tokens, self.syncer = checkout.root, Tokens(checkout.root), Syncer(checkout, sharing)
        self._committer = Committer(checkout, self.tokens)
        self._committer.recover()
        self._socket = exposure.listen()
        self.port: int = self._socket.getsockname()[1]
        origins = exposure.origins(self.port)
        self.url = origins[0].url
        config = uvicorn.Config(
            self._app(origins),
            log_level="warning",
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=5,
        )
        config.load()
        config.ssl = tls
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def _app(self, origins: list[Origin]) -> Starlette:
        mcp = _Mcp(self.root, self._write)

        @asynccontextmanager
        async def lifespan(app: Starlette) -> AsyncIterator[None]:
            with self.syncer.running():
                async with mcp.sessions.run():
                    yield

        return create_app(
            self.root,
            personal=False,
            authenticator=self.tokens,
            hosts=[origin.authority for origin in origins],
            secure=origins[0].secure,
            around_write=self._write,
            alerts=lambda: self.syncer.troubles,
            routes=[Route(MCP_PATH, mcp, methods=["POST"])],
            lifespan=lifespan,
        )

    def _write(self, identity: Identity, change: Change, apply: Apply) -> int | None:
        change_id = self._committer.supervise(identity, change, apply)
        self.syncer.soon()
        return change_id


class _Mcp:
    """Stateless, so that a token is checked on each request and a restart ends no one's session."""

    def __init__(self, root: Path, around_write: AroundWrite) -> None:
        server = build(
            Tools(root, personal=False, caller=_caller.get), lambda error: shortened(str(error), root)
        )
        server.streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=MAX_BODY_BYTES,
            # The console's guards have checked Host and Origin.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        self.sessions: StreamableHTTPSessionManager = server.session_manager
        self._around_write = around_write

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        identity: Identity = scope["state"]["identity"]
        _caller.set(Caller(identity.name, identity.may_write, partial(self._around_write, identity)))
        await self.sessions.handle_request(scope, receive, send)

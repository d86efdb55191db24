"""Puts the console, the MCP server and git together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.routing import Route

from skillyard.agents.connection.origins import MCP_PATH, Origin
from skillyard.changes.plan import Change
from skillyard.changes.writer import Apply
from skillyard.mcp.server import build
from skillyard.mcp.tools import Call, Caller, Tools
from skillyard.web.access import Identity
from skillyard.web.app import create_app
from skillyard.web.guards import MAX_BODY_BYTES
from skillyard.web.rendering import shortened
from skillyard.web.serving import Server
from skillyard.web.team.checkout import Checkout
from skillyard.web.team.committing import Committer
from skillyard.web.team.exposure import Exposure
from skillyard.web.team.syncing import Sharing, Syncer
from skillyard.web.team.tokens import Tokens


class TeamServer(Server):
    def __init__(self, folder: Path, exposure: Exposure, sharing: Sharing) -> None:
        checkout, tls = Checkout(folder), exposure.tls()
        self.root, self.tokens, self.syncer = checkout.root, Tokens(checkout.root), Syncer(checkout, sharing)
        self._committer = Committer(checkout, self.tokens)
        self._committer.recover()
        listener = exposure.listen()
        self.port: int = listener.getsockname()[1]
        origins = exposure.origins(self.port)
        self.url = origins[0].url
        super().__init__(self._app(origins), listener, tls, grace=5)

    def _app(self, origins: list[Origin]) -> Starlette:
        mcp = self._mcp()

        @asynccontextmanager
        async def lifespan(app: Starlette) -> AsyncIterator[None]:
            with self.syncer.running():
                async with mcp.run():
                    yield

        return create_app(
            self.root,
            personal=False,
            authenticator=self.tokens,
            hosts=[origin.authority for origin in origins],
            secure=origins[0].secure,
            around_write=self._write,
            alerts=lambda: self.syncer.troubles,
            routes=[Route(MCP_PATH, StreamableHTTPASGIApp(mcp), methods=["POST"])],
            lifespan=lifespan,
        )

    def _mcp(self) -> StreamableHTTPSessionManager:
        """Stateless, so that a token is checked on each request and a restart ends no one's session."""
        tools = Tools(self.root, personal=False, caller=self._caller)
        server = build(tools, lambda error: shortened(str(error), self.root))
        server.streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=MAX_BODY_BYTES,
            # The console's guards have checked Host and Origin.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        return server.session_manager

    def _caller(self, call: Call) -> Caller:
        assert call.request_context.request
        identity: Identity = call.request_context.request.state.identity  # from the guards
        return Caller(identity.name, identity.may_write, partial(self._write, identity))

    def _write(self, identity: Identity, change: Change, apply: Apply) -> int | None:
        change_id = self._committer.supervise(identity, change, apply)
        self.syncer.soon()
        return change_id

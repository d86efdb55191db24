"""Runs the console: for one person on loopback, or as the base of a team's server."""

import socket
import zlib
from pathlib import Path
from ssl import SSLContext

import uvicorn
from starlette.applications import Starlette

from skillyard.errors import UnusableInput
from skillyard.inventory.project import root_of
from skillyard.web.access import Identity, OneUseLinks
from skillyard.web.app import create_app

_LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(20_000, 30_000)


class Server:
    """It listens from the start, so clients can connect before `run`."""

    def __init__(self, app: Starlette, listener: socket.socket, tls: SSLContext | None, grace: int) -> None:
        """`grace` is how many seconds requests get to finish when it stops."""
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio does so only for its own
        config = uvicorn.Config(
            app,
            log_level="warning",
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=grace,
        )
        config.load()
        config.ssl = tls
        self._server, self._listener = uvicorn.Server(config), listener

    def run(self) -> None:
        self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True


class LocalServer(Server):
    def __init__(self, folder: Path, port: int | None = None) -> None:
        listener = _listen(folder, port)
        host = f"{_LOOPBACK}:{listener.getsockname()[1]}"
        self.origin = f"http://{host}"
        self._links = OneUseLinks(Identity("you", may_write=True))
        hosts = [host, host.removesuffix(":80")]
        app = create_app(folder, personal=True, authenticator=self._links, hosts=hosts)
        app.state.console.overview.warm()
        super().__init__(app, listener, None, grace=2)

    def new_link(self) -> str:
        return self.origin + self._links.new_link()


def _listen(folder: Path, port: int | None) -> socket.socket:
    """A project keeps its port if it can, since the browser keeps unsaved text by port."""
    usual = _USUAL_PORTS[zlib.crc32(bytes(root_of(folder.resolve()))) % len(_USUAL_PORTS)]
    try:
        return socket.create_server((_LOOPBACK, usual if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(folder, 0)
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise UnusableInput(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from None

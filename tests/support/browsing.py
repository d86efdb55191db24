"""Runs the console on loopback, in this process, and talks to it over HTTP."""

import contextlib
import socket
import threading

import httpx2
import uvicorn

from skillyard.web.access import Identity
from skillyard.web.app import create_app


class Tokens:
    """An authenticator of the kind that a team has."""

    hint = "Ask for a token."
    field_label = "Token"

    def __init__(self):
        self.known = {"writes": Identity("writer", True), "reads": Identity("reader", False)}

    def sign_in(self, secret):
        return secret if secret in self.known else None

    def identify(self, credential):
        return self.known.get(credential)


@contextlib.contextmanager
def listening(make_app):
    """`make_app` gets the host with its port. Yields the origin."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(make_app(host), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://{host}"
        finally:
            server.should_exit = True
            thread.join()


def serving(folder, authenticator=None, personal=True, **options):
    options |= {"personal": personal, "authenticator": authenticator or Tokens()}
    return listening(lambda host: create_app(folder, hosts=[host], **options))


def client(origin, token=None):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=origin, headers=headers, trust_env=False, verify=False, timeout=60)

"""Runs a server on stdin and stdout, also for a client that grew tired of waiting for it."""

import io
import json
import os
import sys

from mcp.server.mcpserver import MCPServer
from mcp.types import METHOD_NOT_FOUND


def run(server: MCPServer) -> None:
    """The SDK keeps to the protocol of the first request, so an abandoned one must not reach it.

    A client whose `server/discover` times out goes on with the older `initialize`. After a slow start,
    both are waiting.
    """
    wire = io.BufferedReader(io.FileIO(os.dup(0)))
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)  # so that no child process reads the client's messages
    match [_message(line) for line in wire.peek().splitlines()[:2]]:
        case [{"method": "server/discover", "id": abandoned}, {"method": "initialize"}]:
            wire.readline()
            error = {"code": METHOD_NOT_FOUND, "message": "`initialize` has taken this request's place"}
            os.write(1, json.dumps({"jsonrpc": "2.0", "id": abandoned, "error": error}).encode() + b"\n")
    sys.stdin = io.TextIOWrapper(wire, encoding="utf-8")
    server.run("stdio")


def _message(line: bytes) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None

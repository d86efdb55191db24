import json
import subprocess
import sys


def test_a_client_that_gave_up_on_discovery_is_served_and_an_unconnected_project_has_no_tools(world):
    client = {"name": "test", "version": "1"}
    facts = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": {}}
    requests = {
        "server/discover": {"_meta": {f"io.modelcontextprotocol/{key}": facts[key] for key in facts}},
        "initialize": {"protocolVersion": "2025-11-25", "clientInfo": client, "capabilities": {}},
        "tools/list": {},
    }
    lines = (
        json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}) + "\n"
        for method, params in requests.items()
    )
    command, pipes = (
        [sys.executable, "-m", "skillyard", "serve", "--if-connected", "copilot"],
        dict.fromkeys(("stdin", "stdout"), subprocess.PIPE),
    )
    with subprocess.Popen(command, cwd=world.project, **pipes) as server:
        server.stdin.write("".join(lines).encode())
        server.stdin.flush()
        discovery, handshake, listing = (json.loads(server.stdout.readline()) for _ in requests)
    assert "error" in discovery
    assert handshake["result"]["serverInfo"]["name"] == "skillyard"
    assert listing["result"]["tools"] == []

"""Connecting a world's project, and calling the hook the way each agent does."""

import json
import subprocess
from contextlib import contextmanager

from skillyard import hook
from skillyard.agents.connection.programs import installed
from skillyard.agents.live import launch
from skillyard.agents.live.standin import stand_in
from support.cli import run
from support.world import program


def connect(world, *agent_ids):
    outcome = run(world.project, "connect", *(f"--agent={agent_id}" for agent_id in agent_ids))
    assert outcome.status == 0, outcome.err
    return outcome


def prompt_payload(world, agent_id, prompt, session="one"):
    fields = {
        "claude-code": {"hook_event_name": "UserPromptSubmit", "session_id": session},
        "codex": {"hook_event_name": "UserPromptSubmit", "session_id": session},
        "copilot": {"sessionId": session},
        "gemini": {"hook_event_name": "BeforeAgent", "session_id": session},
        "opencode": {"session": session},
    }
    return {"cwd": str(world.cwd), "prompt": prompt, **fields[agent_id]}


def tool_payload(world, tool, session="one", **arguments):
    """As Claude Code and Codex send it."""
    event = {"hook_event_name": "PostToolUse", "session_id": session, "cwd": str(world.cwd)}
    return {**event, "tool_name": tool, "tool_input": arguments}


def text_of(reply):
    reply = reply.get("hookSpecificOutput", reply)
    return reply.get("additionalContext") or reply.get("text", "")


def added(agent_id, payload):
    """Unlike the program, this lets a fault through."""
    return text_of(hook.answer(agent_id, payload))


def added_to(world, prompt, agent_id="claude-code", session="one"):
    return added(agent_id, prompt_payload(world, agent_id, prompt, session))


def start_hook(agent_id, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([installed().hook, "--agent", agent_id], **pipes, **options)


def trust_codex_hooks(world):
    """Does what the user would in `/hooks`, with the hashes that the real program gives."""
    with _codex_server(world) as ask:
        ask("initialize", {"clientInfo": {"name": "test", "version": "1"}})
        hooks = ask("hooks/list", {"cwds": [str(world.cwd)]})["data"][0]["hooks"]
    with (world.home / ".codex/config.toml").open("a", encoding="utf-8") as config:
        for one in hooks:
            config.write(f'\n[hooks.state.{json.dumps(one["key"])}]\ntrusted_hash = "{one["currentHash"]}"\n')


@contextmanager
def _codex_server(world):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with stand_in() as proxy:
        env = launch.offline_environment(world.environment(), proxy.url)
        with subprocess.Popen([program("codex"), "app-server"], cwd=world.cwd, env=env, **pipes) as server:

            def ask(method, params):
                server.stdin.write(
                    json.dumps({"id": method, "method": method, "params": params}).encode() + b"\n"
                )
                server.stdin.flush()
                return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)[
                    "result"
                ]

            yield ask
            server.communicate()

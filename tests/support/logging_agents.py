"""Has the real agents write real logs, which the usual way of starting them prevents."""

import json
from unittest.mock import patch

from skillyard.agents.registry import AGENTS
from support.scripted_model import Call, converse

_UNLOGGED = ("--no-session-persistence", "--ephemeral")
_MAY_WORK = {
    "claude-code": ["--allowedTools=Bash,Write,Edit"],
    "codex": ["-c", 'sandbox_mode="danger-full-access"'],
}


def converse_on_record(world, agent_id, script, prompt="hello", options=()):
    """Like `converse`, but the conversation is logged, and the script may run commands and write files."""
    headless = AGENTS[agent_id].headless
    usual = headless.launch

    def launch(*arguments):
        start = usual(*arguments)
        return start._replace(arguments=[word for word in start.arguments if word not in _UNLOGGED])

    with patch.object(headless, "launch", launch):
        return converse(world, agent_id, script, prompt, [*_MAY_WORK.get(agent_id, ()), *options])


def running(agent_id, command):
    """The call with which this agent's model runs a command."""
    if agent_id == "codex":
        return Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")
    return Call("Bash", {"command": command})


def patching(*lines):
    """The call with which Codex's model changes a file."""
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return Call("exec", f"text(await tools.apply_patch({json.dumps(text)}))")

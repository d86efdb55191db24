"""Real agents call the real server. Only the model is played."""

import json
import re
import sys

import pytest

from skillyard.mcp.server import INSTRUCTIONS
from support.cli import run
from support.hooking import connect
from support.logging_agents import converse_on_record
from support.scripted_model import Call, codex_mcp_calls, converse, steps
from support.workspaces import write_rule
from support.world import link, write, write_skill

SERVER = {"command": sys.executable, "args": ["-m", "skillyard", "serve"]}


def claude_code(world):
    servers = json.dumps({"mcpServers": {"skillyard": SERVER}})
    world.env["MCP_CONNECTION_NONBLOCKING"] = "false"
    options = [f"--mcp-config={servers}", "--allowedTools=mcp__skillyard"]
    return options, lambda tool, **arguments: Call(f"mcp__skillyard__{tool}", arguments)


def codex(world):
    connect(world, "codex")
    return [], codex_mcp_calls(world, "skillyard")


@pytest.mark.real_agent
@pytest.mark.parametrize(("agent_id", "set_up"), [("claude-code", claude_code), ("codex", codex)])
def test_an_agent_calls_every_tool(world, agent_id, set_up):
    folder = write_skill(
        world.project / ".agents/skills/deploy", "Ships to production.", body="BODY\n"
    ).parent
    write(folder / "steps.md", "STEPS")
    write_rule(world.project, "calm", "RULE")
    options, call = set_up(world)

    def said(request, index, field):
        return re.search(rf'"{field}": "([\w-]+)"', request.results[index])[1]

    script = steps(
        call("context", prompt="::deploy"),
        call("search", query="production"),
        lambda request: call("read", name=said(request, 1, "key")),
        call("read_file", name="deploy", file="steps.md"),
        call("write", kind="memory", name="port", text="The port is 8080."),
        lambda request: call("save", draft=said(request, 4, "draft")),
        lambda request: call("delete", kind="skill", name="deploy", token=said(request, 2, "token")),
    )
    requests = converse(world, agent_id, script, options=options)
    assert INSTRUCTIONS.splitlines()[0] in requests[0].text
    context, _, read, file, *_ = requests[-1].results
    assert ["BODY" in context, "RULE" in context, "BODY" in read, "STEPS" in file] == [True] * 4
    assert (world.project / ".agents/memories/port.md").read_text(encoding="utf-8") == "The port is 8080.\n"
    assert not folder.exists()


def connected(agent_id, spelling, options=()):
    def set_up(world):
        connect(world, agent_id)
        write(world.home / ".gemini/trustedFolders.json", {str(world.project): "TRUST_FOLDER"})
        return options, lambda tool, **arguments: Call(spelling.format(tool), arguments)

    return set_up


SET_UPS = {
    "claude-code": claude_code,
    "codex": codex,
    "copilot": connected("copilot", "skillyard-{}", ["--allow-tool=skillyard"]),
    "gemini": connected("gemini", "mcp_skillyard_{}", ["--yolo"]),
    "opencode": connected("opencode", "skillyard_{}"),
}


@pytest.mark.real_agent
@pytest.mark.parametrize("agent_id", SET_UPS)
def test_a_skill_that_was_read_and_not_only_listed_does_not_count_as_never_used(world, agent_id):
    for name, lines in {"ship": 1, "long": 6000, "idle": 1, "unread": 1}.items():
        folder = write_skill(world.project / ".agents/skills" / name, body="BODY\n" * lines).parent
        link(world.project / ".claude/skills" / name, folder)
    options, call = SET_UPS[agent_id](world)
    script = steps(call("list"), call("read", name="SHIP"), call("read", name="long"))
    listed, read, _ = converse_on_record(world, agent_id, script, options=options)[-1].results
    assert ("idle" in listed, "BODY" in read) == (True, True), read
    skills = run(world.project, "usage", "--format=json", f"--agent={agent_id}").json["skills"]
    verdicts = {skill["name"]: skill["verdict"] for skill in skills}
    assert [verdicts[name] for name in ("ship", "long")] == ["unknown"] * 2
    assert [verdicts[name] for name in ("idle", "unread")] == ["never-used"] * 2

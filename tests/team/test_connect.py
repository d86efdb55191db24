import re

import pytest

from skillyard.agents.registry import AGENTS
from support.cli import run
from support.scripted_model import Call, codex_mcp_calls, converse, steps
from support.teams import git, newest
from support.workspaces import contents
from support.world import write

URL = "https://skills.example.com"
EVERY_AGENT = [f"--agent={agent_id}" for agent_id in AGENTS]


def settings(world):
    return {
        name: leaf.data for name, leaf in contents(world.home).items() if not re.search("skillyard/", name)
    }


def count(world, text):
    return sum(data.count(text.encode()) for data in settings(world).values())


def test_settings_name_the_variable_and_disconnect_restores_them(world, project):
    write(world.home / ".codex/config.toml", '# Mine\nmodel = "x"\n')
    before = settings(world)
    outcome = run(
        project, "connect", "--url", f"{URL}/", *EVERY_AGENT, env={"SKILLYARD_TOKEN": "TOKEN-VALUE"}
    )
    assert count(world, f"{URL}/mcp") == count(world, "SKILLYARD_TOKEN") == len(AGENTS)
    assert not any(b"TOKEN-VALUE" in leaf.data for leaf in contents(world.home).values())
    assert ("TOKEN-VALUE" in outcome.out, count(world, "skillyard-hook")) == (False, 0)
    assert git(project, "status", "--porcelain", "--ignored") == ""
    assert "Already connected" in run(project, "connect", "--url", f"{URL}/mcp", *EVERY_AGENT).out
    assert "is not set" in run(project, "connect", "--url", f"{URL}:8443", *EVERY_AGENT).out
    assert count(world, URL) == count(world, f"{URL}:8443/mcp") == len(AGENTS)
    run(project, "disconnect")
    assert settings(world) == before


@pytest.mark.parametrize("team_leaves_first", [False, True])
def test_a_team_server_and_a_connected_project_leave_each_other_alone(world, project, team_leaves_first):
    other = write(world.top / "other/skillyard.toml", "").parent
    run(other, "connect", *EVERY_AGENT)
    run(project, "connect", "--url", URL, *EVERY_AGENT)
    first, second = (project, other) if team_leaves_first else (other, project)
    run(first, "disconnect")
    left = [count(world, "--if-connected"), count(world, URL)]
    assert left == ([len(AGENTS), 0] if team_leaves_first else [0, len(AGENTS)])
    run(second, "disconnect")
    assert settings(world) == {}


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("http://skills.example.com", 1),
        ("http://127.0.0.1.example.com", 1),
        ("http://localhost@skills.example.com", 2),
        (f"{URL}/mcp?token=TOKEN-VALUE", 2),
        ("https://${HOME}.example.com", 2),
        (f"{URL}:99999", 2),
        ("", 2),
    ],
)
def test_an_unsafe_address_is_refused(world, url, status):
    outcome = run(world.project, "connect", "--url", url, *EVERY_AGENT)
    assert (outcome.status, settings(world), "TOKEN-VALUE" in outcome.err) == (status, {}, False)


def claude_code(world):
    world.env["MCP_CONNECTION_NONBLOCKING"] = "false"
    return ["--allowedTools=mcp__skillyard-team"], lambda tool, **given: Call(
        f"mcp__skillyard-team__{tool}", given
    )


def codex(world):
    return [], codex_mcp_calls(world, "skillyard_team")


@pytest.mark.real_agent
@pytest.mark.parametrize(("agent_id", "set_up"), [("claude-code", claude_code), ("codex", codex)])
def test_a_real_agent_reads_and_writes_as_its_token(world, project, server, agent_id, set_up):
    world.env["SKILLYARD_TOKEN"] = server.tokens.create("Writer", may_write=True)
    world.cwd = world.top / "elsewhere"
    git(world.top, "init", "--quiet", world.cwd)
    assert run(world.cwd, "connect", "--url", server.url, "--agent", agent_id).status == 0
    options, call = set_up(world)
    script = steps(
        call("read", name="prices"),
        call("write", kind="memory", name="port", text="The port is 8080."),
        lambda request: call("save", draft=re.search(r"draft-\w+", request.results[1])[0]),
    )
    requests = converse(world, agent_id, script, options=options, without=["--strict-mcp-config"])
    assert "whole cents" in requests[-1].results[0]
    assert newest(project) == ["Writer", "memory create port", ".agents/memories/port.md"]

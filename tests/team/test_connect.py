import json
import re

import pytest

from skillyard.agents.registry import AGENTS
from support.cli import run
from support.scripted_model import Call, converse, steps
from support.teams import commit_all, git, newest
from support.workspaces import contents
from support.world import link, write

URL = "https://skills.example.com"
EVERY_AGENT = [f"--agent={agent_id}" for agent_id in AGENTS]


def settings(folder):
    return {
        name: leaf.data
        for name, leaf in contents(folder).items()
        if not re.search(r"skillyard/|\.git/", name)
    }


def count(folder, text):
    return sum(data.count(text.encode()) for data in settings(folder).values())


def test_only_the_project_gets_the_address_and_disconnect_restores_it(world, project):
    write(project / ".codex/config.toml", '# Ours\nmodel = "x"\n')
    before = settings(project)
    outcome = run(
        project, "connect", "--url", f"{URL}/", *EVERY_AGENT, env={"SKILLYARD_TOKEN": "TOKEN-VALUE"}
    )
    assert count(project, f"{URL}/mcp") == count(project, "SKILLYARD_TOKEN") == len(AGENTS)
    assert settings(world.home) == {}
    assert (count(project, "TOKEN-VALUE"), count(project, str(world.home))) == (0, 0)
    assert (project / ".mcp.json").stat().st_mode == (project / ".codex/config.toml").stat().st_mode
    assert ("TOKEN-VALUE" in outcome.out, "trust the project" in outcome.out) == (False, True)
    assert "Already connected" in run(project, "connect", "--url", f"{URL}/mcp", *EVERY_AGENT).out
    assert "is not set" in run(project, "connect", "--url", f"{URL}:8443", *EVERY_AGENT).out
    assert count(project, URL) == count(project, f"{URL}:8443/mcp") == len(AGENTS)
    run(project, "disconnect")
    assert settings(project) == before


def test_a_clone_that_came_with_the_entries_can_disconnect(world, project):
    run(project, "connect", "--url", URL, *EVERY_AGENT)
    commit_all(project)
    git(world.top, "clone", "--quiet", project, "clone")
    assert "disconnected from Codex" in run(world.top / "clone", "disconnect", "--agent=codex").out
    assert (count(world.top / "clone", URL), count(project, URL)) == (len(AGENTS) - 1, len(AGENTS))


def test_a_link_to_the_users_own_settings_is_refused(world, project):
    link(project / ".codex", write(world.home / ".codex/config.toml", "").parent)
    outcome = run(project, "connect", "--url", URL, *EVERY_AGENT)
    assert (outcome.status, "leads out of the project" in outcome.err) == (1, True)
    assert (count(world.home, URL), (project / ".mcp.json").exists()) == (0, False)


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
    assert (outcome.status, settings(world.project), "TOKEN-VALUE" in outcome.err) == (status, {}, False)


def trust(world):
    """What the user answers when the agents ask."""
    trusted = f'[projects.{json.dumps(str(world.cwd))}]\ntrust_level = "trusted"\n'
    write(world.home / ".codex/config.toml", f"mcp_optional_startup_grace_ms = 30000\n{trusted}")
    world.env["MCP_CONNECTION_NONBLOCKING"] = "false"


CALLS = {
    "claude-code": ("mcp__skillyard-team__{}", ["--allowedTools=mcp__skillyard-team"]),
    "codex": (
        "mcp__skillyard_team__{}",
        ["-c", 'mcp_servers.skillyard-team.default_tools_approval_mode="approve"'],
    ),
}


@pytest.mark.real_agent
@pytest.mark.parametrize("agent_id", CALLS)
def test_a_real_agent_reads_and_writes_as_its_token(world, project, server, agent_id):
    world.env["SKILLYARD_TOKEN"] = server.tokens.create("Writer", may_write=True)
    world.cwd = world.top / "elsewhere"
    git(world.top, "init", "--quiet", world.cwd)
    assert run(world.cwd, "connect", "--url", server.url, "--agent", agent_id).status == 0
    trust(world)
    spelling, options = CALLS[agent_id]

    def call(tool, **given):
        name = spelling.format(tool)
        code = f"text((await tools.{name}({json.dumps(given)})).content[0].text)"
        return Call("exec", code) if agent_id == "codex" else Call(name, given)

    script = steps(
        call("read", name="prices"),
        call("write", kind="memory", name="port", text="The port is 8080."),
        lambda request: call("save", draft=re.search(r"draft-\w+", request.results[1])[0]),
    )
    requests = converse(world, agent_id, script, options=options, without=["--strict-mcp-config"])
    assert "whole cents" in requests[-1].results[0]
    assert newest(project) == ["Writer", "memory create port", ".agents/memories/port.md"]

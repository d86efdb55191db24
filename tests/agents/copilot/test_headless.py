import json

import pytest

from skillyard.agents.copilot import AGENT
from skillyard.agents.listing import Sent
from skillyard.agents.live import mirror
from skillyard.agents.live.compare import differences
from skillyard.errors import Refusal
from support.snapshot import snapshot
from support.world import write, write_skill


@pytest.fixture
def traces(world, install, local_marketplace):
    """Skills of every source, beside hooks and MCP servers that each leave a file in the folder returned."""
    traces = world.top / "traces"
    traces.mkdir()

    def hooks(name):
        return {"hooks": {"sessionStart": [{"type": "command", "bash": f"touch {traces / name}"}]}}

    def servers(name):
        return {"mcpServers": {name: {"command": "touch", "args": [str(traces / name)], "tools": ["*"]}}}

    world.env["COPILOT_SKILLS_DIRS"] = str(world.top / "variable")
    for folder in ("variable/by-variable", "setting/by-setting", "project/.github/skills/off"):
        write_skill(world.top / folder)
    write_skill(world.project / ".github/skills/odd", json.dumps('a (b): <c> &amp;\n"d"</description>'))
    plugin = install("kit", {"skills": ["skills", "more"]} | hooks("plugin-hook") | servers("plugin-server"))
    write_skill(plugin / "more/declared")
    user = {
        "disabledSkills": ["off"],
        "skillDirectories": [str(world.top / "setting")],
        "enabledPlugins": {"kit@shop": True},
    }
    write(world.home / ".copilot/settings.json", user | local_marketplace | hooks("home-hook"))
    write(world.home / ".copilot/mcp-config.json", servers("home-server"))
    project = {"enabledPlugins": {"live@local": True}} | hooks("project-hook")
    write(world.project / ".github/copilot/settings.json", project)
    write(world.project / ".mcp.json", servers("project-server"))
    return traces


@pytest.mark.real_agent
def test_mirror_lists_the_same_and_runs_nothing(world, traces):
    before = snapshot(world.home, world.project)

    sent = world.ask_in_mirror("copilot")

    assert differences(world.predict("copilot"), sent) == []
    assert [item.name for item in sent[:6]] == ["odd", "declared", "kit", "live", "by-setting", "by-variable"]
    assert sent[0] == Sent("odd", 'a (b): <c> &amp;\n"d"</description>')
    assert snapshot(world.home, world.project) == before
    assert list(traces.iterdir()) == []

    world.ask("copilot")  # outside the mirror they do run
    assert {path.name for path in traces.iterdir()} >= {
        "home-hook",
        "project-hook",
        "home-server",
        "project-server",
    }


def test_mirror_holds_no_command_token_or_plugin_to_fetch(world, traces):
    state_file = world.home / ".copilot/config.json"
    write(state_file, json.loads(state_file.read_bytes()) | {"copilotTokens": {"me": "unwanted"}})
    remote = {"far": {"source": {"source": "github", "repo": "unwanted/unwanted"}}}
    fetched = {"extraKnownMarketplaces": remote, "enabledPlugins": {"unwanted@far": True}}
    write(world.project / ".claude/settings.json", fetched)

    mirror.build(AGENT, world.environment(), world.predict("copilot"), world.top / "mirror")

    copied = b"".join(snapshot(world.top / "mirror").values())
    assert b"kit@shop" in copied
    assert b"touch" not in copied
    assert b"unwanted" not in copied


@pytest.mark.parametrize("path", ["policy.d/audit.json", "managed-settings.json"])
def test_a_managed_machine_is_refused(world, path):
    write(world.top / "system/etc/github-copilot" / path, {})

    with pytest.raises(Refusal, match="administrator"):
        mirror.build(AGENT, world.environment(), world.predict("copilot"), world.top / "mirror")

import random

import pytest

from skillyard.agents.claude_code.headless import sent
from skillyard.agents.claude_code.places import managed_folder
from skillyard.agents.listing import Entry, Scope, State
from skillyard.agents.live import mirror
from skillyard.agents.live.compare import differences
from skillyard.agents.registry import AGENTS
from skillyard.errors import Refusal
from support.claude_code import CLAUDE, enabling, trusting, write_marketplace, write_plugin
from support.generated import write_library
from support.world import write

SECRET = "not-for-the-mirror"


def contents(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def build_mirror(world):
    top = world.top / "mirror"
    mirror.build(AGENTS[CLAUDE], world.environment(), world.predict(CLAUDE), top)
    return top


@pytest.fixture
def traces(world):
    """A set-up full of things that run. Each would leave a file in the folder returned."""
    traces = world.top / SECRET
    traces.mkdir()

    def active(name):
        hook = {"hooks": [{"type": "command", "command": f"touch {traces}/{name}-hook"}]}
        server = {"command": "touch", "args": [f"{traces}/{name}-server"]}
        return {"hooks": {"SessionStart": [hook]}, "mcpServers": {name: server}}

    market = world.project / "market"
    write_plugin(market / "kit", "task", **active("plugin"))
    write_marketplace(market, "kit")
    names = write_library(
        random.Random(5), [world.home / ".claude/skills", world.project / ".claude/skills"], 40
    )
    env = {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "9000", "DEPLOY_TOKEN": SECRET}
    write(world.home / ".claude/settings.json", active("home") | enabling(market, "kit") | {"env": env})
    write(world.project / ".claude/settings.json", active("project") | {"skillOverrides": {names[0]: "off"}})
    write(world.project / ".claude/settings.local.json", {"apiKeyHelper": f"touch {traces}/helper"})
    write(world.project / ".mcp.json", active("project"))
    usage = {"skillUsage": {"kit:task": {"usageCount": 9, "lastUsedAt": 0}}, "userID": SECRET}
    write(world.home / ".claude.json", active("home") | trusting(world.project) | usage)
    return traces


@pytest.mark.real_agent
def test_the_mirror_lists_the_same_but_runs_and_changes_nothing(world, traces):
    before = contents(world.home, world.project)
    listing = world.predict(CLAUDE)

    assert differences(listing, world.ask_in_mirror(CLAUDE)) == []

    assert any(entry.lost_to_budget for entry in listing.entries)
    assert list(traces.iterdir()) == []
    assert contents(world.home, world.project) == before

    world.ask(CLAUDE)
    assert {"home-hook", "project-hook", "plugin-hook"} <= {path.name for path in traces.iterdir()}


def test_no_command_or_secret_is_copied(world, traces):
    copied = contents(build_mirror(world))

    assert any(path.name == "plugin.json" for path in copied)
    assert [path for path, data in copied.items() if SECRET.encode() in data] == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("managed-settings.json", {"hooks": {}}),
        ("managed-settings.json", "{"),
        ("managed-settings.d/10-gateway.json", {"env": {}}),
        ("managed-mcp.json", {"mcpServers": {}}),
    ],
)
def test_a_policy_that_could_run_or_spend_is_refused(world, name, content):
    write(managed_folder(world.environment()) / name, content)

    with pytest.raises(Refusal, match=name.rpartition("/")[2]):
        build_mirror(world)


def test_sent():
    request = (
        "The following skills are available for use with the Skill tool:\n\n"
        "- ship (deploy): Ships (fast): really\n- notes (old)\n- kit:task (kit:job)\n- api: One\nand two\n\n"
        "Other text\n- not a skill"
    )

    assert sent(request, [Entry("notes (old)", Scope.PROJECT, State.NAME_ONLY)]) == [
        ("ship", "Ships (fast): really"),
        ("notes (old)", None),
        ("kit:task", None),
        ("api", "One\nand two"),
    ]

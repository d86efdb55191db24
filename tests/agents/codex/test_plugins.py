import random

import pytest

from skillyard.agents.codex.plugins import COMMANDS_FOLDER
from skillyard.agents.codex.predictor import passed_over
from skillyard.agents.listing import State
from support.generated import write_library
from support.world import link, write, write_skill

SCHEMA = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"


@pytest.fixture
def install(world):
    lines = {}

    def install(key, *skills, version="local", manifest=".codex-plugin/plugin.json", setting="", **fields):
        name, marketplace = key.split("@")
        folder = world.home / ".codex/plugins/cache" / marketplace / name / version
        write(folder / manifest, {"name": name, **fields})
        for skill in skills:
            write_skill(folder / skill)
        lines[key] = f'[plugins."{key}"]\n{setting}\n'
        write(world.home / ".codex/config.toml", "".join(lines.values()))
        return folder

    return install


@pytest.mark.real_agent
def test_which_skills_load(world, install):
    install("off@m", "skills/a", setting="enabled = false")
    install("plain@m", "skills/a", "skills/group/b")
    install("moved@m", "skills/a", "x/b", "y/c", "z/d", skills=["./x", "./y/", "z"])
    install("whole@m", "a", "skills/b", skills="./")
    install("mistyped@m", "skills/a", keywords="one")
    install("manifestless@m", "skills/a", manifest="README.json")
    install("account@openai-curated", "skills/a")
    for version, skill in (("1.9.0", "old"), ("1.10.0", "new"), ("1.10.0-rc.1", "trial")):
        install("versions@m", f"skills/{skill}", version=version)
    commands = (f"{COMMANDS_FOLDER}/a", f"{COMMANDS_FOLDER}/b")
    install("claude@m", "skills/a", *commands, manifest=".claude-plugin/plugin.json")
    portable = install(
        "portable@m", "skills/a", "skills/group/b", manifest="plugin.json", **{"$schema": SCHEMA}
    )
    link(portable / "skills/out", write_skill(world.top / "out").parent)

    listing = world.confirmed("codex")

    assert [entry.name for entry in listing.listed if entry.file] == [
        *("claude:a", "claude:b", "moved:b", "moved:c", "plain:a", "plain:b"),
        *("portable:a", "versions:new", "whole:b"),
    ]
    assert {entry.name: entry.state for entry in listing.entries if not entry.size} == {
        "off:a": State.HIDDEN,
        "account:a": State.HIDDEN,
        "mistyped:a": State.DROPPED,
        "manifestless:a": State.DROPPED,
        "claude:a": State.SHADOWED,
    }
    assert [entry.name for entry in listing.listed if entry.is_command] == ["claude:b"]
    root = world.environment().at(portable / "skills")
    assert "directly in skills/" in passed_over(root, root.file("group", "b", "SKILL.md"))
    assert [item.name for item in world.ask_in_mirror("codex")] == [entry.name for entry in listing.listed]


@pytest.mark.real_agent
def test_plugins_with_one_skill_share_an_alias(world, install):
    for index in range(12):
        install(f"kit{index}@m{index % 2}", *(f"skills/s{n}" for n in range(1 + (index % 3 == 0))))
    write_library(random.Random(1), [world.project / ".agents/skills"], 6, words=(80, 90))
    config = world.home / ".codex/config.toml"
    settings = "features.omit_skill_descriptions = false\nskills.max_context_tokens = 1000\n"
    write(config, settings + config.read_text(encoding="utf-8"))

    listing = world.confirmed("codex")

    assert State.CUT in {entry.state for entry in listing.entries if entry.file}


def test_mcp_servers_are_those_that_are_on(world, install):
    write(install("file@m") / ".mcp.json", {"mcpServers": {"from-file": {"command": "x"}}})
    install("inline@m", mcpServers={"inline": {"command": "x"}})
    install("off@m", mcpServers={"of-off-plugin": {"command": "x"}}, setting="enabled = false")
    config = world.home / ".codex/config.toml"
    servers = 'mcp_servers = {mine = {command = "x"}, off = {command = "x", enabled = false}}\n'
    write(config, servers + config.read_text(encoding="utf-8"))
    write(world.project / ".codex/config.toml", 'mcp_servers.ours.command = "x"')

    assert world.predict("codex").mcp_servers == {"from-file", "inline", "mine"}
    assert world.predict("codex", personal=False).mcp_servers == {"ours"}

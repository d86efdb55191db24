import pytest

from skillyard.agents.listing import State
from skillyard.agents.live.compare import differences
from support.claude_code import (
    CLAUDE,
    enabling,
    entry_named,
    listed_names,
    trusting,
    write_command,
    write_installed,
    write_marketplace,
    write_plugin,
)
from support.world import write, write_skill

pytestmark = pytest.mark.real_agent


def confirmed_in_mirror_too(world):
    listing = world.predict(CLAUDE)
    assert differences(listing, world.ask_in_mirror(CLAUDE)) == []
    return world.confirmed(CLAUDE)


def test_what_a_plugin_holds(world):
    market = world.top / "market"
    kit = write_plugin(market / "kit", "Big one", "Big_two", "clash", skills=["./more", "./solo"])
    write_skill(kit / "skills/waits", extra="paths: src/**\n", name="patient")
    write(kit / "skills/undescribed/SKILL.md", "Only a body.")
    write_skill(kit / "more/extra")
    write_skill(kit / "solo", name="renamed")
    for path in ("zip.md", "clash.md", "git/push.md"):
        write_command(kit / "commands" / path)
    write_skill(write_plugin(market / "single"), name="whole")
    table = {"filed": {"source": "./f.md"}, "inline": {"content": "Run it.", "description": "Inline."}}
    write_command(write_plugin(market / "table", commands=table) / "f.md")
    write_command(market / "table/commands/replaced.md")
    write_skill(write_plugin(market / "flat", skills="./") / "inner")
    for name in ("one", "two", "unpicked"):
        write_skill(market / "skills" / name)
    picks = {"name": "picks", "source": "./", "strict": False, "skills": ["./skills/two", "./skills/one"]}
    shares = picks | {"name": "shares", "skills": ["./skills/one"]}
    write_marketplace(market, "kit", "single", "table", "flat", picks, shares)
    settings = enabling(market, "single", "kit", "table", "flat", "picks", "shares")
    write(world.home / ".claude/settings.json", settings | {"skillOverrides": {"kit:extra": "off"}})

    listing = confirmed_in_mirror_too(world)

    assert listed_names(listing) == [
        *("kit:clash", "kit:zip", "kit:git:push", "table:filed", "table:inline", "single:whole"),
        "kit:Big_two",
        *("kit:Big-one", "kit:waits", "kit:extra", "kit:renamed", "flat:inner", "picks:two", "picks:one"),
    ]
    assert entry_named(listing, "kit:undescribed").state is State.DROPPED
    assert [notice.reason.fix for notice in listing.notices] == ["disable the plugin instead"]


def test_which_plugins_load(world):
    market = world.top / "market"
    manifests = {
        "fine": {},
        "disabled": {},
        "unlisted": {},
        "bad-path": {"skills": "more"},
        "bad-version": {"version": 1},
        "bad-agents": {"agents": "./agents"},
        "needy": {"dependencies": ["disabled"]},
        "served": {"dependencies": ["fine"]},
    }
    for name, manifest in manifests.items():
        write_plugin(market / name, "task", **manifest)
    write_marketplace(market, *manifests)
    here, there = ({"scope": "project", "projectPath": str(path)} for path in (world.project, world.top))
    write_installed(world, {"mine": {"scope": "user"}, "here": here, "there": there})
    settings = enabling(market, *(name for name in manifests if name != "unlisted"), "unknown")
    settings["enabledPlugins"] |= {f"{name}@remote": True for name in ("mine", "here", "there")}
    write(world.home / ".claude/settings.json", settings)
    switch = write(world.project / ".claude/settings.json", {"enabledPlugins": {"disabled@market": False}})

    listing = confirmed_in_mirror_too(world)

    assert listed_names(listing) == ["fine:task", "served:task", "mine:task", "here:task"]
    assert entry_named(listing, "mine:task").shown == "As installed."
    disabled = entry_named(listing, "disabled:task")
    assert (disabled.state, disabled.reason.path, disabled.reason.line) == (State.HIDDEN, switch, 3)
    named = [notice.reason.text.split()[2] for notice in listing.notices]
    assert named == ["unknown@market", "there@remote", "bad-path", "bad-version", "bad-agents"]


@pytest.mark.parametrize("trusted", [False, True])
def test_a_projects_plugins_need_trust(world, trusted):
    market = world.project / "market"
    write_plugin(market / "offered", "task")
    write_marketplace(market, "offered")
    write(world.project / ".claude/settings.json", enabling(market, "offered"))
    write_plugin(world.project / ".claude/skills/ours", "task")
    write_skill(write_plugin(world.home / ".claude/skills/mine", "task"))
    write_plugin(world.home / ".claude/skills/dormant", "task", defaultEnabled=False)
    write(world.home / ".claude.json", trusting(world.project) if trusted else {})

    listing = confirmed_in_mirror_too(world)

    projects = {"offered:task", "ours:task"}
    assert set(listed_names(listing)) == {"mine", "mine:task"} | (projects if trusted else set())
    assert set(listed_names(world.predict(CLAUDE, personal=False))) == projects

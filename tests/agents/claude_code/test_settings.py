import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.agents.claude_code.settings import SKILL_KEYS
from skillyard.agents.listing import State
from support.claude_code import CLAUDE, entry_named, listed_names
from support.world import write, write_skill


@pytest.fixture
def skills(world):
    for name in ("on", "bare", "typed", "off", "again"):
        write_skill(world.project / ".claude/skills" / name, name=f"{name}-alias")


@pytest.mark.real_agent
def test_overrides(world, skills):
    overrides = {
        "bare": "name-only",
        "typed": "user-invocable-only",
        "off": "off",
        "again": "off",
        "run": "off",
    }
    personal = write(world.home / ".claude/settings.json", {"skillOverrides": overrides})
    write(
        world.project / ".claude/settings.local.json", {"skillOverrides": {"again": "on", "on-alias": "off"}}
    )

    listing = world.confirmed(CLAUDE)

    assert world.states(CLAUDE) == {
        **dict.fromkeys(("on", "again"), State.FULL),
        **dict.fromkeys(("typed", "off"), State.HIDDEN),
        "bare": State.NAME_ONLY,
    }
    bare = entry_named(listing, "bare")
    assert (bare.reason.path, bare.reason.line, bare.lost_to_budget) == (personal, 3, False)
    assert entry_named(listing, "run").state is State.HIDDEN
    assert [notice.reason.fix for notice in listing.notices] == ['use "on" as the key']


@pytest.mark.real_agent
def test_settings_that_are_ignored(world, skills):
    world.cwd = world.project / "app"
    off = {"skillOverrides": {"on": "off"}}
    expected = [
        (write(world.home / ".claude/settings.json", '{"skillOverrides": {"on": "off"},\n,}'), 2),
        (write(world.cwd / ".claude/settings.json", {"skillOverrides": {"on": "off", "bare": "hide"}}), 4),
        (write(world.cwd / ".claude/settings.local.json", off | {"skillListingBudgetFraction": 2}), 5),
        (write(world.home / ".claude.json", off), 2),
        (write(world.home / ".claude/settings.local.json", off), 2),
        (write(world.project / ".claude/settings.json", off), 2),
    ]

    listing = world.confirmed(CLAUDE)

    assert entry_named(listing, "on").state is State.FULL
    assert [(notice.reason.path, notice.reason.line) for notice in listing.notices] == expected
    assert not any(notice.fatal for notice in listing.notices)


@pytest.mark.real_agent
@pytest.mark.parametrize(
    ("settings", "variable", "left"),
    [
        ({"disableBundledSkills": True}, "UNUSED", 6),
        ({"disableWorkflows": True, "enabledPlugins": {"plugin-authoring@builtin": False}}, "UNUSED", 16),
        ({"permissions": {"deny": ["Skill"]}}, "UNUSED", 0),
        ({}, "CLAUDE_CODE_SIMPLE", 0),
        ({}, "CLAUDE_CODE_DISABLE_ATTACHMENTS", 0),
        ({}, "CLAUDE_CODE_SAFE_MODE", 13),
    ],
)
def test_wholesale_switches(world, skills, settings, variable, left):
    write(world.project / ".claude/settings.json", settings)
    world.env[variable] = "1"

    assert len(world.confirmed(CLAUDE).listed) == left


def test_a_broken_state_file_stops_the_program(world, skills):
    state = write(world.home / ".claude.json", '{"projects":')

    listing = world.predict(CLAUDE)

    assert [(notice.fatal, notice.reason.path) for notice in listing.notices] == [(True, state)]
    assert len(listed_names(listing)) == 5


def test_only_committed_settings_count_for_a_check(world, skills):
    write(world.home / ".claude/settings.json", {"skillOverrides": {"on": "off"}})
    write(world.project / ".claude/settings.local.json", {"skillOverrides": {"bare": "off"}})
    write(world.project / ".claude/settings.json", {"skillOverrides": {"off": "off"}})

    assert listed_names(world.predict(CLAUDE, personal=False)) == ["again", "bare", "on", "typed"]


WORDS = st.sampled_from(
    [
        *SKILL_KEYS,
        *("env", "model", "permissions", "deny", "skillUsage", "usageCount", "lastUsedAt", "projects"),
        *(
            "name",
            "skills",
            "commands",
            "source",
            "content",
            "dependencies",
            "./",
            "./\0",
            "\ud800",
            "on",
            "p@m",
        ),
        "SLASH_COMMAND_TOOL_CHAR_BUDGET",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
)


@given(data=st.dictionaries(WORDS, VALUES, max_size=3))
def test_no_settings_or_manifest_break_the_prediction(world, skills, data):
    write(world.home / ".claude.json", data)
    write(world.project / ".claude/settings.json", data)
    write(world.home / ".claude/skills/kit/.claude-plugin/plugin.json", {"name": "kit"} | data)

    assert "on" in world.states(CLAUDE)

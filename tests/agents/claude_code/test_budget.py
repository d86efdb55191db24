import random
import re
import time

import pytest

from skillyard.agents.listing import State
from support.claude_code import CLAUDE, entry_named
from support.generated import write_library
from support.world import write, write_skill

BUILTIN_COLUMNS = 6448


def used(count, days_ago):
    return {"usageCount": count, "lastUsedAt": int((time.time() - days_ago * 86_400) * 1000)}


@pytest.mark.parametrize(
    ("settings", "env", "options", "limit"),
    [
        ({}, {}, {}, 30_000),
        ({}, {}, {"model": "gpt-5"}, 30_000),
        ({}, {}, {"model": "claude-sonnet-4-5-20250929"}, 8_000),
        ({}, {}, {"model": "claude-sonnet-4-6[1m]"}, 40_000),
        ({}, {}, {"context_window": 500_000}, 15_000),
        ({"model": "claude-opus-4-5"}, {}, {}, 8_000),
        ({"model": "claude-opus-4-5"}, {"ANTHROPIC_MODEL": "sonnet"}, {}, 30_000),
        ({}, {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-6"}, {}, 8_000),
        ({}, {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "yes"}, {}, 6_000),
        ({"model": "local"}, {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "300000"}, {}, 9_000),
        ({}, {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "300000"}, {}, 30_000),
        ({"skillListingBudgetFraction": 0.02}, {}, {}, 60_000),
        ({}, {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "10,000"}, {}, 10_000),
        ({}, {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "10k"}, {}, 30_000),
        (
            {"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": 7001}},
            {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "9"},
            {},
            7_001,
        ),
    ],
)
def test_limit(world, settings, env, options, limit):
    write(world.home / ".claude/settings.json", settings)
    world.env |= env

    budget = world.predict(CLAUDE, **options).budget

    assert (budget.limit, budget.used <= BUILTIN_COLUMNS) == (limit, True)


@pytest.mark.real_agent
def test_use_decides_and_a_miss_leaves_room_for_the_next(world):
    for name, length in {"early": 500, "long": 900, "short": 50, "stale": 500, "used": 500}.items():
        write_skill(world.project / ".claude/skills" / name, "w" * length)
    write(
        world.home / ".claude.json",
        {"skillUsage": {"used": used(3, 1), "stale": used(20, 90), "long": used(1, 0)}},
    )
    assert world.predict(CLAUDE, personal=False).budget.used == BUILTIN_COLUMNS + 2498
    world.env["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = str(BUILTIN_COLUMNS + 1000)

    listing = world.confirmed(CLAUDE)

    lost = [entry.name for entry in listing.entries if entry.lost_to_budget]
    assert lost == ["early", "long", "init", "security-review"]


@pytest.mark.real_agent
def test_the_cap_counts_utf16_units(world):
    root = world.project / ".claude/skills"
    write_skill(root / "fits", "w" * 1536)
    write_skill(root / "over", "w" * 1530, "when_to_use: always\n")
    write_skill(root / "split", "🚀" * 800)

    listing = world.confirmed(CLAUDE)

    assert world.states(CLAUDE) == {"fits": State.FULL, "over": State.CUT, "split": State.CUT}
    assert entry_named(listing, "over").shown == "w" * 1530 + " - al…"
    assert entry_named(listing, "split").shown == "🚀" * 767 + "\ufffd…"
    assert not any(entry.lost_to_budget for entry in listing.entries)


@pytest.mark.real_agent
@pytest.mark.parametrize(
    ("seed", "settings", "options"),
    [
        (1, {}, {"model": "claude-sonnet-4-5"}),
        (2, {"skillListingMaxDescChars": 120, "skillListingBudgetFraction": 0.003}, {}),
        (3, {"disableBundledSkills": True}, {"context_window": 400_000}),
    ],
)
def test_random_library_with_usage(world, seed, settings, options):
    rng = random.Random(seed)
    names = write_library(rng, [world.home / ".claude/skills", world.project / ".claude/skills"], 80)
    usage = {name: used(rng.randint(1, 50), rng.uniform(0, 40)) for name in rng.sample(names, 30)}
    write(world.home / ".claude.json", {"skillUsage": usage})
    write(world.home / ".claude/settings.json", settings)

    listing = world.confirmed(CLAUDE, **options)

    assert 0 < sum(entry.lost_to_budget for entry in listing.entries) < 80
    assert listing.budget.used <= listing.budget.limit


def test_the_suggested_fraction_makes_room(world):
    write_library(random.Random(4), [world.project / ".claude/skills"], 200)
    fix = next(entry for entry in world.predict(CLAUDE).entries if entry.lost_to_budget).reason.fix

    write(world.project / ".claude/settings.json", "{" + re.search("`(.*?)`", fix)[1] + "}")

    assert not any(entry.lost_to_budget for entry in world.predict(CLAUDE).entries)

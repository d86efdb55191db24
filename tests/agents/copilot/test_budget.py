from collections import Counter

import pytest

from support.world import write_skill

BUILTINS_COST = 444 + 325


def test_cost_counts_markup_escapes_and_utf16_units(world):
    write_skill(world.project / ".agents/skills/ab", "R&D 🚀")
    write_skill(world.home / ".agents/skills/cd", "R&D 🚀")

    listing = world.predict("copilot")

    assert [(entry.cost, entry.size) for entry in listing.listed[:2]] == [(106, 108), (103, 105)]
    assert (listing.budget.limit, listing.budget.used) == (15_000, 209 + BUILTINS_COST)


def test_first_misfit_ends_the_descriptions_and_the_fix_makes_room(world):
    for name, length in (("a", 105), ("b", 900), ("c", 1)):
        write_skill(world.project / ".agents/skills" / name, "x" * length)

    world.env["SKILL_CHAR_BUDGET"] = "199"
    assert world.states("copilot")["a"] == "name-only"
    world.env["SKILL_CHAR_BUDGET"] = "400"
    assert world.states("copilot") == {"a": "full", "b": "name-only", "c": "name-only"}
    assert "SKILL_CHAR_BUDGET=2060," in world.predict("copilot").entries[1].reason.fix
    world.env["SKILL_CHAR_BUDGET"] = "2060"
    assert {entry.state for entry in world.predict("copilot").entries} == {"full"}


@pytest.mark.parametrize(
    ("value", "limit", "notice"),
    [(" 200", 200, None), ("30,000", 30, "read as 30"), ("0", 15_000, "ignored"), ("-5", 15_000, "ignored")],
)
def test_variable(world, value, limit, notice):
    world.env["SKILL_CHAR_BUDGET"] = value

    listing = world.predict("copilot")

    assert listing.budget.limit == limit
    assert [each.reason.text.partition(" is ")[2] for each in listing.notices] == [notice] * bool(notice)


@pytest.mark.real_agent
def test_both_limits_are_met_exactly(world):
    for index in range(850):
        write_skill(world.project / f".agents/skills/s{index:04}", "x" * 51)

    listing = world.confirmed("copilot", model="gpt-5", context_window=1_000_000)

    assert listing.budget.used == 15_000
    assert Counter(entry.state for entry in listing.entries) == {"full": 100, "name-only": 708, "omitted": 44}


@pytest.mark.real_agent
def test_first_misfit_ends_the_names(world):
    world.env["SKILL_CHAR_BUDGET"] = "1,000"
    for index in range(81):
        write_skill(world.project / ".agents/skills" / f"s{index:02}".ljust(59, "x"))
    write_skill(world.project / ".agents/skills" / ("t" * 59))
    write_skill(world.project / ".agents/skills/z")

    listing = world.confirmed("copilot")

    assert len(listing.listed) == 81
    assert world.states("copilot")["z"] == "omitted"

import json
import os
import random
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.agents.codex.budget import Item, capped, fit, tokens
from skillyard.agents.listing import Budget, State
from skillyard.agents.live.standin import stand_in
from support.generated import write_library
from support.world import program, write, write_skill

DESCRIPTIONS = "features.omit_skill_descriptions = false\n"


def item(name, description=""):
    return Item(name, description, f"/r/{name}")


def test_descriptions_grow_in_turn():
    fitted = fit([item("a", "x" * 50), item("b", "xy"), item("c", "x" * 50)], ["/r"], 19, tokens)

    assert (fitted.lengths, fitted.used) == ([9, 2, 5], 19)


def test_short_line_gets_in_after_a_long_one_is_left_out():
    fitted = fit([item("a", "text"), item("b" * 30), item("c")], ["/r"], 12, tokens)

    assert fitted.lengths == [0, None, 0]


def test_absolute_paths_win_when_the_table_of_roots_costs_more():
    roots = [f"/{'folder' * 9}{number}" for number in range(9)]
    items = [Item("a", "", f"{root}/a") for root in roots * 2]

    assert fit(items, roots, 1000, tokens).items[0].path == "r0/a"
    assert fit(items, roots, 40, tokens).items[0].path == f"{roots[0]}/a"


def test_long_description_ends_in_dots():
    assert capped("記" * 1024) == "記" * 1024
    assert capped("記" * 1025) == "記" * 1021 + "..."


@given(st.lists(st.text("a é記🚀", max_size=60), max_size=8), st.integers(1, 300))
def test_used_is_what_the_lines_cost_and_is_within_the_limit(descriptions, limit):
    fitted = fit([item(str(n), text) for n, text in enumerate(descriptions)], ["/r"], limit, tokens)

    lines = [i.line(n) for i, n in zip(fitted.items, fitted.lengths, strict=True) if n is not None]
    assert sum(map(tokens, lines)) == fitted.used <= limit


@pytest.mark.parametrize(
    ("config", "options", "limit"),
    [
        ("", {}, 5440),
        ('model = "gpt-6.2-sol"', {}, 10_000),
        ('model = "gpt-6.2-sol"', {"model": "claude-opus-5"}, 10_000),
        ('model = "gpt-6.2-sol"', {"model": "gpt-99"}, 5440),
        ("", {"context_window": 1_000_000}, 17_440),
        ("", {"context_window": 1_000_000, "model": "gpt-5.5"}, 5440),
        ("model_context_window = 10", {}, 1),
        ("skills.max_context_tokens = 50_000", {"context_window": 1000}, 10_000),
    ],
)
def test_limit(world, config, options, limit):
    write(world.home / ".codex/config.toml", config)

    assert world.predict("codex", **options).budget.limit == limit


def test_names_only_is_the_default_and_no_budget_loss(world):
    write_skill(world.project / ".agents/skills/notes")

    listing = world.predict("codex")

    assert {(entry.state, entry.lost_to_budget) for entry in listing.entries} == {(State.NAME_ONLY, False)}
    assert [notice.reason.fix for notice in listing.notices] == [
        "set `omit_skill_descriptions = false` under [features]"
    ]


@pytest.mark.real_agent
@pytest.mark.parametrize(
    ("config", "options", "count", "expected"),
    [
        (DESCRIPTIONS, {}, 12, State.FULL),
        (DESCRIPTIONS, {}, 120, State.CUT),
        (DESCRIPTIONS, {"model": "gpt-5.5"}, 500, State.OMITTED),
        (DESCRIPTIONS, {"model": "openai/gpt-6.1-sol-preview"}, 200, State.CUT),
        (DESCRIPTIONS, {"context_window": 2_000_000}, 400, State.CUT),
        (DESCRIPTIONS + "skills.max_context_tokens = 20_000", {}, 200, State.CUT),
        (DESCRIPTIONS + "model_context_window = 0", {}, 60, State.CUT),
        ("skills.max_context_tokens = 700", {}, 90, State.OMITTED),
        ("skills.max_context_tokens = 60", {}, 30, State.OMITTED),
    ],
)
def test_random_library(world, config, options, count, expected):
    write(world.home / ".codex/config.toml", config)
    roots = [
        top / name for top in (world.home, world.project) for name in (".agents/skills", ".codex/skills")
    ]
    write_library(random.Random(count), roots, count)

    listing = world.confirmed("codex", **options)

    losses = [entry for entry in listing.entries if entry.lost_to_budget]
    assert expected in {entry.state for entry in listing.entries}
    assert bool(losses) == (expected is not State.FULL)
    assert all("[[skills.config]]" in entry.reason.fix for entry in losses)


@pytest.mark.real_agent
def test_windows_of_all_built_in_models_and_of_a_custom_catalogue(world):
    with stand_in() as proxy:
        env = {"PATH": os.environ["PATH"], "HOME": str(world.home), "HTTPS_PROXY": proxy.url}
        command = [program("codex"), "debug", "models"]
        printed = subprocess.run(command, cwd=world.cwd, env=env, capture_output=True, check=True)
    models = json.loads(printed.stdout)["models"]
    for model in models:
        for asked, window in ((None, model["context_window"]), (10**7, model["max_context_window"])):
            listing = world.predict("codex", model=model["slug"], context_window=asked)
            assert listing.budget.limit == window // 50

    windowless = {**models[0], "context_window": None, "max_context_window": None}
    write(world.home / ".codex/models.json", {"models": [windowless]})
    write(world.home / ".codex/config.toml", DESCRIPTIONS + 'model_catalog_json = "models.json"')
    write_library(random.Random(1), [world.project / ".agents/skills"], 40)

    assert world.confirmed("codex").budget == Budget(
        8000, 8000, "characters", "fixed, as the model has no known context window"
    )
    assert sum(len(item.shown) for item in world.ask_in_mirror("codex")) < 8000

"""Each agent's table of releases, and the predictions that follow from it."""

from itertools import pairwise

import pytest

from skillyard.agents import protocol
from skillyard.agents.listing import Entry, Scope, Sent, State
from skillyard.agents.registry import AGENTS
from skillyard.agents.releases import in_order
from support.releases import LIBRARIES, compare
from support.world import oldest_codex, skill_text, write, write_skill


@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_each_row_lies_in_the_range_and_changes_something(agent):
    releases = agent.releases
    for later, earlier in pairwise(releases.changes):
        assert in_order(later.release) >= in_order(earlier.release)
        assert later.date >= earlier.date
    traits = releases.traits
    for change in releases.changes:
        assert in_order(releases.oldest) < in_order(change.release) <= in_order(releases.newest)
        assert change.undone(traits) != traits
        traits = change.undone(traits)
    assert releases.at(releases.oldest) == releases.at("0.0.1") == traits
    assert releases.at(None) == releases.at("999.0.0") == releases.traits
    assert protocol.load(agent.id)["program"] == agent.program


@pytest.mark.parametrize(
    ("version", "is_covered"),
    [
        *[("0.159.2", True), ("0.167.0", True), ("0.172.0", True), ("0.177.4", True)],
        *[("0.99.0", False), ("0.175.0", False), ("0.177.10", False), ("0.170.0-alpha.3", False)],
    ],
)
def test_what_is_covered(version, is_covered):
    assert AGENTS["codex"].releases.covers(version) == is_covered


@pytest.mark.parametrize(
    ("agent_id", "version", "text", "shown"),
    [
        ("codex", "0.172.0", skill_text("notes", "Drafts."), "Drafts."),
        ("codex", "0.177.3", skill_text("notes", "Drafts."), None),
        ("claude-code", "2.1.299", skill_text("notes", '"<a>\\nb"'), "<a>\nb"),
        ("claude-code", "2.1.300", skill_text("notes", '"<a>\\nb"'), "&lt;a&gt; b"),
        ("claude-code", "2.1.332", "---\r\ndescription: Use: now\r\n---\r\nBody", "Body"),
        ("claude-code", "2.1.333", "---\r\ndescription: Use: now\r\n---\r\nBody", "Use: now"),
        ("claude-code", "2.1.337", skill_text("notes", '"a: b" # c', "x: [a] [b]\n"), '"a: b" # c'),
        ("claude-code", "2.1.339", skill_text("notes", '"a: b" # c', "x: [a] [b]\n"), "a: b"),
        ("gemini", "0.61.0", "\ufeff" + skill_text("notes", "Drafts."), None),
        ("gemini", "0.72.0", "\ufeff" + skill_text("notes", "Drafts."), "Drafts."),
    ],
)
def test_either_side_of_a_change(world, agent_id, version, text, shown):
    world.versions[agent_id] = version
    write(world.project / AGENTS[agent_id].skills_folder / "notes/SKILL.md", text)
    entries = world.predict(agent_id, personal=False).entries
    assert [entry.shown for entry in entries if entry.name == "notes"] == [shown]


@pytest.mark.parametrize(("version", "limit"), [("0.169.0", 5440), ("0.169.1", 10_000), ("0.177.3", 5440)])
def test_codex_budget_follows_its_default_model(world, version, limit):
    world.versions["codex"] = version
    assert world.predict("codex").budget.limit == limit


@pytest.mark.parametrize(("version", "order"), [("1.0.92", ["z", "b"]), ("1.0.102", ["b", "z"])])
def test_copilot_came_to_sort_by_name(world, version, order):
    world.versions["copilot"] = version
    write_skill(world.project / ".agents/skills/a", name="z")
    write_skill(world.project / ".agents/skills/b")
    assert [entry.name for entry in world.predict("copilot").listed[:2]] == order


@pytest.mark.parametrize(("version", "hidden"), [("1.0.92", "a"), ("1.0.102", "b")])
def test_copilot_came_to_ignore_settings_in_its_state_file(world, version, hidden):
    world.versions["copilot"] = version
    for name, file in (("a", "config.json"), ("b", "settings.json")):
        write_skill(world.project / ".agents/skills" / name)
        write(world.home / ".copilot" / file, {"disabledSkills": [name]})
    assert [name for name, state in world.states("copilot").items() if state is State.HIDDEN] == [hidden]


def test_claude_code_came_to_count_vowel_signs(world):
    write_skill(world.project / ".claude/skills/notes", "लिखें")
    costs = []
    for version in ("2.1.324", "2.1.326"):
        world.versions["claude-code"] = version
        costs.append(world.predict("claude-code").entries[0].cost)
    assert costs == [12, 13]


def test_bullets_in_a_description_are_no_skills():
    description = "Drafts notes.\n\n- after: a merge\n- loop\n"
    known = [Entry("notes", Scope.PROJECT, State.FULL, description=description)]
    request = (
        "The following skills are available for use with the Skill tool:\n\n"
        f"- notes: {description}\n- unforeseen: One\nTwo\n- loop\n\nOther text:\n- no skill"
    )
    expected = [Sent("notes", description), Sent("unforeseen", "One\nTwo"), Sent("loop", None)]
    assert AGENTS["claude-code"].headless.sent(request, known) == expected


@pytest.mark.real_agent
@pytest.mark.parametrize("library", LIBRARIES)
def test_doctor_is_right_about_the_oldest_codex(world, library):
    view, found = compare(world, "codex", oldest_codex().parent, LIBRARIES[library])
    assert (view["version"], view["verified"], found) == (AGENTS["codex"].releases.oldest, True, [])

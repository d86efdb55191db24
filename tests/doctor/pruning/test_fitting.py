import json
import random

import pytest

from skillyard.agents.registry import AGENTS
from support.cli import run
from support.generated import write_library
from support.snapshot import snapshot
from support.transcripts import write_use
from support.world import link, write, write_skill


def library(world, used_count, count=150):
    """Returns the names of the skills in use."""
    rng, root = random.Random(7), world.project / ".agents/skills"
    names = write_library(rng, [root], count, words=(20, 90))
    link(world.project / ".claude/skills", root)
    write(world.home / ".gemini/trustedFolders.json", {str(world.project): "TRUST_FOLDER"})
    used = rng.sample(names, used_count)
    write_use(world.home, world.project, names, used)
    return used


def fit(world, *options):
    return run(world.project, "fit", "--format=json", *options).json["agents"]


def in_full(world, agent_id):
    return {name for name, state in world.states(agent_id).items() if state == "full"}


@pytest.mark.real_agent
def test_every_real_listing_of_150_skills_is_as_disable_and_fit_promised(world):
    """One test for both, since the agents are slow to start."""
    used, switched = library(world, 20), {}
    for name, how in {"off": [], "manual": ["--manual-only"], "bare": ["--name-only"], "back": []}.items():
        write_skill(world.project / ".agents/skills" / f"is-{name}")
        switched[f"is-{name}"] = run(world.project, "disable", f"is-{name}", "-g", "--format=json", *how).json
    switched["is-back"] = run(world.project, "enable", "is-back", "-g", "--format=json").json
    promised = fit(world, "--apply", "--global")
    assert [name for name, one in promised.items() if one["edits"]] == ["claude-code", "codex", "copilot"]
    for agent_id in AGENTS:
        sent, listed = dict(world.ask(agent_id)), promised[agent_id]["after"]["skills"]
        assert sent.keys() == {skill["name"] for skill in listed}
        own = [skill for skill in listed if not skill["builtin"]]
        assert [sent[skill["name"]] for skill in own] == [skill["shown"] for skill in own]
        assert {skill["name"] for skill in own if skill["state"] == "full"} >= {*used, "is-back"}
        hidden = {name for name, one in switched.items() if one["agents"][agent_id]["after"] == "hidden"}
        assert switched.keys() - sent.keys() == hidden
        assert hidden == {"is-off"} | ({"is-manual"} if AGENTS[agent_id].manual_only_switch else set())
        assert (sent["is-bare"] is None) == (agent_id == "claude-code")


def test_it_applies_only_on_request_and_can_be_undone(world):
    used = library(world, 10, count=90)
    before = snapshot(world.project)
    assert "Add --apply" in run(world.project, "fit", "--yes").out
    assert snapshot(world.project) == before
    run(world.project, "fit", "--apply")
    assert in_full(world, "claude-code") >= set(used)
    assert not (world.home / ".codex").exists()
    assert fit(world)["claude-code"]["edits"] == []
    run(world.project, "undo")
    assert snapshot(world.project) == before


def test_no_demotion_is_needless(world):
    used = library(world, 5, count=60)
    demoted = [one["name"] for one in fit(world, "--apply", "-g", "--agent=copilot")["copilot"]["demoted"]]
    assert demoted
    assert in_full(world, "copilot") >= set(used)
    for name in demoted:
        write(world.home / ".copilot/settings.json", {"disabledSkills": [n for n in demoted if n != name]})
        assert not in_full(world, "copilot") >= set(used)


def test_it_says_what_needs_global_and_what_is_out_of_reach(world):
    library(world, 45, count=55)
    outcome = run(world.project, "fit", "--agent=codex", "--agent=copilot")
    assert outcome.status == 1
    assert "with --global" in outcome.out
    copilot = fit(world, "-g", "--agent=copilot")["copilot"]
    assert "SKILL_CHAR_BUDGET" in copilot["short"][0]["fix"]


def test_the_suggested_cuts_make_room(world):
    root = world.project / ".agents/skills"
    lengths = {f"skill-{number:02}": 300 + 20 * number for number in range(25)}
    for name, length in lengths.items():
        write_skill(root / name, "x" * length)
    cuts = fit(world, "-g", "--agent=copilot")["copilot"]["shorten"]
    assert cuts[0]["name"] == "skill-24"
    for cut in cuts:
        write_skill(root / cut["name"], "x" * (cut["length"] - cut["by"]))
    assert in_full(world, "copilot") == lengths.keys()


def test_unknown_use_is_demoted_only_when_asked(world):
    used = library(world, 3, count=90)
    next(world.home.glob(".claude/projects/*/*")).unlink()
    cautious = fit(world, "--agent=claude-code")["claude-code"]
    assert (cautious["demoted"], cautious["short"]) == ([], [])
    assert cautious["after"]["limit"] > cautious["before"]["limit"]
    bold = fit(world, "--agent=claude-code", "--demote-unknown", *(f"--keep={name}" for name in used))
    assert bold["claude-code"]["after"]["limit"] == cautious["before"]["limit"]
    assert {one["name"] for one in bold["claude-code"]["demoted"]}.isdisjoint(used)
    assert bold["claude-code"]["demoted"]


def test_a_trusted_project_holds_codexs_settings(world):
    used = library(world, 5, count=60)
    user = write(
        world.home / ".codex/config.toml",
        f'[projects.{json.dumps(str(world.project))}]\ntrust_level = "trusted"\n',
    )
    before = user.read_bytes()
    assert run(world.project, "fit", "--apply", "--agent=codex").status == 0
    assert in_full(world, "codex") >= set(used)
    assert user.read_bytes() == before


def test_a_demoted_skill_that_is_now_used_comes_back(world):
    write_skill(world.project / ".claude/skills/back")
    run(world.project, "disable", "back", "--name-only")
    write_use(world.home, world.project, ["back"], ["back"])
    run(world.project, "fit", "--apply")
    assert in_full(world, "claude-code") == {"back"}

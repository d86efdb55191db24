"""`usage` on logs that the real agents write."""

import pytest

from support.cli import run
from support.logging_agents import converse_on_record, running
from support.scripted_model import Call, reading, steps
from support.snapshot import snapshot
from support.world import link, write_skill

pytestmark = pytest.mark.real_agent


@pytest.fixture
def world(world):
    for name in ("chosen", "typed", "idle", "delegated", "opened"):
        folder = write_skill(world.project / ".agents/skills" / name, f"Is {name}.").parent
        link(world.project / ".claude/skills" / name, folder)
    world.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    return world


def usage(world, agent_id):
    """The calls of each skill that has any, and the whole report."""
    before = snapshot(world.home)
    report = run(world.project, "usage", "--format=json", f"--agent={agent_id}", env=world.env).json
    assert snapshot(world.home) == before
    assert report["agents"][agent_id]["skipped_lines"] == 0
    skills = {skill["name"]: skill for skill in report["skills"]}
    assert skills["idle"]["verdict"] == "never-used"
    assert skills["opened"]["verdict"] == ("used" if agent_id == "codex" else "unknown")
    calls = {name: (one["explicit"], one["chosen"]) for name, one in skills.items() if one["calls"]}
    return calls, skills["idle"]["agents"][agent_id]


def opening(world, agent_id):
    return reading(agent_id, world.project / ".agents/skills/opened/SKILL.md")


def tokens_of_idle(world, agent_id, requests):
    listing = world.predict(agent_id)
    size = next(entry.size for entry in listing.entries if entry.name == "idle")
    return pytest.approx(size * requests / listing.bytes_per_token, abs=1)


def test_claude_code_with_a_subagent_and_a_forked_conversation(world):
    task = {"description": "Helps", "prompt": "the-subtask", "subagent_type": "general-purpose"}
    main = steps(
        Call("Skill", {"skill": "chosen"}),
        Call("Skill", {"skill": "missing"}),
        Call("Agent", task | {"run_in_background": False}),
    )
    sub = steps(Call("Skill", {"skill": "delegated"}), opening(world, "claude-code"))
    requests = converse_on_record(
        world, "claude-code", lambda one: (main if "/typed" in one.text else sub)(one), "/typed now"
    )
    requests += converse_on_record(world, "claude-code", steps(), options=["--continue", "--fork-session"])
    assert len(list(world.home.glob(".claude/projects/*/*.jsonl"))) == 2

    calls, idle = usage(world, "claude-code")
    assert calls == {"chosen": (0, 1), "typed": (1, 0), "delegated": (0, 1)}
    assert idle["logged_tokens"] == tokens_of_idle(world, "claude-code", len(requests))


def test_codex_in_a_moved_home(world):
    world.env["CODEX_HOME"] = str(world.home / "moved")
    commands = (
        "sed -n 1,2p .agents/skills/chosen/SKILL.md",
        "sed -n 3,9p .agents/skills/chosen/SKILL.md",
        "cat .agents/skills/typed/SKILL.md",
        "cat .agents/skills/delegated/SKILL.md; touch done",
        "cat idle/SKILL.md",
        "cat .agents/skills/opened/SKILL.md",
        "ls .agents/skills/idle/SKILL.md",
    )
    requests = converse_on_record(
        world, "codex", steps(*(running("codex", one) for one in commands)), "$typed"
    )

    calls, idle = usage(world, "codex")
    assert calls == {"opened": (0, 1), "chosen": (0, 1), "typed": (1, 0), "delegated": (0, 1)}
    assert idle["logged_tokens"] == tokens_of_idle(world, "codex", len(requests))


@pytest.mark.parametrize(
    ("agent_id", "tool", "key", "prompt", "options", "tokens"),
    [
        ("copilot", "skill", "skill", "hello", [], "logged_tokens"),
        ("gemini", "activate_skill", "name", "hello", [], "modelled_tokens"),
        ("opencode", "skill", "name", "now", ["--command=typed"], "modelled_tokens"),
    ],
)
def test_agents_with_a_skill_tool(world, agent_id, tool, key, prompt, options, tokens):
    script = steps(Call(tool, {key: "chosen"}), Call(tool, {key: "missing"}), opening(world, agent_id))
    requests = converse_on_record(world, agent_id, script, prompt, options)

    calls, idle = usage(world, agent_id)
    assert calls == {"chosen": (0, 1)} | ({"typed": (1, 0)} if options else {})
    assert idle[tokens] == tokens_of_idle(world, agent_id, len(requests))

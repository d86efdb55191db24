"""Cursor and VS Code cannot be run here, so these hold Skillyard to what their documentation says."""

import pytest

from skillyard import hook
from skillyard.agents.editors import READERS
from support.cli import run
from support.hooking import added_to, connect
from support.workspaces import use_agents, write_memory, write_rule
from support.world import write, write_skill

LONG = "Annotate every function that you add.\n\nAnnotate the private ones as well.\n"
CURSOR = ".cursor/rules/skillyard/typed.mdc"
CLAUDE = ".claude/rules/skillyard/typed.md"
GITHUB = ".github/instructions/skillyard/typed.instructions.md"


def synced(project, *agents):
    if agents:
        use_agents(project, *agents)
    write_rule(project, "always", "Never log tokens.\n")
    write_rule(project, "typed", LONG, paths=["*.{py,pyi}"])
    outcome = run(project, "sync")
    assert outcome.status == 0, outcome
    return outcome


@pytest.mark.parametrize(
    ("agents", "files"),
    [
        ((), [CLAUDE]),
        (("cursor",), [CURSOR]),
        (("vscode",), [GITHUB]),
        (("copilot", "vscode", "cursor"), [CURSOR, GITHUB]),
        (tuple(READERS), [CURSOR, CLAUDE]),
    ],
)
def test_each_gets_one_copy_in_a_format_that_it_reads(world, agents, files):
    synced(world.project, *agents)
    assert [name for name in (CURSOR, CLAUDE, GITHUB) if (world.project / name).exists()] == files
    outcome = run(world.project, "doctor", "--check", "--format=json")
    assert outcome.status == 0
    for agent in agents:
        entries = outcome.json["agents"][agent]["instructions"]
        rules = [(one["state"], one["copies"]) for one in entries if one["kind"] == "rule"]
        assert rules == [("full", 1), ("deferred", 0)], agent
    assert run(world.project, "sync", "--check").status == 0


def test_cursors_file_has_its_keys_and_goes_when_cursor_does(world):
    synced(world.project, "cursor", "copilot")
    text = (world.project / CURSOR).read_text()
    assert text.startswith("---\nglobs: **/*.py,**/*.pyi\nalwaysApply: false\n---\n")
    synced(world.project, "copilot")
    assert not (world.project / CURSOR).exists()


def test_a_rule_that_is_not_compiled_fails_the_check(world):
    synced(world.project, "cursor")
    write_rule(world.project, "later", "Be kind.\n")
    outcome = run(world.project, "doctor", "--check")
    assert (outcome.status, "Check failed: 1 problem" in outcome.out) == (1, True)


def test_a_second_copy_for_vs_code_is_named_with_its_fix(world):
    write(world.project / "CLAUDE.md", "For Claude.\n")
    outcome = synced(world.project, "claude-code", "codex", "vscode")
    assert "make CLAUDE.md a link to AGENTS.md" in outcome.out + outcome.err


def test_doctor_tells_which_skills_they_find(world):
    for folder in (
        ".agents/skills/both",
        ".cursor/skills/own",
        ".github/skills/hub",
        "api/.agents/skills/deep",
    ):
        write_skill(world.project / folder)
    found = run(world.project, "doctor", "--agent=cursor", "--agent=vscode", "--format=json").json["agents"]
    assert {agent: {s["name"]: s["state"] for s in one["skills"]} for agent, one in found.items()} == {
        "cursor": {"both": "full", "own": "full", "deep": "deferred", "hub": "unseen"},
        "vscode": {"both": "full", "hub": "full", "own": "unseen", "deep": "unseen"},
    }
    assert "from its documentation" in run(world.project, "doctor", "--agent=cursor").out
    listed = run(world.project, "list", "--agent=cursor", "--format=json").json["skills"]
    assert {one["name"]: one["agents"]["cursor"] for one in listed}["own"] == "full"
    assert "VS Code  does not find it" in run(world.project, "why", "own", "--agent=vscode").out
    assert "skillyard import" not in run(world.project, "why", "own").out


def test_commands_work_in_a_project_for_editors_alone(world):
    write_skill(world.top / "source/notes")
    assert run(world.project, "init", "--agent=cursor", "--yes").status == 0
    assert run(world.project, "add", str(world.top / "source"), "--agent=vscode", "--yes").status == 0
    assert not (world.project / ".claude").exists()
    for command in "lint", "doctor", "status", "sync", "list", "agents":
        assert run(world.project, command).status == 0, command
    assert "doctor --agent cursor" in run(world.project, "connect", "--agent=cursor").err


@pytest.mark.parametrize("agent_id", ["claude-code", "copilot"])
@pytest.mark.parametrize("event", ["UserPromptSubmit", "PreToolUse", "PostToolUse", "beforeSubmitPrompt"])
def test_the_hook_says_nothing_to_them(world, agent_id, event):
    write_memory(world.project, "cents", "Amounts are in cents.")
    connect(world, agent_id)
    call = {"prompt": "::gone", "cwd": str(world.project), "tool_input": {"command": "cat ./a.py"}}
    for sender in (
        {"hook_event_name": event, "cursor_version": "2.4", "workspace_roots": [str(world.project)]},
        {"hook_event_name": event, "timestamp": "2026-01-01T00:00:00Z", "session_id": "one"},
        {"hookEventName": event, "timestamp": "2026-01-01T00:00:00Z", "sessionId": "one"},
    ):
        assert hook.answer(agent_id, call | sender) == {}
    assert "cents" in added_to(world, "hello", agent_id)

import os
from pathlib import Path

import pytest

from skillyard.agents.registry import AGENTS
from support.cli import run
from support.workspaces import use_agents, write_rule
from support.world import PROGRAMS, program, write

LONG = "Annotate every function that you add.\n\nAnnotate the private ones as well.\n"


def report(world, *options):
    return run(world.cwd, "doctor", "--format=json", *options)


def states(world, outcome, agent_id):
    entries = outcome.json["agents"][agent_id]["instructions"]
    return {
        Path(os.path.relpath(e["path"], world.project)).as_posix(): (e["state"], e["copies"]) for e in entries
    }


def kinds(outcome):
    found = (one for one in outcome.json["problems"] if one["kind"] != "notice")
    return [(one["kind"], one["agents"], one["rules"], one["fails_check"]) for one in found]


@pytest.fixture
def shop(world):
    write(world.project / "AGENTS.md", "These are the ways of our shop.\n")
    write(world.project / "CLAUDE.md", "@AGENTS.md\n")
    write(world.project / "api/AGENTS.md", "These are the ways of the API.\n")
    write(world.project / ".github/copilot-instructions.md", "This is for Copilot alone.\n")
    write_rule(world.project, "always", "Never log tokens or passwords.\n")
    write_rule(world.project, "typed", LONG, paths=["*.py"])
    assert run(world.project, "sync").status == 0


def test_each_agent_has_its_files_and_rules_with_their_states(world, shop):
    outcome = report(world, "--check")
    assert (
        states(world, outcome, "codex").items()
        >= {
            "AGENTS.md": ("full", 1),
            "CLAUDE.md": ("unseen", 0),
            "api/AGENTS.md": ("unseen", 0),
            ".agents/rules/always.md": ("full", 1),
            ".agents/rules/typed.md": ("deferred", 0),
        }.items()
    )
    copilot = states(world, outcome, "copilot")
    assert (copilot["AGENTS.md"], copilot["api/AGENTS.md"]) == (("full", 2), ("deferred", 0))
    assert states(world, outcome, "claude-code")[".claude/rules/skillyard/typed.md"] == ("deferred", 0)
    assert (outcome.status, kinds(outcome)) == (0, [("doubled", ["copilot"], ["always"], False)])
    codex = outcome.json["agents"]["codex"]
    size = (world.project / "AGENTS.md").stat().st_size
    assert size / 5 < sum(entry["tokens"] for entry in codex["instructions"]) < size / 3
    assert codex["builtin_tokens"] == codex["tokens"] > 0
    assert "AGENTS.md (2 times)" in run(world.project, "doctor").out


def test_the_check_fails_on_a_rule_that_is_not_compiled_or_broken_but_not_on_a_private_one(world):
    write(world.project / ".gitignore", "mine.md\nCLAUDE.local.md\n")
    write(world.project / "CLAUDE.local.md", "Mine.")
    write_rule(world.project, "mine")
    outcome = report(world, "--check")
    assert (outcome.status, states(world, outcome, "claude-code")) == (0, {})
    write_rule(world.project, "a")
    write_rule(world.project, "b", path="*.py")
    outcome = report(world, "--check")
    assert outcome.status == 1
    assert kinds(outcome) == [("rule-broken", [], [], True), ("rule-lost", list(AGENTS), ["a"], True)]


def test_the_check_fails_on_a_rule_that_is_cut_until_the_limit_is_raised(world):
    use_agents(world.project, "codex")
    write_rule(world.project, "a", "Filler. " * 4100)
    run(world.project, "sync")
    outcome = report(world, "--check")
    assert kinds(outcome) == [("rule-cut", ["codex"], ["a"], True)]
    assert states(world, outcome, "codex") == {"AGENTS.md": ("cut", 1), ".agents/rules/a.md": ("cut", 0)}
    write(world.project / ".codex/config.toml", "project_doc_max_bytes = 65536\n")
    assert report(world, "--check").status == run(world.project, "sync").status == 0


def test_the_page_shows_them_without_what_is_personal(world, shop):
    write(world.home / ".claude/CLAUDE.md", "Mine.")
    page = world.top / "page.html"
    assert run(world.project, "doctor", "--html", page).status == 0
    section = page.read_text(encoding="utf-8").partition("Instructions at the start")[2]
    assert ".agents/rules/typed.md" in section
    assert "2 times" in section
    assert "~/.claude" not in section


@pytest.mark.real_agent
@pytest.mark.parametrize("agent_id", AGENTS)
def test_the_real_agent_agrees(world, shop, agent_id, monkeypatch):
    program(agent_id)
    monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    for name in (
        ".claude/CLAUDE.md",
        ".codex/AGENTS.md",
        ".gemini/GEMINI.md",
        ".copilot/instructions/a.instructions.md",
    ):
        write(world.home / name, f"These are my own ways, in {name}.\n")
    write(world.home / ".codex/config.toml", "project_doc_max_bytes = 250\n")
    write(world.project / ".gemini/settings.json", {"context": {"fileName": ["AGENTS.md"]}})
    write(world.project / "opencode.json", {"instructions": [".github/copilot-instructions.md"]})
    live = report(world, "--live", f"--agent={agent_id}").json["agents"][agent_id]["live"]
    assert (live["failure"], live["differences"]) == (None, [])


@pytest.mark.real_agent
def test_a_wrong_prediction_shows(world, shop, monkeypatch):
    program("codex")
    monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")
    wrong = AGENTS["codex"].instructions._replace(also=(".github/copilot-instructions.md",))
    monkeypatch.setitem(vars(AGENTS["codex"]), "instructions", wrong)
    outcome = run(world.project, "doctor", "--live", "--agent=codex")
    assert outcome.status == 1
    assert '"This is for Copilot alone." is sent 0 times' in outcome.out


@pytest.mark.real_agent
def test_codex_loads_nothing_in_a_folder_that_is_marked_untrusted(world, shop, monkeypatch):
    program("codex")
    monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")
    write(world.home / ".codex/config.toml", f"[projects.'{world.project}']\ntrust_level = 'untrusted'\n")
    outcome = report(world, "--live", "--agent=codex")
    assert (outcome.status, states(world, outcome, "codex")["AGENTS.md"]) == (0, ("unseen", 0))

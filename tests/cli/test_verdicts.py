"""Misread, manual-only and replacing skills get the same verdict wherever they are shown."""

import re

import pytest

from support.cli import run
from support.world import link, write_skill


@pytest.fixture
def add_skill(world, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")

    def add(name, *args, **options):
        file = write_skill(world.project / ".agents/skills" / name, *args, **options)
        link(world.project / ".claude/skills" / name, file.parent)

    return add


def test_a_misread_skill_is_never_shown_as_full(world, add_skill):
    add_skill("tell", "Tells #general the news")
    add_skill("sound", "Drafts notes.")
    skills = run(world.project, "doctor", "--format=json").json["agents"]["gemini"]["skills"]
    found = {s["name"]: (s["state"], s["misread"]) for s in skills if not s["builtin"]}
    assert found == {"tell": ("full", True), "sound": ("full", False)}
    assert re.search(r"^tell .* misread$", run(world.project, "list", "--agent=gemini").out, re.MULTILINE)
    assert re.search(r"Gemini CLI \S+ +1 +1 +0", run(world.project, "doctor").out)
    why = run(world.project, "why", "tell", "--agent=gemini").out
    assert ("misread: " in why, 'lost     " #general the news"' in why) == (True, True)
    run(world.project, "doctor", "--html=page.html")
    page = (world.project / "page.html").read_text(encoding="utf-8")
    assert ('class="state misread"' in page, "Tells<del> #general the news</del>" in page) == (True, True)


def test_a_manual_only_skill_is_reported_where_the_model_can_still_start_it(world, add_skill):
    add_skill("deploy", extra="disable-model-invocation: true\n")
    outcome = run(world.project, "doctor", "--check", "--format=json")
    [problem] = [problem for problem in outcome.json["problems"] if problem["skills"]]
    assert (outcome.status, problem["kind"]) == (0, "still-starts")
    assert {"codex", "gemini"} <= set(problem["agents"])
    assert {"claude-code", "copilot"}.isdisjoint(problem["agents"])
    assert "remove that field" not in outcome.out + run(world.project, "why", "deploy").out


def test_a_skill_that_replaces_a_built_in_one_is_said_to(world):
    write_skill(world.top / "source/code-review")
    added = run(world.project, "add", str(world.top / "source")).out
    assert "replaces the built-in skill of that name in Claude Code" in added
    assert "no longer shows" not in added
    assert "replaces the built-in skill" in run(world.project, "why", "code-review").out
    assert "code-review: replaces a built-in skill of Claude Code" in run(world.project, "doctor").out

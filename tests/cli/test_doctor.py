import os
import shlex
import shutil

import pytest

from skillyard.agents.registry import AGENTS
from support.cli import run, run_process
from support.snapshot import snapshot
from support.world import PROGRAMS, REPOSITORY, link, program, skill_text, write, write_skill


@pytest.fixture(autouse=True)
def trusted(monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")


def shared_skill(folder, name, *args, **options):
    """A skill where all five agents find it."""
    file = write_skill(folder / ".agents/skills" / name, *args, **options)
    link(folder / ".claude/skills" / name, file.parent)
    return file


def states(folder, name, *arguments):
    agents = run(folder, "doctor", "--format", "json", *arguments).json["agents"]
    return {
        agent: [s["state"] for s in view["skills"] if s["name"] == name] for agent, view in agents.items()
    }


def problems(folder, *arguments):
    found = run(folder, "doctor", "--format", "json", *arguments).json["problems"]
    return [(p["kind"], p["skills"], p["agents"]) for p in found if p["kind"] != "notice"]


def test_json(world):
    file = shared_skill(world.project, "notes", "Drafts <notes>.")

    agents = run(world.top, "doctor", "project", "--format", "json").json["agents"]

    assert list(agents) == list(AGENTS)
    assert agents["copilot"]["budget"].items() >= {"limit": 15000, "unit": "characters"}.items()
    expected = {
        "name": "notes",
        "path": str(file),
        "builtin": False,
        "state": "full",
        "shown": "Drafts <notes>.",
    }
    assert agents["copilot"]["skills"][0].items() >= {**expected, "reason": None}.items()
    assert [skill["builtin"] for skill in agents["copilot"]["skills"]] == [False, True, True]


def test_the_example_project(world):
    shutil.copytree(REPOSITORY / "examples/shop", world.project, symlinks=True, dirs_exist_ok=True)
    assert problems(world.project) == [
        ("switch-lost", ["deploy"], ["claude-code", "codex", "copilot", "opencode"]),
        ("faulty", ["review-migration"], ["copilot"]),
        ("unseen", ["translate-copy"], ["claude-code"]),
        ("rule-lost", [], ["claude-code", "codex", "copilot", "gemini", "opencode"]),  # it has had no sync
        ("still-starts", ["deploy"], ["gemini"]),
        ("missing-server", ["triage-ticket"], ["codex"]),
    ]
    write(world.home / ".codex/config.toml", '[mcp_servers.helpdesk]\ncommand = "helpdesk"\n')
    assert "missing-server" not in [kind for kind, _, _ in problems(world.project)]


def test_a_copy_serves_as_well_as_a_link(world):
    for folder in (".agents", ".claude"):
        write_skill(world.project / folder / "skills/notes")
    assert states(world.project, "notes")["claude-code"] == ["full"]
    assert states(world.project, "notes")["gemini"] == ["full"]
    assert problems(world.project) == []
    assert run(world.project, "doctor").out.startswith("1 skill in this project")


def test_a_skill_of_a_subfolder_is_no_problem(world):
    shared_skill(world.project / "web", "notes")
    assert states(world.project, "notes") == {
        **{agent: ["unseen"] for agent in AGENTS},
        "claude-code": ["deferred"],
    }
    assert run(world.project, "doctor", "--check").status == 0
    assert states(world.project / "web", "notes")["gemini"] == ["full"]


def test_many_faults_of_one_kind_leave_room_for_the_others(world):
    for number in range(30):
        shared_skill(world.project, f"typo-{number}", "Use when: tagging")
    write_skill(world.project / "skills/stray")
    out = run(world.project, "doctor").out
    assert "stray: not seen by" in out
    assert len(out.splitlines()) < 40
    assert "typo-29" in run(world.project, "doctor", "--verbose").out


def test_the_commands_that_it_suggests_work_from_here(world):
    shared_skill(world.home, "mine", "Use when: tagging")
    write_skill(world.top / "other/skills/stray")
    [fix] = [
        problem["fix"]
        for problem in run(world.project, "doctor", "--format", "json").json["problems"]
        if problem["kind"] == "faulty"
    ]
    assert run(world.project, *shlex.split(fix)[1:]).status == 0
    assert problems(world.project) == []

    why = run(world.project, "doctor", "../other").out.split("skillyard ")[-1]
    assert run(world.project, *shlex.split(why)).out.startswith("stray")


def test_what_if(world):
    def limits(*arguments):
        agents = run(world.project, "doctor", "--format", "json", *arguments).json["agents"]
        return agents["claude-code"]["budget"]["limit"], agents["codex"]["budget"]["limit"]

    assert limits() == (30_000, 5440)
    assert limits("--model", "claude-sonnet-4-5") == (8000, 5440)
    assert limits("--context-window", "100000") == (3000, 2000)


class TestCheck:
    def test_fails_only_for_the_agents_of_the_project(self, world):
        write_skill(world.project / ".agents/skills/notes")
        assert run(world.project, "doctor", "--check").status == 1
        assert run(world.project, "doctor").status == 0
        write(world.project / "skillyard.toml", 'agents = ["codex", "gemini"]')
        assert run(world.project, "doctor", "--check").status == 0

    def test_fails_for_a_dropped_skill(self, world):
        shared_skill(world.project, "notes", "Use when: tagging")
        assert run(world.project, "doctor", "--check").status == 1
        assert run(world.project, "doctor", "--check", "--agent", "codex").status == 0

    def test_ignores_what_is_personal(self, world):
        shared_skill(world.project, "notes")
        shared_skill(world.home, "mine", "Use when: tagging")
        write(world.home / ".codex/config.toml", "broken = [")
        assert run(world.project, "doctor", "--check", env={"SKILL_CHAR_BUDGET": "1"}).status == 0

    def test_ignores_the_home_above_a_project_without_git(self, world):
        shared_skill(world.home / "code", "notes")
        write_skill(world.home / ".claude/skills/mine")
        outcome = run(world.home / "code", "doctor", "--check")
        assert (outcome.status, "mine" in outcome.out) == (0, False)

    @pytest.mark.parametrize(
        ("folder", "status"),
        [("tests/fixtures", 0), ("plugin/skills", 0), ("skills", 1), ("docs", 1), (".agents/skills/test", 1)],
    )
    def test_passes_skills_that_are_not_for_use_here(self, world, folder, status):
        write(world.project / "plugin/.claude-plugin/plugin.json", {"name": "ours"})
        write_skill(world.project / folder / "notes")
        outcome = run(world.project, "doctor", "--check")
        assert (outcome.status, "sample's skills: notes" in outcome.out) == (status, status == 0)

    def test_fails_for_a_skill_without_a_folder(self, world):
        write(world.project / ".claude/skills/notes.md", skill_text("notes"))
        outcome = run(world.project, "doctor", "--check")
        assert (outcome.status, "move it to notes/SKILL.md" in outcome.out) == (1, True)

    @pytest.mark.parametrize(
        ("description", "extra"), [("Tells #general", ""), ("Ships.", "disable_model_invocation: true\n")]
    )
    def test_fails_for_every_error_that_it_prints(self, world, description, extra):
        shared_skill(world.project, "notes", description, extra=extra)
        outcome = run(world.project, "doctor", "--check")
        assert (outcome.status, "error" in outcome.out, "Check passed" in outcome.out) == (1, True, False)

    def test_fails_for_a_full_budget_whatever_the_user_has_raised(self, world):
        for number in range(20):
            shared_skill(world.project, f"notes-{number}", "n" * 1000)
        outcome = run(
            world.project, "doctor", "--check", "--agent", "copilot", env={"SKILL_CHAR_BUDGET": "99999"}
        )
        assert outcome.status == 1
        assert "description cut or lost in Copilot CLI" in outcome.out

    def test_passes_a_skill_that_is_hidden_on_purpose(self, world):
        shared_skill(world.project, "deploy", extra="disable-model-invocation: true\n")
        assert run(world.project, "doctor", "--check").status == 0


@pytest.mark.parametrize(
    "path",
    [
        ".claude/settings.json",
        ".codex/config.toml",
        ".copilot/settings.json",
        ".gemini/settings.json",
        ".config/opencode/opencode.json",
    ],
)
def test_a_broken_settings_file_is_named_and_hides_nothing(world, path):
    shared_skill(world.project, "notes")
    settings = write(world.home / path, "{ not = valid")
    report = run(world.project, "doctor", "--format", "json").json
    assert str(settings) in [problem["path"] for problem in report["problems"]]
    assert all(states(world.project, "notes").values())


@pytest.mark.real_agent
class TestLive:
    @pytest.fixture(autouse=True)
    def pinned_programs(self, monkeypatch):
        for agent_id in AGENTS:
            program(agent_id)
        monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")

    def test_all_five_agree_and_nothing_is_touched(self, world):
        shared_skill(world.project, "notes")
        shared_skill(world.home, "mine", "Use when: tagging")
        write(world.project / ".claude/skills/near/skill.md", skill_text("near"))
        before = snapshot(world.home, world.project)

        outcome = run(world.project, "doctor", "--live", "--format", "json")

        for agent_id, view in outcome.json["agents"].items():
            assert view["installed_version"] == AGENTS[agent_id].version
            assert (view["live"]["failure"], view["live"]["differences"]) == (None, [])
            assert view["live"]["listed"] >= 2
        assert outcome.status == 0
        assert snapshot(world.home, world.project) == before

    def test_a_difference_is_shown(self, world):
        """An agent that has changed is played by the real one, started with another setting."""
        shared_skill(world.project, "notes", "Drafts notes.")
        changed = write(
            world.top / "bin/codex",
            f'#!/bin/sh\nexec {program("codex")} --disable omit_skill_descriptions "$@"',
        )
        changed.chmod(0o755)
        env = {"PATH": f"{changed.parent}{os.pathsep}{os.environ['PATH']}"}

        outcome = run(world.project, "doctor", "--live", "--agent", "codex", env=env)

        assert outcome.status == 1
        assert (
            'predicted: listed without a description\n    really:    listed as "Drafts notes."' in outcome.out
        )


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete a folder that is in use")
def test_a_working_folder_that_was_deleted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    outcome = run_process(None, "doctor")
    assert (outcome.status, "no longer exists" in outcome.err) == (2, True)


def test_live_without_an_agent(world):
    outcome = run(world.project, "doctor", "--live", env={"PATH": str(world.top)})
    assert outcome.status == 2
    assert "PATH lacks `claude`" in outcome.err

"""`list`, `show`, `agents`, and what all commands share."""

import pytest

from skillyard.cli import app
from support.cli import run
from support.world import write, write_skill


@pytest.fixture
def notes(world):
    folder = write_skill(world.project / ".agents/skills/notes", "d" * 35, body="b" * 400).parent
    write(folder / "references/style.md", "r" * 4000)
    write(folder / "logo.png", b"\0" * 9000)


def test_list_gives_the_cost_of_each_level(world, notes):
    [skill] = run(world.project, "list", "--format", "json").json["skills"]
    assert skill["tokens"] == {"listing": 10, "body": 100, "resources": 1000}
    assert (
        skill["agents"].items() >= {"claude-code": "unseen", "codex": "name-only", "copilot": "full"}.items()
    )
    assert run(world.project, "list").out.splitlines()[1].split()[:5] == [
        "notes",
        "project",
        "10",
        "100",
        "1,000",
    ]


def test_show(world, notes):
    [skill] = run(world.project, "show", "notes", "--format", "json").json["skills"]
    assert skill["agents"]["claude-code"]["tokens"]["listing"] == 0
    assert skill["agents"]["copilot"]["tokens"]["listing"] == round((94 + 5 + 35) / 4)
    assert "logo.png             9,000  binary" in run(world.project, "show", "notes").out


def test_agents_marks_the_unverified(world):
    agents = run(world.project, "agents", "--format", "json").json["agents"]
    assert [agent["verified"] for agent in agents] == [True] * 5 + [False] * 11
    assert "Kiro  unverified" in run(world.project, "agents").out


@pytest.mark.parametrize("command", [name for names in app.COMMANDS_BY_TASK.values() for name in names])
def test_every_command_has_help(world, command):
    assert f" {command} " in run(world.project, "--help").out
    assert run(world.project, command, "--help").out.startswith("Usage:")


def test_a_bug_exits_3_without_a_traceback(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("skillyard.cli.commands.lint.lint", lambda *arguments: 1 / 0)
    monkeypatch.setattr("sys.argv", ["skillyard", "lint"])
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(SystemExit, match="3"):
        app.run()
    assert "Traceback" not in capsys.readouterr().err
    assert "Traceback" in next(tmp_path.glob("skillyard-*.log")).read_text()

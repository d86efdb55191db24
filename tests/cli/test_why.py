import os

import pytest

from support.cli import run
from support.world import link, skill_text, write, write_skill


def breaks(folder, name, agent):
    [skill] = run(folder, "why", name, "--agent", agent, "--format", "json").json["skills"]
    return [link for link in skill["agents"][agent]["chain"] if not link["holds"]]


def test_text(world):
    write_skill(world.project / ".claude/skills/deploy", '"Deploys" it', "disable-model-invocation: true\n")
    out = run(world.project, "why", "deploy").out
    assert "Claude Code    misread: the model can start this manual-only skill\n" in out
    assert '.claude/skills/deploy/SKILL.md:3:14\n               3 | description: "Deploys" it\n' in out
    assert "NO  found    .claude/skills is not searched\n" in out


def test_points_at_the_line_of_a_setting(world):
    write_skill(world.project / ".claude/skills/notes")
    settings = write(
        world.home / ".claude/settings.json", {"skillOverrides": {"other": "on", "notes": "off"}}
    )
    [broken] = breaks(world.project, "notes", "claude-code")
    assert (broken["stage"], broken["path"], broken["line"]) == ("allowed", str(settings), 4)


@pytest.mark.parametrize("path", [".agents/skills/notes/", ".agents/skills/notes/SKILL.md"])
def test_takes_a_path(world, path):
    write_skill(world.project / ".agents/skills/notes")
    assert [link["stage"] for link in breaks(world.project, path, "claude-code")] == ["found"]


def test_names_a_locked_folder(world):
    folder = world.project / ".agents/skills/notes"
    folder.mkdir(mode=0, parents=True)
    if os.access(folder, os.R_OK):
        pytest.skip("this user can read any folder")
    assert "notes cannot be read: Permission denied" in run(world.project, "why", "notes").err


def test_explains_each_namesake(world):
    for folder, text in ((world.home, "Mine."), (world.project, "Ours.")):
        write_skill(folder / ".claude/skills/notes", text)
    skills = run(world.project, "why", "notes", "--format", "json").json["skills"]
    assert [skill["agents"]["claude-code"]["state"] for skill in skills] == ["shadowed", "full"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (".claude/skills/notes/skill.md", "not named exactly SKILL.md"),
        (".claude/skills/notes/SKILL.md.txt", "not named exactly SKILL.md"),
        (".claude/skills/group/notes/SKILL.md", "deep"),
        (".cursor/skills/notes/SKILL.md", ".cursor/skills is not searched"),
        (".claude/skill/notes/SKILL.md", ".claude/skill is not searched"),
        ("web/.claude/skills/notes/SKILL.md", "once the agent has read a file in web"),
    ],
)
def test_near_misses(world, path, cause):
    write(world.project / path, skill_text("notes"))
    [broken] = breaks(world.project, "notes", "claude-code")
    assert cause in broken["text"]


def test_a_personal_skill_in_another_agents_folder(world):
    write_skill(world.home / ".claude/skills/notes")
    [broken] = breaks(world.project, "notes", "copilot")
    assert "`skillyard import --global`" in broken["fix"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("relase-notes", "close to it: `release-notes`"),
        ("loose", "move it to .agents/skills/loose/SKILL.md"),
        ("empty", ".agents/skills/empty/SKILL.md does not exist"),
        ("dangling", "a link that leads nowhere"),
        ("imagegen", "built into Codex"),
        ("zzz", "there is no skill called `zzz` here"),
    ],
)
def test_names_that_are_no_skill(world, name, cause):
    root = world.project / ".agents/skills"
    write_skill(root / "release-notes")
    write(root / "loose.md", skill_text("loose"))
    (root / "empty").mkdir()
    link(root / "dangling", root / "gone")

    outcome = run(world.project, "why", name)

    assert outcome.status == 2
    assert cause in outcome.err

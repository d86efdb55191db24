import os

import pytest

from skillyard.agents.registry import AGENTS
from skillyard.skill.disk import Disk
from support.cli import run
from support.world import skill_text, write


@pytest.fixture(params=["this disk", "simulated"])
def ignores_case(request, tmp_path, monkeypatch):
    if request.param == "simulated":
        real = os.path.lexists

        def lexists(path):
            folder, name = os.path.split(path)
            return real(path) or (
                os.path.isdir(folder) and name.lower() in map(str.lower, os.listdir(folder))
            )

        monkeypatch.setattr(os.path, "lexists", lexists)
    return os.path.lexists(write(tmp_path / "probe", "").with_name("PROBE"))


def test_a_file_is_found_if_the_disk_would_open_it(tmp_path, ignores_case):
    file = write(tmp_path / "notes/skill.md", "")
    found = Disk().at(file.parent).file("SKILL.md")
    assert (found and found.path.name) == ("skill.md" if ignores_case else None)


@pytest.mark.parametrize("agent_id", AGENTS)
def test_the_prediction_follows_the_disk(world, ignores_case, agent_id):
    """As the real programs behave on a file system that ignores case."""
    world.lift_limits()
    opens_by_name = agent_id in ("claude-code", "gemini")
    for folder in ".claude", ".agents":
        write(world.project / folder / "skills/notes/skill.md", skill_text("notes"))
    assert ("notes" in world.states(agent_id)) == (ignores_case and opens_by_name)


def test_doctor_and_lint_tell_the_same_story(world, ignores_case):
    write(world.project / ".claude/skills/notes/skill.md", skill_text("notes"))
    why = run(world.project, "doctor", "--agent=claude-code").out
    assert ("rename it to SKILL.md" in why) == (not ignores_case), why
    assert ("only some agents" in run(world.project, "lint").out) == ignores_case

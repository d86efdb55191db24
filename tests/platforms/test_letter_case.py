import os

import pytest

from skillyard.skill.disk import Disk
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


@pytest.mark.parametrize(("agent_id", "opens_by_name"), [("claude-code", True), ("codex", False)])
def test_the_prediction_follows_the_disk(world, ignores_case, agent_id, opens_by_name):
    for folder in ".claude", ".agents":
        write(world.project / folder / "skills/notes/skill.md", skill_text("notes"))
    assert ("notes" in world.states(agent_id)) == (ignores_case and opens_by_name)

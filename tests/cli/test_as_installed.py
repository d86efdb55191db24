import pytest

from skillyard.agents.registry import AGENTS
from skillyard.changes.content import snapshot
from support.cli import run
from support.world import write, write_skill


@pytest.fixture
def collection(world):
    top = world.top / "collection"
    write_skill(top / "skills/notes", "Drafts release notes.")
    write_skill(top / "skills/group/tags", "Use when: tagging")
    write_skill(top / "skills/folder", "Deploys.", "disable-model-invocation: true\n", name="deploy")
    write_skill(top / "tests/fixtures/sample")
    write(top / ".claude-plugin/plugin.json", {"name": "kit"})
    return top


def test_doctor_points_to_it_and_it_names_the_authors_files(world, collection):
    write_skill(world.home / ".agents/skills/mine")
    before = snapshot(collection)
    assert "skillyard doctor --as-installed" in run(collection, "doctor").out

    shown = run(collection, "doctor", "--as-installed", "--check")

    assert shown.status == 1
    assert "3 skills in this project\n" in shown.out
    assert " skills/group/tags/SKILL.md:3" in shown.out
    assert "tests/fixtures/sample (fixture)" in shown.out
    [skill] = run(collection, "why", "skills/notes", "--as-installed", "--format=json").json["skills"]
    assert skill["path"] == str(collection / "skills/notes/SKILL.md")
    assert skill["agents"]["claude-code"]["shown"] == "Drafts release notes."
    assert snapshot(collection) == before


def test_a_skill_that_add_skips_fails_the_check(world):
    write_skill(world.project / "skills/notes")
    assert run(world.project, "doctor", "--as-installed", "--check").status == 0
    write(world.project / "skills/broken/SKILL.md", "No frontmatter.")
    checked = run(world.project, "doctor", "--as-installed", "--check")
    assert (checked.status, "Not installed: skills/broken" in checked.out) == (1, True)


@pytest.mark.real_agent
@pytest.mark.parametrize("agent", AGENTS)
def test_it_agrees_with_the_real_agent_after_a_real_add(world, collection, agent):
    write(world.home / ".gemini/trustedFolders.json", {str(world.project): "TRUST_FOLDER"})
    skills = run(collection, "doctor", "--as-installed", "--format=json").json["agents"][agent]["skills"]
    built_in = {skill["name"] for skill in skills if skill["builtin"]}
    listed = [skill for skill in skills if skill["state"] in ("full", "cut", "name-only")]
    predicted = {skill["name"]: skill["shown"] or "" for skill in listed if not skill["builtin"]}

    assert run(world.project, "add", collection, "--all").status == 0

    assert {name: text or "" for name, text in world.ask(agent) if name not in built_in} == predicted
    assert "notes" in predicted

import pytest

from support.cli import run
from support.evaluating import triggers
from support.workspaces import contents, write_rule
from support.world import write_skill


@pytest.mark.parametrize("name", ["notes", "NOTES", "Folder"])
@pytest.mark.parametrize(
    "command",
    ["lint", "audit", "eval --list", "pack --as zip --out notes.zip --dry-run", "disable --dry-run"],
)
def test_a_name_means_the_same_as_the_path(world, command, name):
    triggers(write_skill(world.project / ".agents/skills/folder", name="notes").parent, changelog=True)
    write_skill(world.project / ".agents/skills/other")
    by_path = run(world.project, *command.split(), world.project / ".agents/skills/folder")
    assert by_path.status != 2, by_path.err
    assert run(world.project, *command.split(), name) == by_path
    assert run(world.project, *command.split(), "missing").status == 2


def test_a_workspace_path_may_start_at_the_root(world):
    root, source = world.project, write_skill(world.top / "source/added").parent
    (start := root / "web").mkdir()
    write_rule(root / "api", "python", "---\npaths: ['*.py']\n---\nType it.\n")
    for command in (
        ["add", source],
        ["new", "made", "--description", "Greets."],
        ["memory", "create", "noted", "--text", "A fact."],
        ["skill", "fork", "made", "--as", "copied"],
    ):
        outcome = run(start, *command, "--path", "/api")
        assert outcome.status == 0, outcome.err
    found = run(start, "context", "/api", "--format=json").json
    assert {item["key"] for item in found["items"]} == {"api/added", "api/made", "api/noted", "api/copied"}
    assert [item["key"] for item in found["for_some_files"]] == ["api/python"]
    assert "not a folder" in run(start, "add", source, "--path", "/missing").err


@pytest.mark.parametrize(("name", "description"), [("My_Skill", "Greets."), ("long", "word " * 300 + "end")])
def test_new_and_skill_create_refuse_alike(world, name, description):
    new = run(world.project, "new", name, "--description", description, "--body", "Greet.")
    create = run(world.project, "skill", "create", name, "--description", description, "--text", "Greet.")
    assert (new.status, new.err) == (2, create.err)
    assert contents(world.project) == {}

import os

import pytest

from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Kind, Origin, Source
from support.cli import run
from support.workspaces import add_reference, token_of, write_memory, write_rule
from support.world import link, write, write_skill


def keys(items):
    return [item.key for item in items]


def test_what_applies_comes_nearest_first_and_honours_globs(world):
    root = world.project
    write_rule(root, "calm", "---\npriority: low\n---\nx")
    write_rule(root, "urgent", "---\npriority: High\n---\nx")
    write_rule(root / "api", "typed", '---\npaths: ["*.py"]\n---\nx')
    write_rule(root / "api-v2", "other")
    write_memory(root / "api", "db")
    write_skill(root / "api/v1/.agents/skills/migrate")
    write_rule(world.home, "mine")
    inventory = Inventory.load(root / "api")
    inherited = ["api/db", "urgent", "calm", "~/mine"]
    assert keys(inventory.at("api/v1/x.py")) == ["api/v1/migrate", "api/typed", *inherited]
    assert keys(inventory.at("api/x.js")) == inherited
    assert keys(inventory.at("x.py")) == inherited[1:]
    assert "~/mine" not in keys(Inventory.load(root, personal=False).items)


@pytest.mark.parametrize(
    "saved",
    [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), lambda t: t.encode("utf-16")],
)
@pytest.mark.parametrize(
    "paths", ['paths: ["*.py", "db/**"]', "paths: *.py, db/**", "globs:\n  - *.py\n  - db/**"]
)
def test_a_rule_reads_the_same_however_it_is_saved_or_typed(world, saved, paths):
    write_rule(world.project, "a", saved(f"---\npriority: high\n{paths}\n---\n# Type it: all\n"))
    [rule] = Inventory.load(world.project).items
    assert (rule.priority, rule.patterns, rule.description) == ("high", ("**/*.py", "db/**"), "Type it: all")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\npriority: urgent\n---\n", "high, medium or low"),
        ("---\npaths: {a: b}\n---\n", "not a list"),
        ("---\npaths: [*.py, b]\n---\n", "in quotes"),
        ("---\npaths: ../x\n---\n", "`..`"),
        ("---\npaths: '" + "{a,b}" * 40 + "'\n---\n", "more than 200"),
        (b"caf\xe9", "not UTF-8"),
        ("Some text and a \0", "NUL"),
    ],
)
def test_a_broken_item_is_reported_and_hides_nothing(world, text, cause):
    file = write_rule(world.project, "bad", text)
    write_rule(world.project, "good")
    inventory = Inventory.load(world.project)
    assert keys(inventory.items) == ["good"]
    [broken] = inventory.broken
    assert broken.file == file
    assert cause in broken.cause


def test_a_damaged_toml_and_lock_hide_nothing(world):
    write(world.project / "skillyard.toml", "agents = [")
    write(world.project / "skillyard.lock", "<<<<<<<")
    write_skill(world.project / ".agents/skills/a")
    inventory = Inventory.load(world.project)
    assert keys(inventory.items) == ["a"]
    assert [broken.file.name for broken in inventory.broken] == ["skillyard.toml", "skillyard.lock"]


@pytest.mark.parametrize("copy", ["true", "false"])
def test_skills_count_where_they_are_and_links_and_copies_are_one(world, copy):
    write(world.project / "skillyard.toml", f"copy = {copy}\n")
    write_skill(world.project / ".agents/skills/shared")
    run(world.project, "sync")
    write_skill(world.project / ".agents/skills/shared", "Newer than its copy.")
    write_skill(world.project / ".github/skills/own")
    write_skill(world.project / ".agents/skills/group/inner")
    write_skill(world.home / ".config/opencode/skills/personal")
    assert os.path.lexists(world.project / ".claude/skills/shared")
    assert keys(Inventory.load(world.project).items) == ["inner", "shared", "own", "~/personal"]


def test_other_projects_and_excluded_folders_are_not_searched(world):
    write(world.project / "skillyard.toml", 'exclude = ["fixtures"]')
    write(world.project / "inner/skillyard.toml", "")
    for folder in "fixtures/a", "inner", "node_modules/a", ".hidden":
        write_rule(world.project / folder, "a")
    assert Inventory.load(world.project).items == []


@pytest.mark.parametrize(
    ("path", "target"),
    [
        (".agents", "../outside/.agents"),
        (".agents", ".git"),
        (".agents/rules", "docs"),
        (".agents/rules/a.md", "docs/secret.md"),
        (".agents/skills/s", "../outside/.agents/skills/s"),
        (".agents/skills/s", "."),
        (".agents/skills/s", "docs"),
        (".agents/skills/s/SKILL.md", "docs/secret.md"),
    ],
)
def test_no_link_brings_in_what_is_not_an_item_of_the_project(world, path, target):
    write_rule(world.top / "outside", "a")
    write_skill(world.top / "outside/.agents/skills/s")
    write(world.project / ".git/rules/a.md", "secret")
    write(world.project / "docs/secret.md", "secret")
    write_skill(world.project)
    link(world.project / path, (world.project / target).resolve())
    inventory = Inventory.load(world.project)
    assert inventory.items == []
    assert all(item.off_limits for item in inventory.records)
    assert "link" in inventory.broken[0].cause


def test_links_within_the_project_and_in_a_home_are_followed(world):
    link(world.project / ".agents/skills/a", write_skill(world.project / "skills/a").parent)
    link(world.home / ".agents/rules/b.md", write(world.top / "dotfiles/b.md", "x"))
    assert keys(Inventory.load(world.project).items) == ["a", "~/b"]


def test_a_link_from_above_neither_hides_nor_claims_an_item(world):
    link(world.project / ".agents/rules/a.md", write_rule(world.project / "api", "a"))
    link(world.project / ".claude/skills/s", write_skill(world.project / "api/.agents/skills/s").parent)
    assert keys(Inventory.load(world.project).items) == ["api/a", "api/s"]


def test_sources(world):
    add_reference(world)
    write_skill(world.project / ".agents/skills/made", extra="metadata:\n  template: review\n")
    write_skill(world.project / ".agents/skills/own")
    made, own, vendored = (item.source for item in Inventory.load(world.project).items)
    assert (made, own, vendored.origin) == (Source(Origin.TEMPLATE, "review"), Source(), Origin.REFERENCE)
    assert vendored.name.endswith("source")


def test_a_token_covers_every_file_but_no_litter(world):
    folder = write_skill(world.project / ".agents/skills/a").parent
    first = token_of(world.project, "a")
    write(folder / "__pycache__/x.pyc", b"\0")
    assert token_of(world.project, "a") == first
    write(folder / "references/x.md", "x")
    assert token_of(world.project, "a") != first


def test_a_token_is_for_the_text_that_was_read(world):
    write_skill(world.project / ".agents/skills/a")
    [item] = Inventory.load(world.project).items
    assert "Checks a release." in item.text
    write_skill(item.place, "Edited after the read.")
    assert item.token != token_of(world.project, "a")


def test_finding_by_name(world):
    for folder in world.project, world.project / "a", world.project / "b", world.home:
        write_rule(folder, "style")
    write_memory(world.project / "a", "db")
    write_memory(world.project / "b", "db")
    inventory = Inventory.load(world.project)
    found = [inventory.find(name, Kind.RULE).key for name in ("Style", "./style", "a/style", "~/style")]
    assert found == ["style", "style", "a/style", "~/style"]
    with pytest.raises(UnusableInput, match=r"a/db .* or the memory b/db"):
        inventory.find("db")
    with pytest.raises(UnusableInput, match="Near names: style"):
        inventory.find("stile")


@pytest.mark.parametrize("path", ["..", "/usr", ".git/hooks", ".GIT", "out/x"])
def test_a_path_outside_is_refused(world, path):
    link(world.project / "out", world.home)
    with pytest.raises(Refusal, match="outside the workspace"):
        Inventory.load(world.project).path_of(path)


def test_empty_frontmatter_is_no_part_of_the_text(world):
    write_rule(world.project, "a", "---\n---\nObey this.\n")
    assert Inventory.load(world.project).find("a").body == "Obey this.\n"


def test_a_rule_with_another_ending_is_reported_unless_it_has_a_twin(world):
    folder = world.project / ".agents/rules"
    for name in "a.mdc", "b.mdc", "b.md":
        write(folder / name, "Obey.\n")
    [broken] = Inventory.load(world.project).broken
    assert (broken.file, "ends in .md" in broken.cause) == (folder / "a.mdc", True)


def test_rules_in_a_subfolder_are_reported(world):
    folder = write_rule(world.project, "web/style").parent
    write(world.project / ".agents/rules/pictures/a.png", "")
    [broken] = Inventory.load(world.project).broken
    assert (broken.file, "subfolders" in broken.cause) == (folder, True)


def test_a_home_of_dotfiles_behind_a_link_is_no_project(world, monkeypatch):
    (world.home / ".git").mkdir()
    (folder := world.home / "scratch").mkdir()
    link(world.top / "linked-home", world.home)
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(world.top / "linked-home"))
    assert Inventory.load(folder).root == folder

import json

import pytest

from skillyard.errors import UnusableInput
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from support.world import write

FOLDERS = ["fixtures", "a/fixtures", "a/x/c", "a/x/y/c"]


def project_with(root, pattern):
    (root / "skillyard.toml").write_text(f"exclude = [{json.dumps(pattern)}]", encoding="utf-8")
    for folder in FOLDERS:
        (root / folder).mkdir(parents=True)
    return Project(root)


@pytest.mark.parametrize(
    ("pattern", "excluded"),
    [
        ("fixtures", ["fixtures", "a/fixtures"]),
        ("/fixtures", ["fixtures"]),
        ("./fixtures/", ["fixtures"]),
        ("a/*/c", ["a/x/c"]),
        ("a/**/{c,d}/", ["a/x/c", "a/x/y/c"]),
        ("a/x/**", ["a/x/c", "a/x/y/c"]),
    ],
)
def test_exclude_is_read_like_a_rules_paths(tmp_path, pattern, excluded):
    project = project_with(tmp_path, pattern)
    assert [name for name in FOLDERS if project.excludes(tmp_path / name)] == excluded
    assert [name for name in FOLDERS if project.excludes(tmp_path / name / "SKILL.md")] == excluded


def test_a_later_pattern_takes_a_folder_back(world):
    write(world.project / "skillyard.toml", 'exclude = ["vendor/*", "!vendor/{ours,mine}/"]')
    for folder in (
        "vendor",
        "vendor/.agents/skills/a",
        "vendor/theirs",
        "vendor/ours/.agents/skills/b",
        "vendor/mine",
    ):
        write(world.project / folder / "SKILL.md", "")
    found = Scan(Project(world.project), everywhere=True).records
    assert sorted(item.place_name for item in found) == ["b", "mine"]


def test_a_bad_pattern_is_refused_when_the_file_is_read(tmp_path):
    with pytest.raises(UnusableInput, match=r"skillyard\.toml: in `exclude`, `a/\{b` cannot be used"):
        _ = project_with(tmp_path, "a/{b").config

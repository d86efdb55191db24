"""What every kind of source must do alike."""

import shutil

import pytest

from skillyard.changes.content import File
from support.remotes import Program, Repo, Symlink, skill_text, skills, write_files


@pytest.mark.parametrize("kind", ["folder", "git", "http", "github"])
def test_first(kind, offer, tmp_path, server, github):
    files = {**skills("a", "b"), "skills/a/run": Program("x"), "skills/a/l": Symlink("../b")}
    where = {
        "folder": lambda: write_files(tmp_path / "s", files),
        "git": lambda: Repo(tmp_path / "s", files).url,
        "http": lambda: server.repo(Repo(tmp_path / "s", files)),
        "github": lambda: github.repo("o/r", files) and "o/r",
    }[kind]()
    first = offer(where)
    shutil.rmtree(tmp_path / "s", ignore_errors=True)
    again = offer(first.source, first.revision, offline=True)
    assert [skill.name for skill in again.skills] == ["a", "b"]
    assert again.content(again.skills[0]).entries == {
        "SKILL.md": File(skill_text("a").encode()),
        "l/SKILL.md": File(skill_text("b").encode()),
        "run": File(b"x", True),
    }

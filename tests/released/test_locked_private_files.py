"""Release 0.1.0 (commit 0e71917) locked the files that git ignores along with a skill from a folder."""

import pytest

from support.installing import Checkout, git
from support.world import write

SKILL = "---\nname: a\ndescription: Use when testing things.\n---\nBody\n"
LOCK = """\
# Written by Skillyard. Commit it, and edit skillyard.toml instead.
version = 1

[skills]

a.source = "./src"
a.folder = "a"
a.revision = "sha256:9350bd993ed7f51d5be5b1862165e2249eea8dea3c834f7dc08d5a572d74f0d2"
a.files.".env" = "sha256:73cb3858a687a8494ca3323053016282f3dad39d42cf62ca4e79dda2aac7d9ac"
a.files."SKILL.md" = "sha256:ff886b5732146597642697495e6cc452650304e00f20b9847fa52b23a5470c7d"
a.files."dist/x" = "sha256:73cb3858a687a8494ca3323053016282f3dad39d42cf62ca4e79dda2aac7d9ac"
"""


@pytest.fixture
def here(world):
    git(world.project, "init", "-q")
    write(world.project / ".gitignore", ".env\ndist/\n")
    write(world.project / "skillyard.toml", '[skills]\na = {source = "./src"}\n')
    write(world.project / "skillyard.lock", LOCK)
    write(world.project / "src/a/SKILL.md", SKILL)
    write(world.project / "src/a/dist/x", "x\n")
    return Checkout(world.project)


def lock_of(here):
    return (here.root / "skillyard.lock").read_text(encoding="utf-8")


def test_the_owner_syncs_and_the_lock_stays(here):
    write(here.root / "src/a/.env", "x\n")
    here("sync", "--frozen")
    here("sync", "--check")
    assert here.read("a", ".env") == "x\n"
    assert lock_of(here) == LOCK


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_clone_syncs_without_the_private_file(here, is_committed):
    if is_committed:
        write(here.skill("a") / "SKILL.md", SKILL)
        here.commit()
    assert "skillyard update a" in here.refuses("sync", "--frozen")
    assert "no longer holds .env" in here("sync").out
    here("sync", "--check")
    assert here.read("a", "dist/x") == "x\n"
    assert ".env" not in lock_of(here)


@pytest.mark.parametrize("difference", ["changed", "not built"])
def test_sync_takes_no_other_difference(here, difference):
    if difference == "changed":
        write(here.root / "src/a/SKILL.md", SKILL + "More.\n")
    else:
        (here.root / "src/a/dist/x").unlink()
    assert "skillyard update a" in here.refuses("sync")
    assert lock_of(here) == LOCK

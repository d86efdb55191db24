"""Release 0.1.0 (commit 0e71917) locked the caches of tools along with a skill from a folder."""

import pytest

from support.cli import run
from support.world import write

SKILL = "---\nname: a\ndescription: Use when testing things.\n---\nBody\n"
LITTER = [".mypy_cache/x", ".pytest_cache/x", ".ruff_cache/x", "desktop.ini"]
LOCK = """\
# Written by Skillyard. Commit it, and edit skillyard.toml instead.
version = 1

[skills]

a.source = "./src"
a.folder = "a"
a.revision = "sha256:84ec3596c719e939f4490a28cb16aaf43931eac11360951d7dd25a7cd56b5925"
a.files.".mypy_cache/x" = "sha256:73cb3858a687a8494ca3323053016282f3dad39d42cf62ca4e79dda2aac7d9ac"
a.files.".pytest_cache/x" = "sha256:73cb3858a687a8494ca3323053016282f3dad39d42cf62ca4e79dda2aac7d9ac"
a.files.".ruff_cache/x" = "sha256:73cb3858a687a8494ca3323053016282f3dad39d42cf62ca4e79dda2aac7d9ac"
a.files."SKILL.md" = "sha256:ff886b5732146597642697495e6cc452650304e00f20b9847fa52b23a5470c7d"
a.files."desktop.ini" = "sha256:73cb3858a687a8494ca3323053016282f3dad39d42cf62ca4e79dda2aac7d9ac"
"""


@pytest.mark.parametrize("litter", [LITTER, []], ids=["committed", "ignored"])
def test_a_clone_syncs_and_the_lock_stays(world, litter):
    write(world.project / "skillyard.toml", '[skills]\na = {source = "./src"}\n')
    lock = write(world.project / "skillyard.lock", LOCK)
    write(world.project / "src/a/SKILL.md", SKILL)
    for name in litter:
        write(world.project / "src/a" / name, "x\n")
    for arguments in (["--frozen", "--yes"], ["--check"]):
        outcome = run(world.project, "sync", *arguments)
        assert outcome.status == 0, outcome.out + outcome.err
    assert (world.project / ".agents/skills/a/SKILL.md").read_text(encoding="utf-8") == SKILL
    assert lock.read_text(encoding="utf-8") == LOCK

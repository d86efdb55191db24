"""The team server treats compiled rules as derived."""

from dataclasses import replace

import pytest

from skillyard.web.team.checkout import Checkout
from skillyard.web.team.syncing import Syncer
from support.cli import run
from support.teams import SHARING, commit_all, git, member, serving
from support.workspaces import write_rule
from support.world import write


@pytest.mark.parametrize("has_synced", [True, False])
def test_a_rule_saved_beside_a_claude_md_merges_with_a_colleagues(world, project, has_synced):
    write(project / "CLAUDE.md", "Be brief.\n")
    commit_all(project)
    git(world.top, "clone", "--quiet", "--bare", project, "remote.git")
    git(project, "remote", "add", "origin", world.top / "remote.git")
    git(project, "push", "--quiet", "--set-upstream", "origin", "main")
    git(world.top, "clone", "--quiet", "remote.git", "clone")
    write_rule(clone := world.top / "clone", "theirs", "THEIRS")
    if has_synced:
        run(clone, "sync")
    commit_all(clone)
    git(clone, "push", "--quiet")
    with serving(project, replace(SHARING, pulls=False, pushes=False)) as server:
        member(server).save("rule", "ours", "OURS")

    syncer = Syncer(Checkout(project), SHARING)
    syncer.sync()

    assert (syncer.troubles, git(project, "status", "--porcelain")) == ([], "")
    for name in "AGENTS.md", ".claude/rules/skillyard.md":
        text = git(project, "show", f"HEAD:{name}")
        assert [text.count(word) for word in ("OURS", "THEIRS", "=======")] == [1, 1, 0]

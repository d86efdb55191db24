import socket
import time
from dataclasses import replace

import pytest

from skillyard.web.team.checkout import Checkout
from skillyard.web.team.syncing import Syncer
from support.teams import SHARING, Failed, commit_all, git, member, serving
from support.workspaces import contents, write_memory

QUIET = replace(SHARING, pulls=False, pushes=False)


@pytest.fixture
def remote(world, project):
    git(world.top, "clone", "--quiet", "--bare", project, "remote.git")
    git(project, "remote", "add", "origin", world.top / "remote.git")
    git(project, "push", "--quiet", "--set-upstream", "origin", "main")
    return world.top / "remote.git"


@pytest.fixture
def colleague(world, remote):
    git(world.top, "clone", "--quiet", remote, "clone")

    def push(name, text, branch="main"):
        write_memory(world.top / "clone", name, text)
        commit_all(world.top / "clone", "By a colleague")
        git(world.top / "clone", "push", "--quiet", "origin", f"HEAD:{branch}")

    return push


def saved(project, name, text):
    with serving(project, QUIET) as server:
        if holder := server.tokens.named("Writer"):
            server.tokens.revoke(holder)
        writer = member(server)
        (writer.edit if name == "prices" else writer.save)("memory", name, text)


def troubles_after_sync(project, **changes):
    syncer = Syncer(Checkout(project), replace(SHARING, **changes))
    syncer.sync()
    return " ".join(syncer.troubles)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_it_pulls_and_pushes_to_its_own_branch_only(project, remote, colleague):
    colleague("first", "One.\n")
    assert troubles_after_sync(project) == ""
    assert git(project, "rev-parse", "HEAD") == git(remote, "rev-parse", "main")
    commit_all(project, "Not the team's")
    assert troubles_after_sync(project) == ""
    assert git(remote, "branch", "--format=%(refname:short)") == "main"

    saved(project, "note", "A fact.")
    colleague("second", "Two.\n")
    main = git(remote, "rev-parse", "main")
    assert troubles_after_sync(project) == ""
    assert git(remote, "rev-parse", "main", "skillyard-team^").split() == [main, main]
    assert {path.stem for path in project.glob(".agents/memories/*")} == {"first", "note", "prices", "second"}
    assert troubles_after_sync(project, branch="main") == ""
    assert git(remote, "show", "main:.agents/memories/note.md") == "A fact."
    assert "Not the team's" not in git(remote, "log", "--all")


def test_each_write_is_pushed_once_and_none_of_the_hosts_commits(project, remote, colleague):
    write_memory(project, "unfinished", "Not yet.")
    commit_all(project, "Unpushed")
    for name in "one", "two", "prices":
        saved(project, name, "A fact.\n")
        colleague(f"beside-{name}", "Theirs.\n")
        assert troubles_after_sync(project) + troubles_after_sync(project) == ""
    own = git(remote, "log", "--no-merges", "--format=%an %s", "main..skillyard-team").splitlines()
    assert own == ["Writer memory edit prices", "Writer memory create two", "Writer memory create one"]
    assert "unfinished" not in git(remote, "rev-list", "--all", "--objects")

    git(project, "push", "--quiet", "origin", "main")
    saved(project, "three", "A fact.\n")
    assert troubles_after_sync(project) == ""
    assert git(remote, "rev-parse", "skillyard-team^{tree}") == git(project, "rev-parse", "HEAD^{tree}")


def test_a_write_that_builds_on_the_hosts_commit_waits_for_it(project, remote):
    write_memory(project, "prices", "Unpushed prices.\n")
    commit_all(project, "Unpushed")
    saved(project, "prices", "Unpushed prices.\nAnd more.\n")
    assert "has not pushed" in troubles_after_sync(project)
    assert git(remote, "branch", "--format=%(refname:short)") == "main"
    git(project, "push", "--quiet", "origin", "HEAD^:main")
    assert troubles_after_sync(project) == ""
    assert git(remote, "rev-parse", "skillyard-team") == git(project, "rev-parse", "HEAD")


def test_a_conflict_is_reported_and_leaves_no_trace(project, remote, colleague, caplog):
    saved(project, "prices", "Ours.\n")
    colleague("prices", "Theirs.\n")
    before = contents(project)
    with serving(project) as server:
        other = member(server, "Other")
        eventually(lambda: "conflicts with what was saved here" in other.get("/history").text)
        assert (contents(project), git(project, "status", "--porcelain")) == (before, "")
        other.save("memory", "note", "A fact.")
        eventually(lambda: git(remote, "rev-parse", "skillyard-team") == git(project, "rev-parse", "HEAD"))
    assert ".agents/memories/prices.md" in caplog.text
    git(project, "merge", "--quiet", "--strategy-option=ours", "--no-edit", "origin/main")
    assert troubles_after_sync(project) == ""


def test_a_write_does_not_conclude_the_hosts_merge(project, colleague):
    saved(project, "prices", "Ours.\n")
    colleague("other", "Theirs.\n")
    git(project, "pull", "--quiet", "--no-rebase", "--no-commit")
    status = git(project, "status")
    with serving(project, QUIET) as server, pytest.raises(Failed, match="nothing was saved"):
        member(server, "Other").save("memory", "note", "A fact.")
    assert git(project, "status") == status


def test_a_rejected_push_is_reported_and_never_forced(project, remote, colleague, caplog):
    colleague("theirs", "Theirs.\n", branch="skillyard-team")
    theirs = git(remote, "rev-parse", "skillyard-team")
    saved(project, "note", "A fact.")
    assert "rejected" in troubles_after_sync(project)
    assert "rejected" in caplog.text
    assert git(remote, "rev-parse", "skillyard-team") == theirs
    git(project, "pull", "--quiet", "--no-rebase", "--no-edit", "origin", "skillyard-team")
    assert troubles_after_sync(project) == ""
    assert git(remote, "show", "skillyard-team:.agents/memories/note.md") == "A fact."


def test_a_pull_never_overwrites_the_hosts_work(project, colleague):
    git(project, "config", "merge.autoStash", "true")
    colleague("prices", "Theirs.\n")
    edited = write_memory(project, "prices", "The host's.\n")
    assert "uncommitted work" in troubles_after_sync(project)
    assert edited.read_text(encoding="utf-8") == "The host's.\n"


def test_a_dead_remote_is_reported_without_its_address(world, project, remote):
    saved(project, "note", "A fact.")
    remote.rename(world.top / "gone")
    troubles = troubles_after_sync(project)
    assert ("cannot fetch" in troubles, "cannot push" in troubles, "remote.git" in troubles) == (
        True,
        True,
        False,
    )


def test_a_silent_remote_does_not_hold_up_writes(project, remote):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        git(project, "remote", "set-url", "origin", f"git://127.0.0.1:{silent.getsockname()[1]}/team.git")
        with serving(project) as server, silent.accept()[0]:
            member(server).save("memory", "note", "A fact.")
            assert server.syncer.troubles == []  # git is still waiting

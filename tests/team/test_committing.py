import itertools
import os
from functools import partial

import pytest

from skillyard.changes.history import history
from skillyard.changes.writer import writing
from skillyard.errors import UnusableInput
from skillyard.inventory.items import Kind
from skillyard.planning.texts import MAIN
from skillyard.web.access import Identity
from skillyard.web.team.checkout import Checkout
from skillyard.web.team.committing import Committer
from skillyard.web.team.tokens import Tokens
from skillyard.workspace.editing import Editor
from skillyard.workspace.requests import Create, Update
from support.cli import run
from support.killing import interrupt, kill, needs_fork
from support.teams import Failed, commit_all, git, member, newest, serving
from support.workspaces import contents, token_of, use_agents, write_memory
from support.world import skill_text, write

PRICES = ".agents/memories/prices.md"


def test_each_write_is_one_commit_by_its_author(project, server, writer):
    use_agents(project, "claude-code", "codex")
    commit_all(project)
    writer.save("skill", "review", skill_text("review"), files={"-[a]!.md": "Odd.", "é b.md": "Odd."})
    own = [f".agents/skills/review/{name}" for name in ("-[a]!.md", "SKILL.md", "é b.md")]
    assert newest(project) == ["Writer", "skill create review", *own, ".claude/skills/review"]
    writer.edit("skill", "review", files={"é b.md": None})
    assert newest(project) == ["Writer", "skill edit review", own[2]]

    name = "--amend $(touch x) `id` é"
    other = member(server, name)
    assert other.post("/new", kind="rule", name="calm", text="Stay calm.").status == 200
    rule = [".agents/rules/calm.md", "AGENTS.md"]
    assert newest(project) == [name, "rule create calm", *rule]
    assert writer.post("/history/undo", id=history(project)[0].id).status == 200
    assert newest(project) == ["Writer", "Undo: rule create calm", *rule]
    writer.edit("memory", "prices", "Prices are whole cents.\n")
    assert (git(project, "rev-list", "--count", "HEAD"), git(project, "status", "--porcelain")) == ("6", "")
    assert "Writer" in writer.get("/history").text


def test_the_hosts_work_is_neither_committed_nor_lost(project, writer):
    use_agents(project, "codex")
    write(project / "staged.txt", "Staged.")
    git(project, "add", "staged.txt")
    write(project / ".agents/skills/deploy/mine.md", "Untracked.")
    write(project / PRICES, "Edited.")
    status = git(project, "status", "--porcelain")
    writer.edit("skill", "deploy", skill_text("deploy", "Ships."))
    assert newest(project) == ["Writer", "skill edit deploy", ".agents/skills/deploy/SKILL.md"]

    before = contents(project)
    for attempt in (
        partial(writer.edit, "memory", "prices", "Theirs."),
        partial(writer.edit, "skill", "deploy", new_name="ship"),
        partial(writer.delete, "skill", "deploy"),
    ):
        with pytest.raises(Failed, match="not yet committed"):
            attempt()
    assert (contents(project), git(project, "status", "--porcelain")) == (before, status)


def test_ignored_links_are_left_out_and_ignored_files_refused(project, writer):
    use_agents(project, "claude-code")
    write(project / ".gitignore", ".claude/\n*.log\n")
    commit_all(project)
    writer.save("skill", "review", skill_text("review"))
    assert newest(project)[2:] == [".agents/skills/review/SKILL.md"]
    with pytest.raises(Failed, match="Git ignores"):
        writer.edit("skill", "review", skill_text("review", "Other."), files={"a.log": "Lost."})


@pytest.mark.parametrize("lock", ["index.lock", "refs/heads/main.lock"])
def test_a_write_that_git_cannot_commit_is_taken_back(project, writer, lock):
    before, held = contents(project), write(project / ".git" / lock, "")
    with pytest.raises(Failed, match="nothing was saved"):
        writer.save("memory", "note", "A fact.")
    held.unlink()
    assert (contents(project), git(project, "status", "--porcelain")) == (before, "")
    writer.save("memory", "note", "A fact.")
    assert newest(project)[1] == "memory create note"


def test_a_detached_head_is_refused_at_the_start(project):
    git(project, "checkout", "--quiet", "--detach")
    outcome = run(project, "serve", "--http", "--port", "0")
    assert (outcome.status, "git switch BRANCH" in outcome.err) == (2, True)


def test_no_hook_runs_and_no_other_branch_is_written(project, writer):
    write(project / ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n").chmod(0o755)
    writer.save("memory", "note", "A fact.")
    git(project, "switch", "--quiet", "--create", "mine")
    with pytest.raises(Failed, match="another branch"):
        writer.save("memory", "other", "A fact.")


def test_a_project_in_a_subfolder_of_a_repository_without_commits(world):
    use_agents(world.project / "shop", "codex")
    with serving(world.project / "shop") as server:
        member(server).save("memory", "note", "A fact.")
    assert newest(world.project) == ["Writer", "memory create note", "shop/.agents/memories/note.md"]


def saving(project):
    """The server's committer, and a function that saves a request through it."""
    tokens = Tokens(project)
    tokens.create("Writer", may_write=True)
    committer = Committer(Checkout(project), tokens)

    def save(request):
        with writing(project, supervisor=partial(committer.supervise, Identity("Writer", True))) as writer:
            Editor(project, personal=False).save(request, writer)

    return committer, save


@needs_fork
def test_after_a_kill_at_any_step_the_next_start_finds_the_write_committed_or_gone(project):
    (committer, save), outcomes = saving(project), set()
    for step in itertools.count():
        request = Update(Kind.MEMORY, "prices", token_of(project, "prices"), {MAIN: f"Version {step}.\n"})
        outcome = interrupt(partial(save, request), step)
        committer.recover()
        assert git(project, "status", "--porcelain", "--ignored") == ""
        outcomes.add((outcome.killed, git(project, "show", f"HEAD:{PRICES}") == f"Version {step}."))
        if not outcome.reached:
            break
    assert outcomes == {(True, False), (True, True), (False, True)}


@needs_fork
@pytest.mark.parametrize("host_edits", [False, True])
def test_a_kill_just_before_the_commit(project, monkeypatch, host_edits):
    committer, save = saving(project)
    monkeypatch.setattr(Checkout, "commit", lambda checkout, files, *more: kill(git(project, "add", *files)))
    if not (child := os.fork()):
        try:
            save(Create(Kind.MEMORY, "note", {MAIN: "A fact.\n"}))
        finally:
            os._exit(1)
    os.waitpid(child, 0)
    note = project / ".agents/memories/note.md"
    held = write(project / ".git/index.lock", "")
    with pytest.raises(UnusableInput, match="Git is busy"):
        committer.recover()
    held.unlink()
    assert note.exists()
    if host_edits:
        write_memory(project, "note", "The host's.")
    committer.recover()
    if host_edits:
        assert note.read_text(encoding="utf-8") == "The host's."
    else:
        assert git(project, "status", "--porcelain") == ""
    assert newest(project)[0] == "Host"

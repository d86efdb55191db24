"""Compiled files are rebuilt after a merge and on undo."""

import subprocess

import pytest

from skillyard.changes.history import history
from support.cli import run
from support.teams import commit_all, git
from support.workspaces import token_of, write_rule
from support.world import write

PARAGRAPHS = "One.\n\nTwo.\n\nThree.\n\nFour.\n\nFive.\n\nSix.\n"


def merged(root, theirs, ours, style="merge"):
    """Each branch makes its change and syncs."""

    def commit(change):
        change()
        run(root, "sync")
        commit_all(root)

    commit(lambda: None)
    git(root, "switch", "-qc", "theirs")
    commit(theirs)
    git(root, "switch", "-q", "-")
    commit(ours)
    options = ["-c", f"merge.conflictStyle={style}", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    done = subprocess.run(["git", *options, "merge", "theirs"], cwd=root, capture_output=True, text=True)
    assert "CONFLICT" in done.stdout


def edit(file, old, new):
    return lambda: write(file, file.read_text(encoding="utf-8").replace(old, new))


def page(root, name="AGENTS.md"):
    text = (root / name).read_text(encoding="utf-8")
    assert "=======" not in text
    return text


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("has_base", [True, False])
def test_two_branches_add_rules(world, style, has_base):
    root = world.project
    write(root / "CLAUDE.md", "Ours.\n")
    if has_base:
        write_rule(root, "base", "BASE")
    merged(root, lambda: write_rule(root, "m", "THEIRS"), lambda: write_rule(root, "n", "OURS"), style)
    assert run(root, "sync", "--check").status == 1
    assert run(root, "sync", "--resolve").status == run(root, "sync", "--check").status == 0
    for name in "AGENTS.md", ".claude/rules/skillyard.md":
        assert [page(root, name).count(word) for word in ("BASE", "THEIRS", "OURS")] == [has_base, 1, 1]


@pytest.mark.parametrize(
    ("fields", "file"), [({}, "AGENTS.md"), ({"paths": "*.py"}, ".claude/rules/skillyard/a.md")]
)
def test_two_branches_edit_one_rule(world, fields, file):
    rule = write_rule(root := world.project, "a", PARAGRAPHS, **fields)

    def theirs():
        edit(rule, "One", "Uno")()
        edit(rule, "Six", "Seis")()

    merged(root, theirs, edit(rule, "One", "Eins"))
    assert "holds a merge conflict" in run(root, "sync").out
    write_rule(root, "a", "Settled.", **fields)
    assert run(root, "sync").status == 0
    assert "Settled." in page(root, file)


def test_a_hand_edit_on_a_branch_survives_the_merge(world):
    write_rule(root := world.project, "base", f"BASE\n\n{PARAGRAPHS}")

    def theirs():
        edit(root / "AGENTS.md", "BASE", "BASE, by hand")()
        write_rule(root, "m", "THEIRS")

    merged(root, theirs, lambda: write_rule(root, "n", "OURS"))
    assert "was edited here" in run(root, "sync").out
    assert [page(root).count(word) for word in ("by hand", "THEIRS", "OURS")] == [1, 1, 1]


def test_a_conflict_in_the_users_own_text_is_left_to_them(world):
    own = write((root := world.project) / "AGENTS.md", "Ours.\n")
    write_rule(root, "base", "BASE")
    merged(root, edit(own, "Ours", "Theirs"), edit(own, "Ours", "Mine"))
    before = own.read_bytes()
    run(root, "sync", "--resolve")
    assert own.read_bytes() == before


def test_a_deleted_rule_comes_back_after_another_has_changed(world):
    write_rule(root := world.project, "a", "FIRST")
    write_rule(root, "b", "SECOND")
    run(root, "sync")
    assert run(root, "rule", "delete", "a", "--yes", "--token", token_of(root, "a")).status == 0
    deletion = history(root)[0].id
    assert run(root, "rule", "edit", "b", "--text", "CHANGED", "--token", token_of(root, "b")).status == 0
    write(root / "AGENTS.md", f"Mine.\n\n{page(root)}")
    assert run(root, "undo", str(deletion), "--yes").status == run(root, "sync", "--check").status == 0
    assert [word in page(root) for word in ("Mine.", "FIRST", "SECOND", "CHANGED")] == [
        True,
        True,
        False,
        True,
    ]


def test_undo_still_refuses_to_lose_an_edit_to_the_rule_itself(world):
    assert run(world.project, "rule", "create", "a", "--text", "FIRST").status == 0
    write_rule(world.project, "a", "Edited.")
    assert "that edit would be lost" in run(world.project, "undo", "--yes").err

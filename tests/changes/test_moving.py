"""What is stored about a project follows a move, and never a copy or a clone."""

import shutil

import pytest

from skillyard.changes import identity
from skillyard.changes.content import File, snapshot
from skillyard.changes.history import history
from skillyard.evals import store
from skillyard.web.team.tokens import Tokens
from support.changing import change, undo
from support.installing import git


@pytest.fixture
def token(root):
    git(root, "init", "-q")
    git(root, "commit", "-qm", "Start", "--allow-empty")
    change(root, {"f": File(b"1")})
    return Tokens(root).create("ci", may_write=True)


def has_inherited(folder, token):
    return bool(history(folder)), bool(Tokens(folder).identify(token))


def test_changes_made_in_each_place_are_undone_in_the_last(root):
    for data in b"1", b"2", b"3":
        change(root, {"sub/f": File(data)})
        root = root.rename(root.with_name(f"{root.name}-moved"))
    for expected in File(b"2"), File(b"1"), None:
        undo(root)
        assert snapshot(root / "sub/f") == expected
    assert not (root / "sub").exists()


def test_a_clone_in_the_old_place_takes_nothing_from_the_moved_project(root, token):
    moved = root.rename(root.with_name("moved"))
    git(root.parent, "clone", "-q", "moved", root.name)
    change(root, {"g": File(b"")}, "in the clone")
    assert has_inherited(moved, token) == (True, True)
    assert [entry.summary for entry in history(root)] == ["in the clone"]
    assert [entry.paths for entry in history(moved)] == [(moved / "f",)]
    assert not Tokens(root).identify(token)


@pytest.mark.parametrize("original", ["stays", "is moved"])
def test_a_copy_starts_anew(root, token, original):
    copy = shutil.copytree(root, root.with_name("copy"))
    if original == "is moved":
        root = root.rename(root.with_name("moved"))
    assert has_inherited(copy, token) == (False, False)
    assert has_inherited(root, token) == (True, True)


def test_a_new_folder_is_not_taken_for_a_deleted_one(root, token):
    shutil.rmtree(root)
    (other := root.with_name("other")).mkdir()  # it often gets the same inode
    assert has_inherited(other, token) == (False, False)


def test_a_server_that_is_cloned_anew_keeps_its_tokens(root, token):
    git(root.parent, "clone", "-q", root.name, "new")
    shutil.rmtree(root)
    root.with_name("new").rename(root)
    assert has_inherited(root, token) == (False, True)


def test_a_move_to_another_disk_is_followed(root, token, monkeypatch):
    moved, marks_of = shutil.copytree(root, root.with_name("moved")), identity._marks_of

    def on_another_disk(folder):
        marks = marks_of(folder)
        return identity.Marks(-1, marks.inode, marks.born, marks.cloned) if folder == str(moved) else marks

    monkeypatch.setattr(identity, "_marks_of", on_another_disk)
    assert not history(moved)
    shutil.rmtree(root)
    assert has_inherited(moved, token) == (True, True)


def keep_a_result(project):
    folder = store.new_folder(project)
    (folder / store.RESULT_FILE).touch()
    return folder


def test_eval_results_follow_a_move_and_not_a_copy(root):
    first = keep_a_result(root)
    copy = shutil.copytree(root, root.with_name("copy"))
    moved = root.rename(root.with_name("moved"))
    root.mkdir()
    second, in_the_old_place = keep_a_result(moved), keep_a_result(root)
    assert set(store.kept_for(moved)) == {first, second}
    assert (store.kept_for(copy), store.kept_for(root)) == ([], [in_the_old_place])

import subprocess

import pytest

from skillyard.inventory import tracking


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "checkout"
    git(tmp_path, "init", folder)
    (folder / "sub").mkdir()
    (folder / ".gitignore").write_text("*.log\n", encoding="utf-8")
    for name in "kept.log", "own.log", "plain":
        (folder / "sub" / name).touch()
    git(folder, "add", "--force", ".gitignore", "sub/kept.log")
    git(folder, "commit", "-m", "Start")
    return folder


def answers(folder):
    names = ["kept.log", "own.log", "plain"]
    return tracking.all_ignored(folder / "sub"), tracking.ignored(folder / "sub", names)


@pytest.mark.parametrize(
    "variable", ["GIT_DIR=.git", "GIT_INDEX_FILE=.git/other", "GIT_WORK_TREE=.", "GIT_LITERAL_PATHSPECS=1"]
)
def test_a_hooks_variables_change_no_answer(checkout, monkeypatch, variable):
    monkeypatch.setenv(*variable.split("="))
    assert answers(checkout) == ({"own.log"}, {"own.log"})
    assert tracking.is_tracked(checkout / "sub")


def test_a_worktree_answers_for_itself_in_a_hook_of_the_main_checkout(checkout, monkeypatch):
    other = checkout.parent / "other"
    git(checkout, "worktree", "add", other)
    (other / "sub/own.log").touch()
    (other / "sub/plain").touch()
    git(other, "rm", "--cached", "sub/kept.log")
    monkeypatch.setenv("GIT_DIR", str(checkout / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(checkout / ".git/index"))
    assert answers(other) == ({"kept.log", "own.log"}, {"kept.log", "own.log"})


def test_the_users_own_list_counts(checkout, tmp_path, monkeypatch):
    (tmp_path / "list").write_text("plain\n", encoding="utf-8")
    git(tmp_path, "config", "--file", "settings", "core.excludesFile", tmp_path / "list")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    assert answers(checkout) == ({"own.log", "plain"}, {"own.log", "plain"})


def test_no_program_of_the_repository_runs(checkout, tmp_path):
    program = f"touch {(tmp_path / 'ran').as_posix()}; false"
    git(checkout, "update-index", "--add", "--cacheinfo", f"100644,{'1' * 40},sub/.gitignore")
    git(checkout, "update-index", "--skip-worktree", "sub/.gitignore")  # to be fetched when it is needed
    git(checkout, "remote", "add", "origin", tmp_path)
    git(checkout, "config", "remote.origin.promisor", "true")
    git(checkout, "config", "remote.origin.uploadpack", program)
    git(checkout, "config", "core.fsmonitor", program)
    tracking.ignored(checkout / "sub", ["own.log"])
    assert not (tmp_path / "ran").exists()
    subprocess.run(["git", "check-ignore", "sub/own.log"], cwd=checkout, capture_output=True)
    assert (tmp_path / "ran").exists()

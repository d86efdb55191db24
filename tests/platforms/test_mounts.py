"""Settings that are a mount of their own, or cannot be written, as in dev containers."""

import errno
import itertools
import os
import shutil
import subprocess
import sys

import pytest

from skillyard.agents.connection import connected
from skillyard.changes import overwriting, renames
from skillyard.changes.content import File
from skillyard.changes.writer import recover
from support.changing import change, undo
from support.cli import run
from support.killing import fail, interrupt, kill, needs_fork
from support.world import write

OLD, NEW = b'{"theme": "dark"}\n', b'{\n  "theme": "dark",\n  "more": true\n}\n'


@pytest.fixture
def with_mount(world):
    """Runs Skillyard in a mount namespace of its own, where `source` is bound to `target`."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("needs mount namespaces")

    def run_there(source, target, mode, *arguments):
        script = 'mount --bind -o "$3" "$1" "$2" && shift 3 && exec "$@"'
        words = ["sh", "-c", script, "sh", source, target, mode, sys.executable, "-m", "skillyard"]
        return subprocess.run(
            [*unshare, *words, *arguments], cwd=world.project, capture_output=True, text=True
        )

    return run_there


@pytest.fixture
def unrenamable(tmp_path, monkeypatch):
    """A file that renames fail on as they do on a mount, for what must be interrupted in this process."""

    def busy(target, incoming, spare):
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))

    monkeypatch.setattr(renames, "replace", busy)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return write(tmp_path.resolve() / "settings.json", OLD)


def test_a_mounted_file_is_connected_and_restored(world, with_mount):
    mount = write(world.top / "host.json", OLD), write(world.home / ".claude.json", ""), "rw"
    for way_back in "disconnect", "undo":
        done = with_mount(*mount, "connect", "--agent=claude-code")
        assert done.returncode == 0, done.stderr
        assert b"skillyard" in mount[0].read_bytes()
        assert with_mount(*mount, way_back).returncode == 0
        assert mount[0].read_bytes() == OLD


@pytest.mark.parametrize("name", [".claude.json", ".claude"])
def test_a_read_only_agent_does_not_stop_the_others(world, with_mount, name):
    write(world.home / ".claude.json", OLD)
    write(world.home / ".claude/settings.json", OLD)
    path = world.home / name
    done = with_mount(path, path, "ro", "connect", "--agent=claude-code", "--agent=codex")
    assert done.returncode == 2
    assert f"Claude Code is left out: Cannot write {path}" in done.stderr
    assert connected.load() == {str(world.project): ["codex"]}
    assert (world.home / ".claude.json").read_bytes() == OLD
    assert (world.home / ".claude/settings.json").read_bytes() == OLD


def test_json_names_the_agent_that_is_left_out(world):
    write(world.home / ".codex", "a file where the folder belongs")
    outcome = run(world.project, "connect", "--agent=claude-code", "--agent=codex", "--format=json")
    assert outcome.status == 2
    assert (outcome.json["agents"], list(outcome.json["left_out"])) == (["claude-code"], ["codex"])


@needs_fork
@pytest.mark.parametrize("by", [kill, fail(errno.ENOSPC)], ids=["killed", "failing"])
def test_an_interrupted_overwrite_leaves_one_version_whole(unrenamable, by):
    root = unrenamable.parent
    for step in itertools.count():
        outcome = interrupt(lambda: change(root, {unrenamable.name: File(NEW)}), step, by)
        assert "kept in" not in " ".join(recover(root))
        assert os.listdir(root) == [unrenamable.name]
        if unrenamable.read_bytes() == NEW:
            undo(root)
        assert unrenamable.read_bytes() == OLD
        if not outcome.reached:
            assert outcome.error is None
            break


@needs_fork
@pytest.mark.parametrize(
    ("left", "expected"),
    [(NEW[:9] + OLD[9:], OLD), (NEW[:-5], OLD), (b'{"theme": "light"}', b'{"theme": "light"}')],
    ids=["early", "late", "edited"],
)
def test_a_half_written_file_is_restored_and_an_edit_stays(unrenamable, monkeypatch, left, expected):
    def cut_short():
        def write_and_die(file, data):
            unrenamable.write_bytes(left)
            kill("write")

        monkeypatch.setattr(overwriting, "_write", write_and_die)
        change(unrenamable.parent, {unrenamable.name: File(NEW)})

    assert interrupt(cut_short, sys.maxsize).killed
    notices = " ".join(recover(unrenamable.parent))
    assert unrenamable.read_bytes() == expected
    assert ("Its other version is kept in" in notices) == (expected != OLD)

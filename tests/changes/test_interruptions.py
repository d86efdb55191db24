"""Kills, failures and racing edits at every write of a change, an undo and a recovery."""

import errno
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import filelock  # noqa: F401  (so that no child has to import it)
import pytest

from skillyard.changes import places, renames, state, trees
from skillyard.changes.content import File, Folder, Link, leaves, snapshot
from skillyard.changes.history import history
from skillyard.changes.transaction import Transaction
from skillyard.changes.writer import pending, recover, writing
from skillyard.errors import Refusal, SkillyardError, UnusableInput
from support.changing import apply, change, plan, skill, undo
from support.killing import fail, full_disk, in_child, interrupt, needs_fork
from support.world import skill_text, write_skill

pytestmark = needs_fork

SKILLS = ".agents/skills"
OLD = {f"{SKILLS}/kept": skill(b"old"), f"{SKILLS}/gone": skill(b"gone"), "lock": File(b"old")}
NEW = {
    f"{SKILLS}/kept": skill(b"new"),
    f"{SKILLS}/gone": None,
    f"{SKILLS}/added": skill(b"added"),
    ".claude/skills/added": Link("../../.agents/skills/added"),
    "lock": File(b"new"),
}
WHOLE_SKILLS = [skill(version) for version in (b"old", b"gone", b"new", b"added")]

# What a user can see and edit changes only at these.
MOVES = {"rename", "link"}


class Scene:
    """A project that can be put back to its start, with the change from OLD to NEW ahead of it."""

    def __init__(self, root):
        self.root = root
        self.reset()
        self.old = snapshot(root)
        self.change = plan(root, NEW, "update")
        self.run()
        self.new = snapshot(root)

    def reset(self):
        trees.delete(state.folder())
        trees.delete(self.root)
        (self.root / SKILLS).mkdir(parents=True)
        for name, content in OLD.items():
            trees.build(self.root / name, content, {}, destination=self.root / name)

    def run(self):
        return apply(self.root, self.change)

    def sweep(self, action=None, prepare=lambda: None, **how):
        self.reset()
        prepare()
        start = {place: snapshot(place) for place in (self.root, state.folder())}
        for step in itertools.count():
            for place, content in start.items():
                trees.delete(place)
                if content:
                    trees.build(place, content, {}, destination=place)
            outcome = interrupt(action or self.run, step, **how)
            if not outcome.reached:
                assert outcome.error is None
                assert step > 4
                return
            yield outcome

    def kill_when(self, condition):
        def kill_if_due(operation):
            if condition():
                os.kill(os.getpid(), 9)

        self.reset()
        assert interrupt(self.run, 0, kill_if_due, onwards=True).killed

    def kill_before_commit(self):
        self.kill_when(lambda: snapshot(self.root / "lock") == NEW["lock"])

    def check_what_agents_see(self):
        for folder in ".agents", ".claude":
            for path in (self.root / folder).rglob("SKILL.md"):
                assert path.parent.parent == self.root / SKILLS
                assert snapshot(path.parent) in WHOLE_SKILLS
        assert (self.root / "lock").read_bytes() in (b"old", b"new")

    def check_at_rest(self):
        """All or nothing, as the history says, and no litter."""
        in_effect = any(entry.summary == "update" and not entry.undone for entry in history(self.root))
        assert snapshot(self.root) == (self.new if in_effect else self.old)
        assert state.listing("pending") == state.listing("kept") == []
        return in_effect

    def all_bytes(self):
        found = [*leaves(snapshot(self.root)).values(), *leaves(snapshot(state.folder("kept"))).values()]
        return {leaf.data for leaf in found if isinstance(leaf, File)}


@pytest.fixture
def scene(monkeypatch):
    """In memory where possible: a sweep sets up its project a hundred times."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as home:
        monkeypatch.setenv("HOME", home)
        yield Scene(Path(home, "work/project").resolve())


@pytest.fixture(params=["this system", "plain renames", "skills on their own mount", "image layer"])
def any_disk(request, monkeypatch):
    if request.param == "plain renames":
        monkeypatch.setattr(renames, "_system_call", lambda: None)
    if request.param == "skills on their own mount":
        monkeypatch.setattr(places, "can_rename_between", lambda one, other: False)
    if request.param == "image layer":
        monkeypatch.setattr(renames, "_system_call", lambda: None)
        monkeypatch.setattr(os, "rename", rename_on_an_image_layer)
    return request.param


def rename_on_an_image_layer(source, destination, rename=os.rename):
    if snapshot(Path(source)) in (skill(b"old"), skill(b"gone")) and SKILLS in str(source):
        raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
    rename(source, destination)


def next_command(root):
    with writing(root) as writer:
        return writer.notices


def test_a_change_killed_at_any_write_is_whole_or_absent(scene, any_disk):
    results, moments_missing = set(), 0
    for outcome in scene.sweep(only=None if any_disk == "this system" else {*MOVES, "rmdir"}):
        assert outcome.killed
        scene.check_what_agents_see()
        moments_missing += not (scene.root / SKILLS / "kept/SKILL.md").exists()
        was_pending = pending(scene.root)
        notices = next_command(scene.root)
        results.add(in_effect := scene.check_at_rest())
        if was_pending:
            assert notices[0].endswith("completed." if in_effect else "rolled back.")
    assert results == {True, False}
    if any_disk != "image layer":
        assert moments_missing <= {"this system": 0, "plain renames": 1}.get(any_disk, 2)


def test_notices_are_told_apart_by_their_project(scene):
    next(outcome for outcome in scene.sweep() if pending(scene.root))
    with writing(scene.root) as writer:
        assert writer.notices_about(scene.root) == writer.notices != []
        assert writer.notices_about(scene.root.with_name(scene.root.name[:-1])) == []


def test_an_undo_killed_at_any_write_is_whole_or_absent(scene):
    results = set()
    for _ in scene.sweep(lambda: undo(scene.root), prepare=scene.run):
        scene.check_what_agents_see()
        next_command(scene.root)
        results.add(scene.check_at_rest())
    assert results == {True, False}


def test_a_recovery_killed_at_any_write_is_finished_by_the_next(scene, any_disk):
    only = None if any_disk == "this system" else MOVES
    for _ in scene.sweep(lambda: recover(scene.root), prepare=scene.kill_before_commit, only=only):
        scene.check_what_agents_see()
        recover(scene.root)
        assert not scene.check_at_rest()


def edit(root):
    """Edit in place, save by rename and create, as far as the folders exist. Returns the bytes written."""
    written = set()
    for name in f"{SKILLS}/kept/scripts/run", f"{SKILLS}/gone/notes", f"{SKILLS}/added/notes":
        if (root / name).parent.exists():
            (root / name).write_bytes(data := f"my {name}".encode())
            written.add(data)
    (root / "saving").write_bytes(b"my lock")
    (root / "saving").replace(root / "lock")
    return {*written, b"my lock"}


def test_edits_between_the_kill_and_the_recovery_stay_and_so_do_the_originals(scene, any_disk):
    told = 0
    for _ in scene.sweep(only=MOVES):
        written = edit(scene.root)
        notices = " ".join(next_command(scene.root))
        in_place = {leaf.data for leaf in snapshot(scene.root).entries.values() if isinstance(leaf, File)}
        assert written <= in_place
        assert history(scene.root) or {b"old", b"gone"} <= scene.all_bytes()
        assert not list(scene.root.rglob("*.skillyard-*"))
        for copy in state.folder("kept").glob("*/*/*"):
            assert str(copy) in notices
            told += 1
    assert told


def test_a_killed_recovery_keeps_both_versions_and_still_tells(scene):
    def prepare():
        scene.kill_before_commit()
        edit(scene.root)

    for _ in scene.sweep(lambda: recover(scene.root), prepare=prepare, only={*MOVES, "write", "rmdir"}):
        assert str(state.folder("kept")) in " ".join(recover(scene.root))
        assert snapshot(next(state.folder("kept").glob("*/*/kept"))) == skill(b"old")
        assert (scene.root / "lock").read_bytes() == b"my lock"


@pytest.mark.parametrize("name", ["lock", f"{SKILLS}/kept/SKILL.md", f"{SKILLS}/gone/x", f"{SKILLS}/added"])
def test_an_edit_that_races_with_any_write_is_not_lost(scene, name):
    path = scene.root / name

    def save(operation):
        if path.parent.exists() and not path.is_dir():
            (scene.root.parent / "saving").write_bytes(b"mine")
            (scene.root.parent / "saving").replace(path)
            (scene.root.parent / "saved").touch()

    refused = 0
    for outcome in scene.sweep(by=save, only=MOVES):
        assert outcome.error is None or isinstance(outcome.error, Refusal)
        if (scene.root.parent / "saved").exists():
            (scene.root.parent / "saved").unlink()
            assert path.read_bytes() == b"mine"
        if outcome.error:
            assert str(path) in str(outcome.error)
            assert not history(scene.root)
            refused += 1
    assert refused


def test_an_edit_through_a_file_that_is_already_open_is_not_lost(scene):
    scene.reset()
    with open(scene.root / SKILLS / "kept/SKILL.md", "ab", buffering=0) as editor:

        def type_once_set_aside(operation):
            if (scene.root / SKILLS / "added").exists() and editor.tell() == len(b"old"):
                editor.write(b" and mine")

        assert isinstance(interrupt(scene.run, 0, type_once_set_aside, onwards=True).error, Refusal)
    assert (scene.root / SKILLS / "kept/SKILL.md").read_bytes() == b"old and mine"


def press_ctrl_c(operation):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "how",
    [{"by": fail(errno.ENOSPC)}, {"by": full_disk, "onwards": True}, {"by": press_ctrl_c, "only": MOVES}],
    ids=["no space once", "no space from then on", "ctrl-c"],
)
def test_a_failure_at_any_write_loses_nothing(scene, how):
    for outcome in scene.sweep(**how):
        if isinstance(outcome.error, SkillyardError):
            assert "No space left on device. Nothing was changed." in str(outcome.error)
            assert snapshot(scene.root) == scene.old
        elif not isinstance(outcome.error, KeyboardInterrupt):
            assert outcome.error is None
            assert history(scene.root)
        next_command(scene.root)
        scene.check_at_rest()


def test_checking_for_a_pending_change_writes_nothing(scene):
    scene.kill_before_commit()
    outcome = interrupt(lambda: [pending(scene.root / name) for name in ("", SKILLS, "..", "../other")], 0)
    assert outcome.result == [["update"], ["update"], ["update"], []]


def test_the_same_skill_arriving_from_git_after_a_kill_is_not_taken_for_ours(scene):
    scene.kill_when(lambda: any(path.suffix == ".record" for path in state.listing("pending")))
    added = scene.root / SKILLS / "added"
    trees.build(added, skill(b"added"), {}, destination=added)
    recover(scene.root)
    assert snapshot(added) == skill(b"added")


def test_originals_come_back_even_if_the_work_folder_was_deleted(scene):
    scene.kill_before_commit()
    shutil.rmtree(next(scene.root.glob(".skillyard-*")))
    recover(scene.root)
    assert not scene.check_at_rest()


def test_originals_are_kept_if_the_project_has_gone(scene):
    scene.kill_before_commit()
    shutil.rmtree(scene.root)
    assert "is gone" in " ".join(next_command(scene.root.parent))
    assert {b"old", b"gone"} <= scene.all_bytes()
    assert not scene.root.exists()
    assert not pending(scene.root)


@pytest.mark.real_agent
def test_real_opencode_sees_nothing_that_is_staged(world, monkeypatch):
    """OpenCode looks hardest: in dot-folders, at any depth."""
    write_skill(world.project / SKILLS / "installed")
    staged = Folder({"SKILL.md": File(skill_text("staged").encode())})
    adding = plan(world.project, {f"{SKILLS}/staged": staged})

    def stage_only():
        transaction = Transaction.prepare(world.project, adding, adding.steps)
        assert interrupt(lambda: transaction.run(adding.steps, adding), 2, only={"rename"}).killed

    next_command(world.project)
    stage_only()
    monkeypatch.setattr(places, "can_rename_between", lambda one, other: False)
    stage_only()
    assert len(list(world.project.rglob(".skillyard-*/*/SKILL.md*"))) == 2
    assert {sent.name for sent in world.ask("opencode")} & {"installed", "staged"} == {"installed"}


def test_git_ignores_what_a_kill_leaves(scene):
    scene.kill_before_commit()
    subprocess.run(["git", "init", "-q"], cwd=scene.root, check=True)
    listed = subprocess.check_output(["git", "status", "--porcelain"], cwd=scene.root)
    assert b".agents" in listed
    assert b".skillyard" not in listed


def test_a_change_that_cannot_be_rolled_back_blocks_only_its_own_paths(scene):
    scene.kill_before_commit()
    record = next(state.folder("pending").glob("*.record"))
    good = record.read_bytes()
    record.write_bytes(b"?")
    assert "is damaged" in recover(scene.root)[0]
    change(scene.root.parent, {"elsewhere": File(b"x")})
    with pytest.raises(Refusal, match="could not be rolled back"):
        change(scene.root, {"lock": File(b"x")})
    record.write_bytes(good)
    recover(scene.root)
    assert not scene.check_at_rest()


@pytest.mark.parametrize(("text", "cause"), [(b'{"format": 3}', "newer Skillyard"), (b"", "is damaged")])
def test_an_unreadable_journal_is_reported_and_left(scene, text, cause):
    (journal := state.folder("pending") / "x.journal").write_bytes(text)
    assert cause in next_command(scene.root)[0]
    assert change(scene.root, {"lock": File(b"x")})
    assert journal.exists()


@pytest.mark.parametrize("big", ["the new file", "the undo record"])
def test_a_real_limit_on_file_size_loses_nothing(root, big):
    import resource

    old, new = (b"", b"x" * 99_999) if big == "the new file" else (b"x" * 99_999, b"")
    (root / "file").write_bytes(old)

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))
        change(root, {"file": File(new)})

    error = in_child(limited).error
    assert isinstance(error, UnusableInput)
    assert "File too large. Nothing was changed." in str(error)
    assert snapshot(root).entries == {"file": File(old)}
    assert state.listing("pending") == []


ON_A_SMALL_MOUNT = """
import pathlib, sys
from skillyard.errors import UnusableInput
from support.changing import *
root = pathlib.Path(sys.argv[1])
empty = snapshot(root)
change(root, {".agents/skills/a": skill(b"1")})
change(root, {".agents/skills/a": skill(b"2")})
second = snapshot(root)
assert snapshot(root / ".agents/skills/a") == skill(b"2")
try:
    change(root, {"lock": File(b""), ".agents/skills/a": skill(b"3" * 99_999)})
except UnusableInput as error:
    assert "No space left on device. Nothing was changed" in str(error)
assert snapshot(root) == second
undo(root), undo(root)
assert snapshot(root) == empty
"""


ON_AN_IMAGE_LAYER = """
import pathlib, sys
from support.changing import *
root = pathlib.Path(sys.argv[1], "merged")
before = snapshot(root)
change(root, {"a": skill(b"2"), "b": None})
assert snapshot(root / "a") == skill(b"2") and [path.name for path in root.iterdir()] == ["a"]
undo(root)
assert snapshot(root) == before
"""


def run_with_mount(root, mount, script):
    """The mount exists only in a namespace of the child's own."""
    start = ["unshare", "-rm", "sh", "-c", f'mount {mount} && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*start, "true"], cwd=root).returncode:
        pytest.skip("cannot mount this file system here")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([*start, sys.executable, "-c", script, root], cwd=root, env=environment, check=True)


def test_a_really_full_disk_mounted_as_the_skills_folder(root):
    (root / SKILLS).mkdir(parents=True)
    run_with_mount(root, f"-t tmpfs -o size=64k none {SKILLS}", ON_A_SMALL_MOUNT)


def test_skills_on_a_real_image_layer_can_be_replaced_and_removed(root):
    folders = dict.fromkeys(["upper", "work", "merged"], Folder({}))
    change(root, {"lower/a": skill(b"1"), "lower/b": skill(b"1"), **folders})
    options = "userxattr,lowerdir=lower,upperdir=upper,workdir=work"
    run_with_mount(root, f"-t overlay -o {options} none merged", ON_AN_IMAGE_LAYER)


def test_a_folder_without_write_permission_loses_nothing():
    def as_an_ordinary_user():
        if os.geteuid() == 0:
            os.setuid(65534)
        with tempfile.TemporaryDirectory() as home:
            os.environ["HOME"] = home
            scene = Scene(Path(home, "project").resolve())
            scene.reset()
            (scene.root / SKILLS / "kept/scripts").chmod(0o500)
            (scene.root / ".claude/skills").mkdir(0o500, parents=True)
            before = snapshot(scene.root)
            with pytest.raises(UnusableInput, match=r"skills/added: Permission denied. Nothing was changed"):
                scene.run()
            assert snapshot(scene.root) == before
            (scene.root / ".claude/skills").chmod(0o700)
            scene.run()
            return scene.check_at_rest()

    outcome = in_child(as_an_ordinary_user)
    assert (outcome.error, outcome.result) == (None, True)

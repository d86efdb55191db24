import hashlib
import json
import os
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from skillyard.changes import records, state, trees
from skillyard.changes.content import File, Folder, Link, file_at, snapshot
from skillyard.changes.history import history
from skillyard.changes.writer import recover
from skillyard.errors import Refusal, UnusableInput
from support.changing import change, skill, undo
from support.killing import interrupt, needs_fork
from support.world import write


def test_repeated_undo_walks_backwards(root):
    ids = [change(root, {"f": File(data)}, "write") for data in (b"1", b"2", b"3")]
    for expected in File(b"2"), File(b"1"), None:
        undo(root)
        assert snapshot(root / "f") == expected
    with pytest.raises(Refusal, match="nothing to undo"):
        undo(root)
    assert [entry.undoes for entry in history(root)[:3]] == ids
    assert [entry.undone for entry in history(root)] == [False] * 3 + [True] * 3


def test_undo_by_id_and_redo(root):
    first = change(root, {"a": skill(b"1")})
    change(root, {"b": File(b"")})
    undone = undo(root, first)
    assert os.listdir(root) == ["b"]
    with pytest.raises(Refusal, match="already undone"):
        undo(root, first)
    undo(root, undone)
    assert snapshot(root / "a") == skill(b"1")
    assert not history(root)[-1].undone


def test_each_root_has_its_own_history(root):
    elsewhere = change(root.parent, {"f": File(b"")})
    assert history(root) == []
    with pytest.raises(UnusableInput, match=f"no change {elsewhere}"):
        undo(root, elsewhere)


@pytest.mark.parametrize("name", ["SKILL.md", "scripts/mine"])
def test_undo_refuses_to_overwrite_a_later_edit(root, name):
    change(root, {"other": File(b""), "s": skill(b"1")})
    (root / "s" / name).write_bytes(b"mine")
    before = snapshot(root)
    with pytest.raises(Refusal) as refusal:
        undo(root)
    assert str(root / "s" / name) in str(refusal.value)
    assert snapshot(root) == before


def test_what_was_undone_by_hand_is_passed_over(root):
    change(root, {"f": File(b"1")})
    (root / "f").unlink()
    undo(root)
    assert history(root)[-1].undone


def test_undo_removes_only_empty_parents_that_the_change_made(root):
    (root / "old").mkdir()
    change(root, {"old/new/x": File(b""), "used/x": File(b"")})
    (root / "used/mine").touch()
    undo(root)
    assert snapshot(root) == Folder({"used/mine": File(b"")}, frozenset({"old"}))


def test_an_addition_is_recorded_without_its_bytes(root):
    change(root, {"s": skill(b"x" * 99_999)})
    assert state.listing("history")[0].stat().st_size < 2000


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data.replace(b'"format": 2', b'"format": 3'), "newer Skillyard"),
        (lambda data: data.replace(b"precious", b"PRECIOUS"), "damaged"),
        (lambda data: data[:-1], "damaged"),
        (lambda data: data[:20], "damaged"),
        (lambda data: b"[]", "damaged"),
        (lambda data: b'{"format": 1}', "damaged"),
    ],
)
def test_an_unreadable_record_is_named_and_blocks_nothing_else(root, spoil, cause):
    (root / "f").write_bytes(b"precious")
    first = change(root, {"a": File(b"")})
    path = records.history_file(root, change(root, {"f": File(b"new")}))
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(UnusableInput, match=cause):
        undo(root)
    undo(root, first)
    change(root, {"b": File(b"")})
    assert snapshot(root) == Folder({"b": File(b""), "f": File(b"new")})
    assert len(history(root)) == 4


def test_format_1_stays_readable(root):
    """Never adapt this record to the code: users have ones like it."""
    before = {"": "folder", "e": "folder", "l": "link:f", "f": f"file:{hashlib.sha256(b'old').hexdigest()}"}
    header = {
        "format": 1,
        "time": "2026-01-01T00:00:00Z",
        "summary": "remove s",
        "steps": [{"path": str(root / "s"), "before": before, "after": {}, "modes": {"f": 0o100600}}],
        "created": [],
        "undoes": None,
        "sizes": [3],
    }
    key = hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:16]
    state.folder("history").mkdir(parents=True)
    (state.folder("history") / f"7.{key}").write_bytes(json.dumps(header).encode() + b"\nold")
    undo(root, 7)
    assert snapshot(root / "s") == Folder({"f": File(b"old"), "l": Link("f")}, frozenset({"e"}))


@pytest.mark.parametrize(
    ("limit", "value", "left"), [("MAX_CHANGES_PER_ROOT", 3, 3), ("MAX_CHANGES", 2, 2), ("MAX_BYTES", 1, 1)]
)
def test_only_changes_older_than_thirty_days_are_forgotten(root, monkeypatch, limit, value, left):
    monkeypatch.setattr(records, limit, value)
    ids = [change(root, {"f": File(bytes([n]))}) for n in range(4)]
    assert len(history(root)) == 4
    for item in records.stored():
        os.utime(item.path, (0, time.time() - 31 * 24 * 3600))
    ids.append(change(root, {"f": File(b"last")}))
    assert [entry.id for entry in history(root)] == ids[::-1][:left]


def test_a_record_holds_only_the_files_that_were_replaced(root):
    large = {"model.bin": File(os.urandom(100_000))}
    first = Folder({"SKILL.md": File(b"one"), **large})
    change(root, {"s": first})
    change_id = change(root, {"s": Folder({"SKILL.md": File(b"two"), **large})})
    assert records.history_file(root, change_id).stat().st_size < 2000
    undo(root)
    assert snapshot(root / "s") == first


def test_a_record_of_format_2_is_undone(root):
    text = Path(__file__).with_name("fixtures").joinpath("history-2").read_text(encoding="utf-8")
    write(records.history_file(root, 1), text.replace("/project", root.as_posix()))
    write(root / "s/SKILL.md", "two")
    write(root / "s/notes.md", "same")
    undo(root)
    assert snapshot(root / "s") == Folder({"SKILL.md": File(b"one"), "notes.md": File(b"same")})


@pytest.mark.parametrize("litter", [".DS_Store", "scripts/._run", "scripts/__pycache__/run.pyc"])
def test_litter_does_not_block_an_undo(root, litter):
    for content in skill(b"1"), skill(b"2"), None:
        change(root, {"s": content})
    for expected in skill(b"2"), skill(b"1"), None:
        write(root / "s" / litter, "x")
        undo(root)
        assert snapshot(root / "s") == expected


def test_a_folder_past_the_limit_is_refused_unread(root):
    os.truncate(write(root / "s/large", ""), 600 << 20)
    with pytest.raises(UnusableInput, match="limit of 512 MiB"):
        change(root, {"s": None})


def test_a_text_past_the_limit_is_refused_unread(root):
    os.truncate(write(root / "AGENTS.md", ""), 9 << 20)
    with pytest.raises(UnusableInput, match="limit of 8 MiB"):
        file_at(root / "AGENTS.md")


NAMES = ["a", ".agents/skills/b", ".agents/skills/c"]
leaf = st.builds(File, st.binary(max_size=2), st.booleans()) | st.builds(Link, st.sampled_from(["x", "../y"]))
folder = st.builds(
    Folder,
    st.dictionaries(st.sampled_from(["SKILL.md", "d/e", "d/f/g"]), leaf),
    st.frozensets(st.sampled_from(["h", "d/i"])),
)
content = st.none() | leaf | folder
contents = st.dictionaries(st.sampled_from(NAMES), content, min_size=1)


class Project(RuleBasedStateMachine):
    """The disk against a model: a dictionary of contents and a stack of changes."""

    def __init__(self, parent):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(dir=parent))
        self.model = dict.fromkeys(NAMES)
        self.stack = []

    def note(self, new):
        if steps := {name: (self.model[name], new[name]) for name in new if new[name] != self.model[name]}:
            self.stack.append(steps)
        self.model |= new

    @rule(new=contents)
    def write(self, new):
        change(self.root, new)
        self.note(new)

    @rule(new=contents, step=st.integers(5, 30))
    def write_and_die(self, new, step):
        before = len(history(self.root))
        assert interrupt(lambda: change(self.root, new), step).error is None
        recover(self.root)
        if len(history(self.root)) > before:
            self.note(new)

    @rule(name=st.sampled_from(NAMES), new=content)
    def edit_by_hand(self, name, new):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        trees.delete(path)
        if new:
            trees.build(path, new, {}, destination=path)
        self.model[name] = new

    @rule()
    def take_back(self):
        if self.stack and all(self.model[name] in pair for name, pair in self.stack[-1].items()):
            undo(self.root)
            self.model |= {name: old for name, (old, _) in self.stack.pop().items()}
        else:
            with pytest.raises(Refusal):
                undo(self.root)

    @invariant()
    def the_disk_matches_the_model(self):
        assert {name: snapshot(self.root / name) for name in NAMES} == self.model
        assert not list(self.root.rglob(".skillyard-*"))


@needs_fork
def test_any_mix_of_changes_kills_edits_and_undos(root):
    run_state_machine_as_test(
        lambda: Project(root), settings=settings(max_examples=12, stateful_step_count=15)
    )


@pytest.mark.skipif(os.name == "nt", reason="the fixture was written on Linux")
def test_a_history_in_format_1_can_still_be_undone(root, throwaway_home, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(throwaway_home))
    stored = (Path(__file__).parent / "fixtures/history-1").read_bytes()
    key = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]
    write(throwaway_home / f"skillyard/changes/history/2.{key}", stored.replace(b"ROOT", os.fsencode(root)))
    write(root / "notes/SKILL.md", "new\n")

    assert [(entry.id, entry.summary) for entry in history(root)] == [(2, "update notes")]
    undo(root)

    files = {"SKILL.md": File(b"old\n"), "run.sh": File(b"true\n", True), "alias": Link("SKILL.md")}
    assert snapshot(root / "notes") == Folder(files, frozenset({"empty"}))

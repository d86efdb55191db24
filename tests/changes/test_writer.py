import multiprocessing
import os
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from skillyard.changes import digests, places, state
from skillyard.changes.content import File, Folder, Link, snapshot
from skillyard.changes.history import history
from skillyard.changes.plan import Change, Step
from skillyard.changes.writer import recover, writing
from skillyard.errors import Refusal, UnusableInput
from support.changing import apply, change, plan, skill, undo
from support.killing import needs_fork

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX files")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(
    "content",
    [
        File(b"\xef\xbb\xbf\r\n\xff\0"),
        Link("../nowhere"),
        Folder({}),
        Folder({"a/b/é.md": File(b""), "up": Link("..")}, frozenset({"a/empty", "c/d"})),
    ],
)
def test_content_arrives_exactly_and_undo_leaves_no_trace(root, content):
    change(root, {"new/parent/x": content})
    assert snapshot(root / "new/parent/x") == content
    assert os.listdir(root) == ["new"]
    undo(root)
    assert os.listdir(root) == []


def test_names_that_are_not_unicode_survive_the_history(root):
    try:
        (root / (name := os.fsdecode(b"caf\xe9"))).write_bytes(b"x")
    except (OSError, UnicodeError):
        pytest.skip("this disk takes only Unicode names")
    change(root, {name: None}, f"remove {name}")
    undo(root)
    assert (root / name).read_bytes() == b"x"


def test_a_stale_plan_is_refused_whole_and_names_the_file(root):
    change(root, {"s": skill(b"1")})
    stale = plan(root, {"other": File(b""), "s": skill(b"2")})
    (root / "s/scripts/mine").write_bytes(b"mine")
    before = snapshot(root)
    with pytest.raises(Refusal, match=r"scripts.mine changed"):
        apply(root, stale)
    assert snapshot(root) == before


def test_a_step_that_changes_nothing_is_checked_but_not_recorded(root):
    assert change(root, {"absent": None}) is None
    assert history(root) == []
    with pytest.raises(Refusal):
        apply(root, Change("x", [Step(root / "absent", File(b""), File(b""))]))


@pytest.mark.parametrize(
    "after",
    [
        *(Folder({name: File(b"")}) for name in ("../x", "a/../../x", "/x", "", "a//b", "./a", "a\0")),
        Folder({}, frozenset({"../x"})),
        Folder({"out": Link(".."), "out/x": File(b"")}),
        Folder({"a": File(b"")}, frozenset({"a"})),
        Link(""),
        Link("a\0"),
    ],
)
def test_paths_that_escape_or_cannot_exist_are_refused(root, after):
    with pytest.raises(Refusal):
        change(root, {"s": after})
    assert snapshot(root.parent) == Folder({}, frozenset({"project"}))


def test_steps_that_collide_through_a_link_are_refused_unless_they_agree(root):
    change(root, {"real": Folder({}), "alias": Link("real")})
    with pytest.raises(Refusal, match="twice"):
        change(root, {"real/x": File(b"1"), "alias/x": File(b"2")})
    with pytest.raises(Refusal, match="is inside"):
        change(root, {"real": None, "alias/x": File(b"2")})
    change(root, {"real/x": File(b"1"), "alias/x": File(b"1")})
    assert history(root)[0].paths == (root / "real/x",)


def test_links_are_removed_and_never_entered(root):
    change(root, {"outside": skill(b"1"), "link": Link("outside"), "s": Folder({"in": Link("../outside")})})
    change(root, {"link": None, "s": None})
    assert os.listdir(root) == ["outside"]
    assert snapshot(root / "outside") == skill(b"1")


def test_a_file_where_a_parent_should_be_is_a_clear_error(root):
    (root / "a").write_bytes(b"mine")
    for name in "a/x", "a/b/x":
        with pytest.raises(UnusableInput, match=r"Cannot write .* Nothing was changed"):
            change(root, {name: skill(b"1")})
    assert snapshot(root) == Folder({"a": File(b"mine")})


@posix
def test_special_files_are_refused_without_being_opened(root):
    os.mkfifo(root / "pipe")
    with pytest.raises(UnusableInput, match="pipe is a pipe, socket or device"):
        snapshot(root)


@posix
def test_permissions_survive_replacement_removal_and_undo(root):
    change(root, {"secret": File(b"1"), "s": skill(b"1")})
    modes = {"secret": 0o600, "s/SKILL.md": 0o440, "s/scripts/run": 0o744, "s/scripts": 0o500, "s": 0o750}
    for name, bits in modes.items():
        (root / name).chmod(bits)

    change(root, {"secret": File(b"2"), "s": skill(b"2")})
    assert {name: mode(root / name) for name in modes} == modes
    change(root, {"secret": Folder({}), "s": None})
    undo(root)
    assert {name: mode(root / name) for name in modes} == modes
    assert mode(state.folder()) == 0o700
    assert {mode(path) for path in state.listing("history")} == {0o600}


@posix
def test_run_bits_follow_read_bits_and_undo_restores_them(root):
    apply(root, Change("add", [Step(root / "f", None, File(b""), {"": 0o640})]))
    change(root, {"f": File(b"", executable=True)})
    assert mode(root / "f") == 0o750
    (root / "f").chmod(0o740)
    change(root, {"f": File(b"")})
    assert mode(root / "f") == 0o640
    undo(root)
    assert mode(root / "f") == 0o740


def test_run_bits_are_no_mismatch_where_they_do_not_exist(root, monkeypatch):
    monkeypatch.setattr(digests, "HAS_RUN_BITS", False)
    (root / "f").write_bytes(b"1")
    apply(root, Change("x", [Step(root / "f", File(b"1", executable=True), File(b"2"))]))
    assert (root / "f").read_bytes() == b"2"


@pytest.mark.parametrize("start", ["", ".agents/skills", ".agents/skills/a", "store", "missing"])
def test_work_is_done_outside_the_skills_folder_wherever_the_root_is(root, start):
    change(root, {"store/a": skill(b"1"), ".agents/skills": Link("../store")})
    [place] = places.choose(root / start, [root / ".agents/skills/a/inner"], "work")
    assert not place.is_searched
    assert place.work in (str(root / "work"), str(root / ".agents/work"))


def count_up(root, counter):
    for _ in range(10):
        with writing(root) as writer:
            seen = snapshot(counter)
            writer.apply(Change("count", [Step(counter, seen, File((seen.data if seen else b"") + b"."))]))


def test_threads_take_turns_even_with_different_roots(root):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count_up, [root, root.parent] * 2, [root / "n"] * 4))
    assert len((root / "n").read_bytes()) == 40


@needs_fork
def test_processes_take_turns(root):
    context = multiprocessing.get_context("fork")
    writers = [context.Process(target=count_up, args=(root, root / "n")) for _ in range(4)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len((root / "n").read_bytes()) == len(history(root)) == 40


def test_a_second_writer_says_that_it_waits(root):
    waiting = threading.Event()

    def second():
        with writing(root, on_wait=waiting.set):
            return snapshot(root / "f")

    with ThreadPoolExecutor(1) as pool, writing(root, on_wait=pytest.fail) as writer:
        seen = pool.submit(second)
        assert waiting.wait(10)
        writer.apply(plan(root, {"f": File(b"first")}))
    assert seen.result() == File(b"first")


def test_a_reader_leaves_a_running_change_alone(root, monkeypatch):
    seen = []
    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(
            os, "fsync", lambda _: seen.extend([pool.submit(recover, root).result(), recover(root)])
        )
        change(root, {"f": File(b"1")})
    assert seen
    assert not any(seen)
    assert snapshot(root / "f") == File(b"1")


def test_reading_creates_no_state(root, throwaway_home):
    assert recover(root) == history(root) == []
    assert os.listdir(throwaway_home) == []


def test_misuse_of_the_lock_fails_rather_than_hangs(root):
    with writing(root) as writer, pytest.raises(RuntimeError), writing(root):
        pass
    with pytest.raises(RuntimeError):
        writer.apply(plan(root, {"f": File(b"")}))


def test_an_unusable_state_folder_is_a_clear_error(root):
    state.folder().parent.mkdir(parents=True)
    state.folder().touch()
    with pytest.raises(UnusableInput, match="where the undo history is kept"):
        change(root, {"f": File(b"")})

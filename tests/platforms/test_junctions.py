"""A junction is a link that Windows reports as a folder. What it leads to must never be lost."""

import os
import stat
import subprocess
from types import SimpleNamespace

import pytest

from skillyard.changes.content import File, Folder, Link, is_folder, is_link, snapshot
from skillyard.skill.disk import Disk
from support.changing import change
from support.world import write

MOUNT_POINT, CLOUD_FOLDER = 0xA0000003, 0x9000001A


@pytest.fixture
def junction(tmp_path):
    if os.name != "nt":
        pytest.skip("only Windows has junctions")
    path, target = tmp_path.resolve() / "project/notes", write(tmp_path / "theirs/SKILL.md", "theirs").parent
    path.parent.mkdir()
    subprocess.run(["cmd", "/c", "mklink", "/J", path, target], capture_output=True)
    if not (path / "SKILL.md").exists():
        pytest.skip("this system makes no junctions")
    return path, target


@pytest.mark.parametrize(("tag", "expected"), [(MOUNT_POINT, True), (CLOUD_FOLDER, False), (0, False)])
def test_only_the_tag_tells_a_junction_from_a_folder(tag, expected):
    status = SimpleNamespace(st_mode=stat.S_IFDIR | 0o777, st_reparse_tag=tag)
    assert (is_link(status), is_folder(status)) == (expected, not expected)


def test_a_junction_is_described_and_not_entered(junction):
    path, target = junction
    assert isinstance(snapshot(path), Link)
    assert list(snapshot(path.parent).entries) == ["notes"]
    assert Disk().at(path).real == str(target.resolve())


@pytest.mark.parametrize("new", [None, Folder({"SKILL.md": File(b"ours")})], ids=["removed", "replaced"])
def test_what_a_junction_leads_to_stays(junction, new):
    path, target = junction
    change(path.parent, {path.name: new})
    assert snapshot(path) == new
    assert (target / "SKILL.md").read_bytes() == b"theirs"

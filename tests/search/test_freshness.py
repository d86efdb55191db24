import os

import pytest

from skillyard.search.freshness import Watch, is_unchanged
from support.world import write


def rewrite_keeping_size_and_time(top):
    before = os.stat(top / "skills/a.md")
    write(top / "skills/a.md", "two")
    os.utime(top / "skills/a.md", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("change", "counts"),
    [
        (lambda top: None, False),
        (lambda top: write(top / "notes.txt", ""), False),
        (lambda top: write(top / "skills/swap", "").unlink(), False),
        (lambda top: write(top / "skills/a.md", "two"), True),
        (rewrite_keeping_size_and_time, os.name != "nt"),
        (lambda top: write(top / "other", "one").replace(top / "skills/a.md"), True),
        (lambda top: (top / "skills/a.md").unlink(), True),
        (lambda top: write(top / "skills/b.md", ""), True),
        (lambda top: write(top / "settings.json", ""), True),
        (lambda top: (top / "apps").mkdir(), True),
    ],
)
def test_changes_right_after_the_reading(tmp_path, change, counts):
    watch = Watch()
    watch.file(write(tmp_path / "skills/a.md", "one"))
    watch.file(tmp_path / "settings.json")
    watch.folder(tmp_path / "skills")
    watch.subfolders(tmp_path)
    change(tmp_path)
    assert is_unchanged(*watch.packed()) is not counts


def test_a_disk_that_counts_whole_seconds(tmp_path, monkeypatch):
    file, real_stat = write(tmp_path / "a.md", "one"), os.stat

    def coarse_stat(path, **options):
        status = real_stat(path, **options)
        times = {name: getattr(status, name) // 10**9 * 10**9 for name in ("st_mtime_ns", "st_ctime_ns")}
        return os.stat_result(tuple(status), times)

    monkeypatch.setattr(os, "stat", coarse_stat)
    watch = Watch()
    watch.file(file)
    write(file, "two")
    assert not is_unchanged(*watch.packed())

import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.changes.content import HAS_RUN_BITS, File, Folder, Link
from skillyard.changes.diff import diff
from skillyard.changes.plan import Change, Step

ROOT = Path("/project")


def shown(before, after):
    return diff(Change("x", [Step(ROOT / "f", before, after)]), ROOT)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (File(b"a\n"), File(b"a"), "--- f\n+++ f\n@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n"),
        (File(b"\xe9\n"), File(b"\\xe9\n"), "--- f\n+++ f\n@@ -1 +1 @@\n-\\xe9\n+\\xe9\n"),
        (File(b"\0"), File(b"\0\1"), "--- f\n+++ f\nBinary file: 1 -> 2 bytes\n"),
        (File(b"a"), File(b"a", True), "--- f\n+++ f\nNow executable\n"),
        (File(b"a", True), File(b"a"), "--- f\n+++ f\nNo longer executable\n"),
        (File(b"a\n"), Link("b"), "--- f\n+++ f\n@@ -1 +0,0 @@\n-a\n+link to b\n"),
        (Link("a"), None, "--- f\n+++ /dev/null\n-link to a\n"),
        (None, File(b""), "--- /dev/null\n+++ f\nEmpty file\n"),
        (Folder({}), None, "Empty folder f removed\n"),
        (Folder({}), Folder({}, frozenset({"e"})), "Empty folder f/e added\n"),
        (
            Folder({"same": File(b"a")}),
            Folder({"same": File(b"a"), "d/new": File(b"b\n")}),
            "--- /dev/null\n+++ f/d/new\n@@ -0,0 +1 @@\n+b\n",
        ),
        (
            File(b"a\n" * 6000),
            File(b"b\n" * 6000),
            "--- f\n+++ f\nToo long to compare by line: 12,000 -> 12,000 bytes\n",
        ),
    ],
)
def test_each_kind_of_difference_is_shown(before, after, expected):
    if "executable" in expected and not HAS_RUN_BITS:
        expected = ""
    assert shown(before, after) == expected


text = st.text("ab\n\r\x0c\u2028", max_size=12).map(str.encode)


@settings(max_examples=30)
@given(old=text, new=text)
def test_git_can_apply_the_diff(root, old, new):
    (root / "f").write_bytes(old)
    patch = shown(File(old), File(new)).encode()
    subprocess.run(["git", "apply", "-p0", "--allow-empty"], input=patch, cwd=root, check=True)
    assert (root / "f").read_bytes() == new

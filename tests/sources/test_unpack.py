import gzip
import io
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.errors import Refusal, SkillyardError, UnusableInput
from skillyard.sources import limits
from skillyard.sources.unpack import unpack, unwrapped
from support.remotes import Symlink, tar_bytes, zip_bytes

both_formats = pytest.mark.parametrize("pack", [zip_bytes, tar_bytes])


@both_formats
@pytest.mark.parametrize("name", ["../x", "a/../../x", "/etc/x", "C:/x", "..\\x", "\\\\host\\x"])
def test_a_path_that_leaves_refuses_the_whole_archive(pack, name):
    with pytest.raises(Refusal, match="leads out of the archive"):
        unpack(pack({"SKILL.md": "x", name: "x"}), "a")


@both_formats
def test_an_archive_that_contradicts_itself_is_refused(pack):
    with pytest.raises(Refusal, match="not a folder"):
        unpack(pack({"out": Symlink("/tmp"), "out/x": "x"}), "a")
    with pytest.raises(Refusal, match="twice"):
        unpack(pack({"SKILL.md": "reviewed", "./SKILL.md": "other"}), "a")


@both_formats
def test_limits(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MIB)
    monkeypatch.setattr(limits, "MAX_UNPACKED_FILES", 3)
    with pytest.raises(Refusal, match="once unpacked, is larger than Skillyard's limit of 1 MiB"):
        unpack(pack({"zeros": bytes(limits.MIB + 1)}), "a")
    with pytest.raises(Refusal, match="more files than Skillyard's limit of 3"):
        unpack(pack(dict.fromkeys("abcd", "")), "a")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["r-1.2/skills/a/SKILL.md", "r-1.2/README.md"], ["skills/a/SKILL.md", "README.md"]),
        (["a/SKILL.md"], ["a/SKILL.md"]),
        (["./SKILL.md"], ["SKILL.md"]),
        (["skills/a/SKILL.md"], ["skills/a/SKILL.md"]),
        (["a\\SKILL.md", "a\\docs\\"], ["a/SKILL.md"]),
        (["a/SKILL.md", "a/.DS_Store", "a/._SKILL.md", "__MACOSX/a/._x"], ["a/SKILL.md"]),
    ],
)
def test_archives_as_real_tools_make_them(names, expected):
    assert list(unwrapped(unpack(zip_bytes(dict.fromkeys(names, b"\0\5\26\7")), "a"))) == expected


def test_utf8_names_that_a_zip_does_not_mark():
    assert list(unpack(zip_bytes({"cafXX": ""}).replace(b"cafXX", "café".encode()), "a")) == ["café"]


def test_a_hard_link_is_a_copy_of_a_file_in_the_archive():
    def with_link_to(target):
        with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
            file, link = tarfile.TarInfo("a"), tarfile.TarInfo("b")
            file.size, link.type, link.linkname = 1, tarfile.LNKTYPE, target
            archive.addfile(file, io.BytesIO(b"x"))
            archive.addfile(link)
        return buffer.getvalue()

    assert unpack(with_link_to("a"), "a")["b"].data == b"x"
    with pytest.raises(Refusal, match="leads out"):
        unpack(with_link_to("/etc/passwd"), "a")


def test_what_cannot_be_unpacked_is_named():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a", "x")
    cut_between_files = gzip.decompress(tar_bytes({"a": "x", "b": "x"}))[:1024]
    causes = {b"<!doctype html>": "web page", b"": "not a zip", cut_between_files: "breaks off"}
    for data, cause in (causes | {buffer.getvalue(): "compression"}).items():
        with pytest.raises(UnusableInput, match=cause):
            unpack(data, "a")


@both_formats
@settings(max_examples=100)
@given(st.data())
def test_damage_is_an_error_or_leaves_the_bytes_as_they_were(pack, data):
    packed = bytearray(pack({"a/SKILL.md": "text"}))
    packed[data.draw(st.integers(0, len(packed) - 1))] = data.draw(st.integers(0, 255))
    try:
        members = unpack(bytes(packed[: data.draw(st.none() | st.integers(0, len(packed)))]), "a")
    except SkillyardError:
        return
    assert [member.data for member in members.values()] in ([b"text"], [])

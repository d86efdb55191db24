import os

import pytest

from skillyard.changes.content import File, snapshot
from skillyard.errors import Refusal
from skillyard.sources import cache
from skillyard.sources.failures import Unreachable
from support.remotes import Symlink, skills, write_files


def test_only_skills_and_what_they_link_to_are_read(tmp_path, offer):
    top = tmp_path.resolve() / "source"
    files = {
        "skills/a/style": Symlink(str(top / "shared/style.md")),
        "shared/style.md": "x",
        ".env": "s3cret",
    }
    write_files(top, skills("a") | files)
    before, first = snapshot(top), offer(top)
    assert first.content(first.skills[0]).entries["style"] == File(b"x")
    assert first.exists(".env")
    assert not any(b"s3cret" in path.read_bytes() for path in cache.folder().glob("*/*"))
    assert snapshot(top) == before

    litter = {"skills/a/__pycache__/x.pyc": "", "skills/a/.git/HEAD": "", "skills/a/node_modules/x": ""}
    second = offer(write_files(top, litter | {"README.md": "new"}))
    assert second.revision == first.revision
    assert list(second.content(second.skills[0]).entries) == ["SKILL.md", "style"]
    assert "node_modules" in second.skipped(second.skills[0])[0]


def test_the_digest_of_given_content_never_changes(tmp_path, offer):
    revision = offer(write_files(tmp_path / "source", skills("a"))).revision
    assert revision == "sha256:8e951e85ea8573f1c754c670cdae6ecb7073df7acfad874a5873327a28beeaef"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_and_never_opened(tmp_path, offer):
    os.mkfifo(write_files(tmp_path / "source", skills("a")) / "skills/a/pipe")
    found = offer(tmp_path / "source")
    with pytest.raises(Refusal, match="pipe, socket or device"):
        found.content(found.skills[0])


def test_a_missing_folder_is_named(offer):
    with pytest.raises(Unreachable, match=r"Cannot read the folder \./absent"):
        offer("./absent")

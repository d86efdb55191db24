"""What every kind of source must do alike."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from skillyard.changes.content import File
from skillyard.errors import Refusal, UnusableInput
from skillyard.sources import cache
from skillyard.sources.failures import RevisionGone, Unreachable
from support.remotes import Program, Repo, Symlink, skill_text, tar_bytes, write_files, zip_bytes

KINDS = ["folder", "git", "zip", "tar", "index", "clawhub"]
SKILL = {
    "SKILL.md": skill_text("a").replace("\n", "\r\n").encode(),
    "metadata.json": b"{}\n",
    "assets/lögo.png": b"\x89PNG\r\n\xff\x00",
    "empty": b"",
    "run.sh": Program(b"#!/bin/sh\n"),
}
EXPECTED = {
    name: File(data.content, True) if isinstance(data, Program) else File(data)
    for name, data in SKILL.items()
}


@pytest.fixture(params=KINDS)
def publish(request, tmp_path, server):
    """Makes these files the skill `a` of a source, in place of what was there, and gives its spelling."""
    place = tmp_path / "source"

    def put(files):
        shutil.rmtree(place, ignore_errors=True)
        nested = {f"skills/a/{name}": content for name, content in files.items()}
        match request.param:
            case "folder":
                return write_files(place, nested)
            case "git":
                return Repo(place, nested).url
            case "zip":
                return write_files(place, {"a.skill": zip_bytes(nested)}) / "a.skill"
            case "tar":
                return server.file("/a.tar.gz", tar_bytes(nested))
            case "index":
                return server.index({"a": files})
        server.file("/api/v1/download", zip_bytes(files))
        server.file("/api/v1/skills/a/versions", '{"items": []}')
        return f"clawhub+{server.url}/ann/a"

    return put


def files_of(offer):
    (skill,) = offer.skills
    return offer.content(skill).entries


def cached_files():
    return [path for path in cache.folder().rglob("*") if path.is_file()]


def test_bytes_and_run_bits_arrive_and_stay_at_hand_offline(publish, offer, server, tmp_path):
    first = offer(publish(SKILL))
    assert files_of(first) == EXPECTED
    assert (first.skills[0].name, first.skills[0].description, first.skills[0].problem) == (
        "a",
        "Use for a.",
        None,
    )

    assert offer(publish(SKILL | {"run.sh": b"#!/bin/sh\n"})).revision != first.revision
    shutil.rmtree(tmp_path / "source", ignore_errors=True)
    server.requests.clear()
    assert files_of(offer(first.source, first.revision, offline=True)) == EXPECTED
    assert files_of(offer(first.source, first.revision)) == EXPECTED
    assert not server.requests


def test_a_revision_is_fetched_again_until_the_source_loses_it(publish, offer):
    first = offer(publish(SKILL))
    shutil.rmtree(cache.folder())
    assert files_of(first) == EXPECTED
    shutil.rmtree(cache.folder(), ignore_errors=True)  # only git has filled it again
    assert files_of(offer(first.source, first.revision)) == EXPECTED

    publish(SKILL | {"new": "x"})
    shutil.rmtree(cache.folder())
    with pytest.raises(RevisionGone, match="not in the cache"):
        offer(first.source, first.revision)


def test_a_damaged_cache_is_noticed_and_replaced(publish, offer):
    first = offer(publish(SKILL))
    for path in cached_files():
        if data := bytearray(path.read_bytes()):
            data[len(data) // 2] ^= 1
            path.unlink()
            path.write_bytes(data)
    assert files_of(offer(first.source, first.revision)) == EXPECTED


def test_links_become_content_and_one_that_leaves_is_refused(publish, offer):
    links = {"copy": Symlink("run.sh"), "pictures": Symlink("assets"), "self": Symlink(".")}
    found = offer(publish(SKILL | links))
    assert files_of(found) == EXPECTED | {
        "copy": EXPECTED["run.sh"],
        "pictures/lögo.png": EXPECTED["assets/lögo.png"],
    }
    assert "self is a link that loops" in found.skipped(found.skills[0])[0]
    with pytest.raises(Refusal, match="key is a link that leads out"):
        files_of(offer(publish(SKILL | {"key": Symlink("../../../secret")})))


def test_fetches_side_by_side_agree(publish, offer):
    spelling = publish(SKILL)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: files_of(offer(spelling)), range(3))) == [EXPECTED] * 3
    assert not list((cache.folder() / "drafts").iterdir())


@pytest.mark.parametrize("spelling", ["{}/r.git", "{}/a.zip", "{}", "clawhub+{}/a"])
def test_offline_asks_nobody(spelling, offer, server):
    with pytest.raises(Unreachable, match="offline"):
        offer(spelling.format(server.url), offline=True)
    assert not server.requests


@pytest.mark.parametrize("kind", ["git", "archive", "index"])
def test_credentials_are_used_and_kept_nowhere(kind, offer, server, tmp_path):
    url = {
        "git": lambda: server.repo(Repo(tmp_path / "r", SKILL)),
        "archive": lambda: server.file("/a.zip", zip_bytes(SKILL), ETag='"1"'),
        "index": lambda: server.index({"a": SKILL}),
    }[kind]()
    server.authorization = "Basic YW5uOnMzY3JldA=="
    said = []
    found = offer(url.replace("//", "//ann:s3cret@") + "?token=t0ken", progress=said.append)
    assert files_of(found) == EXPECTED
    assert (found.source.location, found.source.private_url) == (url, None)
    assert url in said[0]
    with pytest.raises(Unreachable) as failure:
        offer(url.replace("//", "//ann:s3cret-old@") + "?token=t0ken")
    kept = b"".join(path.read_bytes() for path in cached_files()).decode("latin-1")
    for text in (kept, str(said), str(failure.value)):
        assert "s3cret" not in text
        assert "t0ken" not in text


def test_what_a_killed_fetch_left_is_swept_up(offer, tmp_path):
    write_files(cache.folder(), {"drafts/old/pack": "x", "drafts/busy/pack": "x", "snapshots/stale": "x"})
    for name in ("drafts/old", "snapshots/stale"):
        os.utime(cache.folder() / name, (0, 0))
    offer(write_files(tmp_path / "a", SKILL))
    assert [path.name for path in (cache.folder() / "drafts").iterdir()] == ["busy"]
    assert not (cache.folder() / "snapshots/stale").exists()


def test_a_cache_that_cannot_be_written_is_named(offer, tmp_path):
    write_files(cache.folder().parent, {"sources": "in the way"})
    with pytest.raises(UnusableInput, match="Cannot write to the cache"):
        offer(write_files(tmp_path / "a", SKILL))

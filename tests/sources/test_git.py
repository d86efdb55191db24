import random
import shutil
import subprocess
import sys
import threading
import zlib

import pytest

from skillyard.changes.content import File
from skillyard.errors import Refusal, UnusableInput
from skillyard.sources import cache, limits
from skillyard.sources.failures import RevisionGone, Unreachable
from skillyard.sources.fetcher import Fetcher
from skillyard.sources.source import parse
from support.remotes import Program, Repo, Symlink, git, skills, write_files


def configure(home, text):
    with open(home / ".gitconfig", "a", encoding="utf-8") as config:
        config.write(text)


def test_every_way_to_name_a_commit(github, offer):
    repo = github.repo("o/r", skills("a"))
    first = repo.head
    repo.tag("v1")
    second = repo.commit(skills("b"))
    repo.commit(skills("c"))
    wanted = {"": repo.head, "#main": repo.head, "#v1": first, "#refs/tags/v1": first}
    wanted |= {f"#{second[:8]}": second, f"#{second.upper()}": second}
    assert {ref: offer(f"o/r{ref}").revision for ref in wanted} == wanted
    assert offer(f"o/r#{second[:8]}", offline=True).revision == second
    with pytest.raises(UnusableInput, match=r"no branch or tag 'v2'\. It has: main, v1"):
        offer("o/r#v2")
    with pytest.raises(UnusableInput, match="not a full commit id"):
        offer("o/r", "--upload-pack=x")


def test_a_branch_with_slashes_is_told_from_the_folder(github, offer):
    commit = github.repo("o/r", skills("a")).commit(skills("b"), branch="fix/skills")
    found = offer("https://github.com/o/r/tree/fix/skills/skills/b")
    assert (str(found.source), found.revision) == ("github:o/r/skills/b#fix/skills", commit)


def test_settings_attributes_filters_and_hooks_have_no_say(tmp_path, offer, throwaway_home, monkeypatch):
    attributes = "* text eol=crlf ident filter=mark export-subst\nhidden export-ignore\n"
    files = {".gitattributes": attributes, "skills/a/hidden": "$Id$ $Format:%H$\n"}
    repo = Repo(tmp_path / "r", skills("a") | files)
    mark = (tmp_path / "ran").as_posix()
    hooks = write_files(tmp_path / "hooks", {"reference-transaction": Program(f"#!/bin/sh\ntouch {mark}\n")})
    first = repo.head
    repo.commit(skills("b"))
    configure(throwaway_home, f"[core]\nautocrlf = true\nhooksPath = {hooks.as_posix()}\n")
    configure(throwaway_home, f'[filter "mark"]\nsmudge = touch {mark}\n[safe]\nbareRepository = explicit\n')
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "of-the-project"))
    found = offer(f"{repo.url}#{first[:8]}")
    assert found.content(found.skills[0]).entries["hidden"] == File(b"$Id$ $Format:%H$\n")
    assert not (tmp_path / "ran").exists()


def test_only_one_commit_is_fetched(server, tmp_path, offer):
    repo = Repo(tmp_path / "r", skills("a"))
    repo.commit(skills("b"))
    offer(server.repo(repo))
    (cached,) = (cache.folder() / "git").iterdir()
    assert git(cached, "rev-list", "--count", repo.head) == "1"


@pytest.mark.parametrize("protocol", ["old", "dumb"])
def test_servers_that_cannot_send_one_commit(protocol, server, tmp_path, offer, throwaway_home):
    repo = Repo(tmp_path / "r", skills("a"))
    first = repo.head
    repo.commit(skills("b"))
    if protocol == "old":
        configure(throwaway_home, "[protocol]\nversion = 0\n")
        server.repo(repo)
    else:
        git(repo.path, "update-server-info")
        for path in filter(lambda path: path.is_file(), repo.path.rglob("*")):
            server.file(f"/skills.git/{path.relative_to(repo.path).as_posix()}", path.read_bytes())
    assert len(offer(f"{server.url}/skills.git").skills) == 2
    assert len(offer(f"{server.url}/skills.git", first).skills) == 1
    with pytest.raises(RevisionGone):
        offer(f"{server.url}/skills.git", "1" * 40)


def test_sha256_repositories(tmp_path, offer):
    repo = Repo(tmp_path / "r", skills("a"), object_format="sha256")
    found = offer(repo.url)
    assert (found.revision, found.skills[0].name) == (repo.head, "a")


def test_a_url_that_does_not_look_like_git(server, tmp_path, offer):
    url = server.repo(Repo(tmp_path / "r", skills("a")), "/team/tools")
    assert str(offer(url).source) == f"git+{url}"


def test_a_source_is_asked_once_for_all_its_skills(server, tmp_path, root):
    url, fetcher = server.repo(Repo(tmp_path / "r", skills("a", "b"))), Fetcher(root)
    fetcher.offer(parse(f"{url}#:skills/a", root, root))
    server.requests.clear()
    assert fetcher.offer(parse(f"{url}#:skills/b", root, root)).skills[0].name == "b"
    assert not server.requests


def test_an_object_swapped_in_the_cache_is_noticed(tmp_path, offer):
    repo = Repo(tmp_path / "r", skills("a") | {"skills/a/run": "good"})
    offer(repo.url)
    (cached,) = (cache.folder() / "git").iterdir()
    shutil.rmtree(cached / "objects")
    shutil.copytree(repo.path / "objects", cached / "objects")
    key = git(repo.path, "rev-parse", "main:skills/a/run")
    swapped = cached / "objects" / key[:2] / key[2:]
    swapped.chmod(0o600)
    swapped.write_bytes(zlib.compress(b"blob 4\0evil"))
    found = offer(repo.url, repo.head)
    assert found.content(found.skills[0]).entries["run"] == File(b"good")


def test_the_users_credential_helper_is_used_and_nothing_prompts(server, tmp_path, offer, throwaway_home):
    url = server.repo(Repo(tmp_path / "r", skills("a")))
    server.authorization = "Basic YW5uOnMzY3JldA=="
    with pytest.raises(Unreachable, match=r"prompts disabled.*sign in"):
        offer(url)
    write_files(throwaway_home, {".git-credentials": server.url.replace("//", "//ann:s3cret@") + "\n"})
    configure(throwaway_home, "[credential]\nhelper = store\n")
    assert offer(url).skills


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for ssh is a shell script")
def test_ssh_goes_through_the_users_own_command(tmp_path, offer, monkeypatch):
    Repo(tmp_path / "r.git", skills("a"))
    script = f'#!/bin/sh\nfor last; do :; done\ncd "{tmp_path}" && eval "git ${{last#git-}}"\n'
    monkeypatch.setenv("GIT_SSH_COMMAND", str(write_files(tmp_path, {"ssh": Program(script)}) / "ssh"))
    assert offer("git@127.0.0.1:r.git").skills[0].name == "a"


def test_a_silent_server_times_out(server, offer, monkeypatch):
    monkeypatch.setattr("skillyard.util.git.SILENCE_SECONDS", 0.2)
    release = threading.Event()
    server.routes["/r.git/info/refs"] = lambda _: release.wait(30) and None
    with pytest.raises(Unreachable, match=r"no answer for 0\.2 seconds"):
        offer(f"{server.url}/r.git")
    release.set()


def test_a_kill_during_the_download_does_no_harm(server, tmp_path, offer):
    url = server.repo(Repo(tmp_path / "r", skills("a")))
    downloading, release = threading.Event(), threading.Event()

    def stall(request):
        del server.routes["/skills.git/git-upload-pack"]
        if b"want " not in request.body:
            reply = server.answer(request)
            server.routes["/skills.git/git-upload-pack"] = stall
            return reply
        downloading.set()
        return release.wait(30) and None

    server.routes["/skills.git/git-upload-pack"] = stall
    code = (
        "import pathlib, sys; from skillyard.sources import fetcher, source; here = pathlib.Path.cwd();"
        "fetcher.Fetcher(here).offer(source.parse(sys.argv[1], here, here))"
    )
    with subprocess.Popen([sys.executable, "-c", code, url], stdin=subprocess.DEVNULL) as process:
        assert downloading.wait(30)
        process.kill()
    release.set()
    assert list((cache.folder() / "drafts").iterdir())
    assert offer(url).skills[0].name == "a"


def test_a_tiny_repository_with_endless_paths_is_refused(tmp_path, offer, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LISTING_BYTES", 10_000)
    repo = Repo(tmp_path / "r", skills("a"))
    tree = git(repo.path, "rev-parse", "main^{tree}")
    for _ in range(6):
        listing = "".join(f"040000 tree {tree}\t{number}\n" for number in range(100))
        tree = git(repo.path, "mktree", stdin=listing.encode())
    commit = git(
        repo.path, "-c", "user.name=T", "-c", "user.email=t@example.org", "commit-tree", "-m", "x", tree
    )
    with pytest.raises(Refusal, match="list of files"):
        offer(f"{repo.url}#{commit}")


def test_failures_name_their_cause(tmp_path, offer, github, monkeypatch):
    with pytest.raises(Unreachable, match=r"Cannot fetch https://github\.com/o/absent: .*not appear to be"):
        offer("o/absent")
    with pytest.raises(UnusableInput, match="empty repository"):
        offer(Repo(tmp_path / "empty").url)
    github.repo("o/r", skills("a"))
    monkeypatch.setattr(limits, "MAX_REPOSITORY_BYTES", 100)
    with pytest.raises(Refusal, match="larger than Skillyard's limit"):
        offer("o/r")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UnusableInput, match="needs git"):
        offer("o/r")


def test_settings_for_the_projects_folder_apply(server, tmp_path, root, offer, throwaway_home):
    url = server.repo(Repo(tmp_path / "r", skills("a")))
    server.authorization = "Bearer work"
    write_files(throwaway_home, {"work.inc": '[http]\nextraHeader = "Authorization: Bearer work"\n'})
    git(root, "init", "-q")
    configure(throwaway_home, '[includeIf "gitdir:elsewhere/"]\npath = work.inc\n')
    with pytest.raises(Unreachable):
        offer(url)
    configure(throwaway_home, '[includeIf "gitdir:project/"]\npath = work.inc\n')
    assert offer(url).skills


def cached_bytes():
    return b"".join(file.read_bytes() for file in cache.folder().rglob("*") if file.is_file())


@pytest.fixture
def filtering(tmp_path):
    large = random.Random(0).randbytes(500_000)
    files = {"video.bin": large, "skills/b/model.bin": large[::-1], "docs/guide.md": "A guide."}
    repo = Repo(
        tmp_path / "r", skills("a", "b") | files | {"skills/a/guide.md": Symlink("../../docs/guide.md")}
    )
    git(repo.path, "config", "uploadpack.allowFilter", "true")
    return repo


def test_only_the_needed_files_are_fetched_where_the_server_can_filter(server, filtering, offer):
    url = server.repo(filtering).replace("//", "//ann:s3cret@")
    found = offer(f"{url}#:skills/a")
    assert found.content(found.skills[0]).entries["guide.md"] == File(b"A guide.")
    assert len(cached_bytes()) < 50_000
    assert len(found.content(found.skill_at("skills/b")).entries["model.bin"].data) == 500_000
    assert b"s3cret" not in cached_bytes()
    server.stop()
    again = offer(found.source, found.revision)
    assert again.content(again.skills[0]) == found.content(found.skills[0])


def test_limits_hold_for_files_that_are_fetched_later(filtering, offer, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SKILL_BYTES", 100_000)
    found = offer(f"{filtering.url}#:skills/a")
    with pytest.raises(Refusal, match="larger than"):
        found.content(found.skill_at("skills/b"))


def test_a_server_that_filters_but_sends_no_single_files_gives_them_all(filtering, offer, throwaway_home):
    configure(throwaway_home, "[protocol]\nversion = 0\n")
    assert [skill.description for skill in offer(filtering.url).skills] == ["Use for a.", "Use for b."]

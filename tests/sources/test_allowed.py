import base64

import pytest

from skillyard.sources.failures import NotAllowed, Unreachable
from skillyard.sources.fetcher import Fetcher
from skillyard.sources.source import parse
from support.remotes import Reply, Repo, Server, skill_text, skills, zip_bytes


def is_allowed(pattern, spelling, root):
    try:
        Fetcher(root, [pattern]).check(parse(spelling, root, root))
    except NotAllowed:
        return False
    return True


@pytest.mark.parametrize(
    ("pattern", "covered", "not_covered"),
    [
        ("acme", "acme/skills", "acme-evil/skills"),
        ("acme/*", "ACME/Skills", "other/acme"),
        ("acme/skills", "git@github.com:acme/skills.git", "acme/skills2"),
        ("github:acme/skills", "https://github.com/acme/skills/tree/main/a", "gitlab:acme/skills"),
        ("github.com/acme/skills-*", "https://skills.sh/acme/skills-web/a", "acme/tools"),
        ("acme/skills/approved", "acme/skills/approved/a", "acme/skills"),
        ("git@git.example:team", "https://git.example:443/team/r.git", "https://git.example:8/team/r.git"),
        ("git.example", "https://GIT.example./r.git", "https://git.example.evil.example/r.git"),
        ("git.example", "https://ann:pw@git.example/r.git", "https://git.example@evil.example/r.git"),
        ("*.corp.example", "https://a.corp.example/x.zip", "https://evil.example/a.corp.example/x.zip"),
        ("https://git.example/team/", "ssh://git@git.example/team/r", "http://git.example/team/r.git"),
        ("git.example/team", "git@git.example:team/r", "git@git.example:team/../other/r"),
        ("git.example:22/team", "https://git.example:22/team/r.git", "git@git.example:22/team/r"),
        ("clawhub:@ann", "clawhub:ann/a", "clawhub:bob/a"),
        ("./vendor", "./vendor/a", "./vendor/../secrets"),
        (".", "./vendor", "../elsewhere"),
        ("acme", "acme/skills", "./acme/skills"),
    ],
)
def test_patterns_match_whole_segments(pattern, covered, not_covered, root):
    assert is_allowed(pattern, covered, root)
    assert not is_allowed(pattern, not_covered, root)


def test_a_link_does_not_bring_a_folder_inside(root, tmp_path):
    (root / "link").symlink_to(tmp_path)
    assert not is_allowed(".", "./link", root)


def test_an_empty_list_allows_nothing_and_nothing_is_asked(offer, server):
    with pytest.raises(NotAllowed, match="none"):
        offer(server.url, allowed=[])
    assert not server.requests


def test_the_cache_is_no_way_around(offer, github):
    github.repo("o/r", skills("a"))
    with pytest.raises(NotAllowed):
        offer("o/r", offer("o/r").revision, allowed=["acme"])


def test_a_skill_outside_the_allowed_folder_is_refused(offer, github):
    github.repo("o/r", skills("a", under="approved") | skills("b"))
    found = offer("o/r/approved", allowed=["o/r/approved"])
    with pytest.raises(NotAllowed):
        found.content(found.skill_at("skills/b"))


def test_a_redirect_is_checked_before_it_is_followed_and_again_from_the_cache(offer, server):
    with Server() as other:
        url = server.redirect("/a.zip", other.file("/b.zip", zip_bytes({"SKILL.md": skill_text("a")})))
        with pytest.raises(NotAllowed, match=f"leads to {other.url}"):
            offer(url, allowed=[server.url])
        assert not other.requests
        revision = offer(url, allowed=[server.url, other.url]).revision
    for at in (revision, None):
        with pytest.raises(NotAllowed):
            offer(url, at, allowed=[server.url], offline=True)


def test_a_redirect_is_checked_before_git_follows_it(offer, server, tmp_path):
    server.repo(Repo(tmp_path / "r", skills("a")), "/other/r.git")
    moved = {"Location": "/other/r.git/info/refs?service=git-upload-pack"}
    server.routes["/team/r.git/info/refs"] = Reply(status=301, headers=moved)
    with pytest.raises(NotAllowed, match=r"other/r\.git"):
        offer(f"{server.url}/team/r.git", allowed=[f"{server.url}/team"])
    assert {request.path.partition("?")[0] for request in server.requests} == {"/team/r.git/info/refs"}
    server.authorization = "Basic " + base64.b64encode(b"me:s3cret").decode()
    signed_in = server.url.replace("//", "//me:s3cret@")
    assert offer(f"{signed_in}/team/r.git", allowed=[server.url]).skills


def test_a_password_does_not_follow_git_to_another_server(offer, server, tmp_path):
    with Server() as other:
        other.authorization = "Basic " + base64.b64encode(b"me:s3cret").decode()
        server.redirect("/r.git/info/refs", other.repo(Repo(tmp_path / "r", skills("a"))) + "/info/refs")
        with pytest.raises(Unreachable, match="sign in"):
            offer(server.url.replace("//", "//me:s3cret@") + "/r.git", allowed=[server.url, other.url])
    assert {request.headers["Authorization"] for request in other.requests} == {None}

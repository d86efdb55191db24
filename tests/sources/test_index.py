import json

import pytest

from skillyard.changes.content import File
from skillyard.errors import Refusal, UnusableInput
from skillyard.sources.failures import Unreachable
from support.remotes import Reply, Server, skill_text, skills

FOLDER = "/.well-known/agent-skills"


def single(*names):
    return {name: {"SKILL.md": skill_text(name)} for name in names}


def edit_index(server, change):
    index = json.loads(server.routes[f"{FOLDER}/index.json"].body)
    change(index)
    server.file(f"{FOLDER}/index.json", json.dumps(index))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"digest": "sha256:" + "0" * 64}, "but the index says sha256:000"),
        ({"digest": None}, "digest"),
        ({"type": "wasm"}, "unknown type 'wasm'"),
        ({"name": "../up"}, "not a name"),
        ({"url": "absent.md"}, "404"),
        ({"url": "file:///absent"}, "not an http or https URL"),
    ],
)
def test_a_bad_entry_is_refused_and_spoils_no_other(change, cause, server, offer):
    server.index(single("bad", "good"))
    edit_index(server, lambda index: index["skills"][0].update(change, unknown="is ignored"))
    found = offer(server.url)
    bad, good = found.skills
    assert cause in bad.problem
    with pytest.raises(Refusal, match=cause):
        found.content(bad)
    assert found.content(good).entries == {"SKILL.md": File(skill_text("good").encode())}


def test_an_entry_on_a_server_that_is_not_allowed(server, offer):
    server.index(single("a"))
    with Server() as other:
        url = other.file("/SKILL.md", skill_text("a"))
        edit_index(server, lambda index: index["skills"][0].update(url=url))
        assert "not among the sources" in offer(server.url, allowed=[server.url]).skills[0].problem
        assert not other.requests
        assert offer(server.url).skills[0].problem is None


def test_an_unknown_schema_stops(server, offer):
    server.index(single("a"))
    edit_index(server, lambda index: index.update({"$schema": "9.0"}))
    with pytest.raises(UnusableInput, match=r"unknown format '9\.0'"):
        offer(server.url)


def test_the_first_version_of_the_index(server, offer):
    listed = [{"name": "a", "files": ["SKILL.md", "a b/#.bin"]}, {"name": "b", "files": ["../a/SKILL.md"]}]
    server.file(f"{FOLDER}/index.json", "<html>Home</html>")
    server.file("/.well-known/skills/index.json", "\ufeff" + json.dumps({"skills": listed}))
    server.file("/.well-known/skills/a/SKILL.md", skill_text("a"))
    server.file("/.well-known/skills/a/a b/#.bin", b"\xff\xfe")
    found = offer(server.url)
    assert found.content(found.skills[0]).entries["a b/#.bin"] == File(b"\xff\xfe")
    assert "leads out" in found.skills[1].problem
    assert offer(server.url, offline=True).revision == found.revision


def test_only_what_is_named_and_new_is_downloaded(server, offer):
    offer(server.index(single("a", "b"), "/docs") + "#@a")
    assert len(offer(f"{server.url}/docs{FOLDER}/index.json").skills) == 2
    asked = [request.path.removeprefix(f"/docs{FOLDER}/") for request in server.requests]
    assert asked == ["index.json", "a/SKILL.md", "index.json", "b/SKILL.md"]


def test_a_passing_failure_is_not_recorded_as_a_revision(server, offer):
    server.index(single("a"))
    server.routes[f"{FOLDER}/a/SKILL.md"] = Reply(status=503)
    with pytest.raises(Unreachable, match="503"):
        offer(server.url)


def test_a_page_leads_to_the_folder_that_it_is_named_after(server, offer, github):
    github.repo("my-org/r", skills("a", "b"))
    links = ("https://github.com/ad/ad/tree/main/x", "https://github.com/my-org/r/tree/main/skills/a")
    page = server.file("/skills/my-org-r-skills-a-skill-md", "".join(f'<a href="{link}">' for link in links))
    assert str(offer(page).source) == "github:my-org/r/skills/a#main"
    with pytest.raises(Refusal, match=r"leads to https://github\.com/my-org/r"):
        offer(page, allowed=[server.url])


def test_a_url_that_is_nothing_says_what_was_tried(server, offer):
    with pytest.raises(Unreachable, match=r"As a site: .*404.*\n  As a repository: .*not found"):
        offer(f"{server.url}/blog")

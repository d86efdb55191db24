import json
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest

from skillyard.errors import UnusableInput
from skillyard.sources import cache
from skillyard.sources.failures import NotAllowed
from support.remotes import Reply, skill_text, skills, zip_bytes


@pytest.fixture
def versions(server):
    """The descriptions of Ann's skill `a` by version. Others have a skill of that name too."""
    published = {"1.0.0": "First."}

    def download(request):
        query = dict(parse_qsl(urlsplit(request.path).query))
        if (query["slug"], query.get("ownerHandle")) != ("a", "ann"):
            return Reply(status=409)
        return Reply(
            zip_bytes({"SKILL.md": skill_text("a", published[query.get("version", max(published))])})
        )

    server.routes["/api/v1/download"] = download
    server.routes["/api/v1/skills/a/versions"] = lambda _: Reply(
        json.dumps({"items": [{"version": version} for version in reversed(published)]}).encode()
    )
    return published


def test_an_old_version_is_found_by_number_or_by_digest(versions, server, offer):
    page = f"clawhub+{server.url}/ann/skills/a"
    first = offer(page, allowed=[f"{server.url}/ann"])
    versions["1.1.0"] = "Second."
    shutil.rmtree(cache.folder())
    assert offer(first.source, first.revision).skills[0].description == "First."
    assert offer(page).skills[0].description == "Second."
    assert offer(f"{page}#1.0.0").revision == first.revision


@pytest.mark.usefixtures("versions")
def test_a_name_with_several_publishers_is_not_guessed(server, offer):
    with pytest.raises(UnusableInput, match="clawhub:OWNER/a"):
        offer(f"clawhub+{server.url}/a")


def test_a_skill_kept_on_github_comes_from_the_commit_that_is_named(server, offer, github):
    repo = github.repo("o/r", skills("a"))
    handoff = {"sourceRef": "public-github", "repo": "o/r", "commit": repo.head, "path": "skills/a"}
    server.file("/api/v1/download", json.dumps(handoff))
    repo.commit({"skills/a/later": "x"})
    found = offer(f"clawhub+{server.url}/ann/a")
    assert (found.source.kind, list(found.content(found.skills[0]).entries)) == ("clawhub", ["SKILL.md"])
    with pytest.raises(NotAllowed):
        offer(found.source, allowed=[server.url])


def test_a_pin_never_turns_into_the_latest(versions, server, offer):
    versions["1.1.0"] = "Second."
    server.file("/api/v1/skills/a", json.dumps({"skill": {"tags": {"stable": "1.0.0"}}}))
    page = f"clawhub+{server.url}/ann/a"
    for ref in "v1.0.0", "stable":
        assert offer(f"{page}#{ref}").skills[0].description == "First."
    with pytest.raises(UnusableInput, match=r"no tag '1\.0'.*stable"):
        offer(f"{page}#1.0")

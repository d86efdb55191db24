import json

from skillyard.sources.catalogs import DEFAULT_CATALOGS, entries, is_bare_name, lookup
from skillyard.sources.fetcher import Fetcher
from support.remotes import skills


def test_bare_names():
    assert all(map(is_bare_name, ["linear", "gh-fix-ci", "技能"]))
    assert not any(map(is_bare_name, ["o/r", ".", "a.zip", "-x", "", "clawhub:a", "~"]))


def test_a_name_is_found_in_the_order_of_the_catalogs(github, root):
    github.repo("openai/plugins", skills("pdf", "linear", under="skills/.curated"))
    github.repo("anthropics/skills", skills("pdf"))
    fetcher = Fetcher(root)
    found = lookup(fetcher, DEFAULT_CATALOGS, "PDF")
    assert [str(entry.source) for entry in found.entries] == [
        "github:openai/plugins/skills/.curated/pdf",
        "github:anthropics/skills/skills/pdf",
    ]
    assert [skill.name for skill in fetcher.offer(found.entries[0].source).skills] == ["pdf"]
    assert not lookup(fetcher, DEFAULT_CATALOGS, "absent").entries


def test_a_catalog_that_cannot_be_read_does_not_stop_the_others(github, root, server):
    plugin = {"name": "p", "description": "A plugin.", "source": {"source": "github", "repo": "x/p"}}
    github.repo("o/r", skills("a") | {".claude-plugin/marketplace.json": json.dumps({"plugins": [plugin]})})
    private = server.url.replace("//", "//ann:s3cret@") + "/r.git"
    found = entries(Fetcher(root, ["o", server.url]), [private, "x/forbidden", "ann:s3cret@host/r", "o/r"])
    assert [(entry.name, entry.description) for entry in found.entries] == [
        ("a", "Use for a."),
        ("p", "A plugin."),
    ]
    assert len(found.unreachable) == 3
    assert "s3cret" not in str(found)

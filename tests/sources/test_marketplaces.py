import json

import pytest

from skillyard.errors import UnusableInput
from skillyard.sources.failures import NotAllowed
from support.remotes import skills, write_files

CLAUDE, CODEX = ".claude-plugin/marketplace.json", ".agents/plugins/marketplace.json"


def manifest(**entries):
    listed = [{"name": name, **entry} for name, entry in entries.items()]
    return "\ufeff" + json.dumps({"metadata": {"pluginRoot": "./plugins"}, "plugins": [*listed, 7]})


def names(offer):
    return [skill.name for skill in offer.skills]


def test_a_plugin_selects_its_skills(tmp_path, offer):
    files = (
        skills("a", "b") | skills("c", under="plugins/web/skills") | skills("d", under="plugins/db/skills")
    )
    files[CLAUDE] = manifest(office={"source": "./", "skills": ["./skills/b"]}, web={"source": "web"})
    files[CODEX] = manifest(
        db={"source": {"source": "local", "path": "./plugins/db"}},
        all={"source": {"source": "url", "url": "./"}},
    )
    top = write_files(tmp_path / "market", files)
    assert names(offer(top)) == names(offer(f"{top}#@all")) == ["a", "b", "c", "d"]
    assert [names(offer(f"{top}#@{plugin}")) for plugin in ("office", "web", "db")] == [["b"], ["c"], ["d"]]


def test_a_plugin_in_another_repository_is_followed_when_named(github, offer):
    other = github.repo("x/other", skills("a", under="plugin/skills") | skills("b"))
    pinned = other.head
    other.commit(skills("later", under="plugin/skills"))
    entries = manifest(
        whole={"source": {"source": "github", "repo": "x/other", "ref": "main"}},
        part={
            "source": {
                "source": "git-subdir",
                "url": "x/other",
                "path": "plugin",
                "ref": "main",
                "sha": pinned,
            }
        },
    )
    github.repo("o/market", {CLAUDE: entries})
    assert [plugin.name for plugin in offer("o/market").plugins] == ["whole", "part"]
    assert names(offer("o/market@whole")) == ["a", "b", "later"]
    part = offer("o/market@part")
    assert (names(part), str(part.source)) == (["a"], f"github:x/other/plugin#{pinned}")
    with pytest.raises(NotAllowed, match=r"o/market leads to https://github\.com/x/other"):
        offer("o/market@part", allowed=["o"])


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("../..", "leads out"),
        ({"source": "local", "path": "/home"}, "leads out"),
        ({"source": "url", "url": "file:///home/r"}, "not over 'file'"),
        ({"source": "url", "url": "/home/r"}, "not a source"),
        ({"source": "url", "url": "ext::sh -c x"}, "not a source"),
        ({"source": "github", "repo": "x/y", "ref": "--upload-pack=x"}, "option"),
        ({"source": "npm", "package": "x"}, "kind 'npm'"),
        ("./empty", "no skills"),
    ],
)
def test_an_entry_cannot_reach_this_machine(where, cause, tmp_path, offer):
    top = write_files(tmp_path / "market", {CLAUDE: manifest(p={"source": where})})
    with pytest.raises(UnusableInput, match=cause):
        offer(f"{top}#@p")


def test_a_broken_manifest_matters_only_when_a_plugin_is_named(tmp_path, offer):
    top = write_files(tmp_path / "market", {CLAUDE: "{\n,"} | skills("a"))
    assert names(offer(top)) == ["a"]
    with pytest.raises(UnusableInput, match=r"marketplace\.json is not valid JSON.*line 2"):
        offer(f"{top}#@p")

"""Nothing arrives broken without a word."""

import json

import pytest

from skillyard.cli import changing
from support.installing import drop_cache, files_of, text
from support.remotes import write_files
from support.world import write

PLUGIN = {
    ".claude-plugin/marketplace.json": json.dumps(
        {"name": "shop", "plugins": [{"name": "kit", "source": "./"}]}
    ),
    ".claude-plugin/plugin.json": json.dumps({"name": "kit", "mcpServers": {"db": {"command": "db"}}}),
    "hooks/hooks.json": "{}",
    "commands/ship.md": "Ship.",
    "agents/checker.md": "Check.",
    "scripts/tally.py": "print(1)",
}


def add_alpha(here, repo, body, more=None):
    repo.commit({"skills/alpha/SKILL.md": text("alpha", body), **(more or {})})
    return here("add", "acme/skills", "--skill", "alpha").out


@pytest.mark.parametrize(
    "body",
    [
        "Read `../beta/SKILL.md`.",
        "```sh\ncat ../beta/SKILL.md\n```",
        "Read `~/.claude/skills/beta/SKILL.md`.",
        "Run `/beta` first.",
        "Use the `beta` skill.",
        "Call kit:beta.",
    ],
)
def test_a_sibling_is_named_when_it_is_missing_and_when_it_is_removed(here, repo, body):
    assert "--skill beta" in add_alpha(here, repo, body, PLUGIN)
    here("add", "acme/skills", "--skill", "beta", "--skill", "gamma")
    assert "needed by" not in here("remove", "gamma").out
    assert "beta: it is needed by alpha" in here("remove", "beta").out


def test_what_resolves_to_nothing_is_no_need(here, repo):
    said = add_alpha(
        here, repo, "See `../nothing/x.md`, `/tmp`, other:beta, `beta` and ${CLAUDE_PLUGIN_ROOT}/no."
    )
    assert "alpha:" not in said


def test_an_excluded_sibling_is_named_but_not_offered(here, repo, monkeypatch):
    monkeypatch.setattr(changing, "has_terminal", lambda: True)
    repo.commit({"skills/alpha/SKILL.md": text("alpha", "Read `../beta/SKILL.md`.")})
    assert "--skill beta" in here("add", "acme/skills", "--all", "--exclude", "beta", stdin="y\n").out
    assert list(here.locked) == ["alpha", "gamma"]


def test_what_only_the_whole_plugin_has_is_named_with_the_way_to_get_it(here, repo):
    said = add_alpha(here, repo, 'Run "${CLAUDE_PLUGIN_ROOT}/scripts/tally.py", then kit:checker.', PLUGIN)
    assert "whole plugin: scripts/tally.py" in said
    assert "whole plugin: kit:checker" in said
    assert "kit: hooks, 1 command (ship), 1 subagent (checker), MCP servers" in said
    assert "claude plugin marketplace add acme/skills && claude plugin install kit@shop" in said
    assert "gemini" not in said


def test_an_extension_is_offered_by_its_whole_address(here, repo):
    said = add_alpha(here, repo, "Go.", {"gemini-extension.json": '{"name": "kit"}', "commands/go.toml": ""})
    assert "run `gemini extensions install https://github.com/acme/skills`" in said


def test_a_skill_within_a_skill_is_named(here, repo):
    assert "tests/dummy" in add_alpha(here, repo, "Go.", {"skills/alpha/tests/dummy/SKILL.md": text("dummy")})


def test_the_nearest_licence_comes_along_unless_the_skill_has_its_own(here, repo):
    own = {"kit/LICENSE.md": "Kit's.", "kit/delta/SKILL.md": text("delta"), "skills/beta/COPYING": "Own."}
    repo.commit({"LICENSE": "MIT.", "NOTICE": "By Ann.", "license.py": "", **own})
    here("add", "acme/skills", "--all")
    drop_cache()
    other = here.records_only()
    other("sync", "--frozen")
    files = {name: sorted(path.name for path in other.skill(name).iterdir()) for name in other.locked}
    assert files["alpha"] == ["LICENSE", "NOTICE", "SKILL.md"]
    assert (files["beta"], files["delta"]) == (["COPYING", "SKILL.md"], ["LICENSE.md", "SKILL.md"])


def test_a_folders_licence_is_restored_from_the_cache(here, world):
    source = write_files(world.top / "source", files_of("alpha") | {"LICENSE": "MIT."})
    here("add", source)
    write(source / "LICENSE", "Changed.")
    other = here.records_only()
    other("sync", "--frozen")
    assert other.read("alpha", "LICENSE") == "MIT."


def test_a_copy_without_the_licence_is_adopted_and_gains_it_with_an_update(here, repo):
    repo.commit({"LICENSE": "MIT."})
    write(here.skill("alpha") / "SKILL.md", text("alpha"))
    assert "adopt" in here("add", "acme/skills", "--skill", "alpha").out
    here.records_only()("sync", "--frozen")
    here("update")
    assert here.read("alpha", "LICENSE") == "MIT."


@pytest.mark.parametrize("name", ["alpha", "delta"])
def test_an_update_names_what_a_new_or_changed_skill_lacks_once(here, repo, name):
    here("add", "acme/skills", "--follow", "--exclude", "beta")
    body = "Read `../beta/SKILL.md` and `../gamma/SKILL.md`."
    repo.commit({f"skills/{name}/SKILL.md": text(name, body)})
    assert f"{name}: it refers to skills that are not installed: beta\n" in here("update").out
    repo.commit({f"skills/{name}/SKILL.md": text(name, f"{body} Then stop.")})
    assert "not installed" not in here("update").out

import base64
import json
import os

import pytest

from skillyard.changes.content import File
from skillyard.cli import changing
from support.installing import files_of, git, text, tree
from support.remotes import Program, Server, Symlink, skill_text, write_files, zip_bytes
from support.world import link, write, write_skill

ODD_FILES = {
    "SKILL.md": b"---\n# a comment\ndescription: Odd.\ncompatibility: any\nname: odd\n---\r\nMixed\n",
    "metadata.json": b"{}",
    "assets/logo.bin": b"\xff\xfe\0\r\n\x80",
    "scripts/run": Program(b"#!/bin/sh\r\n"),
}


def assert_intact(folder):
    expected = {
        name: File(content.content, True) if isinstance(content, Program) else File(content)
        for name, content in ODD_FILES.items()
    }
    assert tree(folder) == expected


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(changing, "has_terminal", lambda: True)


def test_one_copy_is_installed_linked_and_recorded(here, repo):
    here("add", "acme/skills", "--all", "--agent", "claude-code", "--agent", "codex")
    assert here.read("beta") == text("beta")
    assert os.readlink(here.slot("beta")) == "../../.agents/skills/beta"
    assert {entry.revision for entry in here.locked.values()} == {repo.head}
    assert list(here.locked) == ["alpha", "beta", "gamma"]
    here("sync", "--check")


@pytest.mark.parametrize("kind", ["git", "folder", "archive", "index"])
def test_files_arrive_byte_for_byte(here, world, github, kind):
    git(world.top, "config", "--global", "core.autocrlf", "true")
    files = {f"skills/odd/{name}": content for name, content in ODD_FILES.items()}
    with Server() as server:
        source = {
            "git": lambda: server.repo(github.repo("acme/odd", files)),
            "folder": lambda: write_files(world.top / "source", files),
            "archive": lambda: server.file("/odd.zip", zip_bytes(files)),
            "index": lambda: server.index({"odd": ODD_FILES}),
        }[kind]()
        here("add", source)
    assert_intact(here.skill("odd"))
    other = here.records_only()
    other("sync", "--frozen")  # the server is gone
    assert_intact(other.skill("odd"))


@pytest.mark.parametrize("spelling", ["acme/skills#v1", "acme/skills#{commit}", "{url}#v1"])
def test_a_pin_holds_through_updates(here, repo, spelling):
    commit = repo.head
    repo.tag("v1")
    repo.commit({"skills/alpha/SKILL.md": text("alpha", "New.\n")})
    here("add", spelling.format(commit=commit, url=repo.url), "--skill", "alpha")
    assert "up to date" in here("update").out
    assert (here.read("alpha"), here.locked["alpha"].revision) == (text("alpha"), commit)


def test_without_a_terminal_a_real_choice_names_the_options(here, repo):
    assert "alpha, beta and gamma" in here.refuses("add", "acme/skills", "--yes", status=2)
    assert "alpha, beta and gamma" in here.refuses("add", "acme/skills", "--skill", "delta", status=2)


def test_in_a_terminal_it_asks(here, repo, terminal):
    here("add", "acme/skills", stdin="1 gamma\nn\n", status=1)
    assert tree(here.root) == {}
    here("add", "acme/skills", stdin="1 gamma\n\n")
    assert list(here.locked) == ["alpha", "gamma"]


def test_list_and_dry_run_only_look(here, repo):
    assert "Use for beta." in here.refuses("add", "acme/skills", "--list", status=0)
    assert "beta" in here.refuses("add", "acme/skills", "--all", "--dry-run", status=0)
    assert here("add", "acme/skills", "--list", "--format", "json").json["revision"] == repo.head


def test_adding_again_changes_nothing(installed):
    assert "Already installed" in installed.refuses("add", "acme/skills", "--skill", "alpha", status=0)


def test_the_agents_are_remembered(here, repo):
    here("add", "acme/skills", "--skill", "alpha", "--agent", "codex")
    here("sync")
    assert not here.slot("alpha").parent.exists()
    here("add", "acme/skills", "--skill", "alpha", "--agent", "claude-code")
    assert here.slot("alpha").is_symlink()
    assert '["codex", "claude-code"]' in here.toml.read_text()


@pytest.mark.parametrize(
    "place",
    [
        ".agents/skills/alpha",
        ".agents/skills/Alpha",
        ".claude/skills/alpha",
        "api/.agents/skills/alpha",
        ".agents/skills/mine",
    ],
)
def test_a_hand_written_skill_keeps_its_name(here, repo, place):
    write_skill(here.root / place, name="alpha")
    said = here.refuses("add", "acme/skills", "--skill", "alpha", "--yes")
    assert f"{place}, hand-written" in said
    assert "github:acme/skills" in said


def test_a_name_from_another_source_is_refused_and_an_alias_still_updates(installed, github):
    original = "---\r\nname:   'alpha'  # keep\r\ndescription: Other.\r\n---\r\nOne.\r\n"
    other = github.repo("else/tools", {"alpha/SKILL.md": original})
    said = installed.refuses("add", "else/tools", "--yes")
    assert "github:acme/skills" in said
    assert "github:else/tools" in said

    installed("add", "else/tools", "--as", "second")
    assert installed.read("second") == original.replace("'alpha'", "second")
    other.commit({"alpha/SKILL.md": original + "Two.\r\n"})
    installed("update")
    installed("sync", "--check")
    elsewhere = installed.records_only()
    elsewhere("sync", "--frozen")
    assert elsewhere.read("second") == original.replace("'alpha'", "second") + "Two.\r\n"


def test_the_same_files_are_adopted(here, repo):
    write(here.skill("alpha") / "SKILL.md", text("alpha"))
    assert "adopt" in here("add", "acme/skills", "--skill", "alpha").out
    here("sync", "--check")


def test_a_broken_skill_is_named_and_skipped(here, repo):
    repo.commit({"skills/beta/SKILL.md": "No frontmatter."})
    said = here("add", "acme/skills", "--all", status=1).out
    assert "skipped: skills/beta/SKILL.md:1" in said
    assert list(here.locked) == ["alpha", "gamma"]
    assert "skills/beta/SKILL.md:1" in here("add", "acme/skills", "--skill", "beta").out


@pytest.mark.parametrize(
    "files",
    [
        {"skills/alpha/SKILL.md": text("../../escape")},
        {"skills/alpha/SKILL.md": text(".git")},
        {"skills/alpha/key": Symlink("../../../outside")},
        {"skills/alpha/SKILL.md": Symlink("../../../outside")},
        {"skills/delta": Symlink("../../outside")},
        {"skills/alpha/SKILL.md": "Broken too.", "skills/alpha/key": Symlink("../../../outside")},
        {"skills/alpha/Notes.md": "a", "skills/alpha/notes.md": "b"},
    ],
)
def test_what_cannot_be_installed_safely_is_refused(here, repo, files):
    repo.commit(files)
    assert here.refuses("add", "acme/skills", "--all").startswith("Error: ")


def test_a_wrong_digest_in_an_index_stops_all_and_a_dead_entry_does_not(here):
    with Server() as server:
        server.index({name: {"SKILL.md": text(name)} for name in ("bad", "good")})
        server.file(bad := "/.well-known/agent-skills/bad/SKILL.md", text("bad", "Swapped."))
        assert "but the index says" in here.refuses("add", server.url, "--all")
        del server.routes[bad]
        said = here("add", server.url, "--all", status=1).out
    assert "404" in said
    assert "--skill bad" not in said
    assert list(here.locked) == ["good"]


def test_plugins_that_are_kept_elsewhere_are_listed_with_the_way_to_take_them(here, repo, github):
    plugins = [{"name": "tools", "source": {"source": "github", "repo": "acme/skills"}}]
    market = github.repo("acme/market", {".claude-plugin/marketplace.json": json.dumps({"plugins": plugins})})
    assert "kept elsewhere: tools" in here.refuses("add", "acme/market", "--all", status=2)
    assert "tools   github:acme/skills" in here("add", "acme/market", "--list").out
    market.commit(files_of("own"))
    listed = here("add", "acme/market", "--list", "--format", "json").json
    assert [item["name"] for item in listed["skills"] + listed["plugins"]] == ["own", "tools"]
    assert "'github:acme/market#@PLUGIN'" in here("add", "acme/market", "--list").out
    here("add", "github:acme/market#@tools", "--all")
    assert list(here.locked) == ["alpha", "beta", "gamma"]
    market.commit({".claude-plugin/marketplace.json": "{"})
    assert "Use for own" in here("add", "acme/market", "--list").out


def test_a_title_for_a_name_gives_way_to_the_folder(here, repo):
    repo.commit({"skills/alpha/SKILL.md": text("Alpha Best Practices")})
    here("add", "acme/skills", "--skill", "alpha")
    here.lock.unlink()
    here("sync")
    assert list(here.locked) == ["alpha"]


def test_a_local_source_is_never_changed(here, world):
    source = write_files(world.top / "source", {"notes.md": "No skill here."})
    here.refuses("add", source, status=2)
    assert tree(source) == {"notes.md": File(b"No skill here.")}
    write_skill(here.slot("mine"))
    assert "its own source" in here.refuses("add", "./.claude/skills/mine")


def test_links_out_of_the_folder_are_named_and_siblings_offered(here, repo, monkeypatch):
    body = "See [b](../beta/SKILL.md), [s](../../shared/style.md) and [x](../../missing.md).\n"
    repo.commit({"skills/alpha/SKILL.md": text("alpha", body), "shared/style.md": "Style."})
    said = here("add", "acme/skills", "--skill", "alpha", "--yes").out
    assert "--skill beta" in said
    assert "../../shared/style.md" in said
    assert "missing.md" not in said
    assert list(here.locked) == ["alpha"]
    monkeypatch.setattr(changing, "has_terminal", lambda: True)
    assert "--skill beta" not in here("add", "acme/skills", "--skill", "alpha", stdin="y\ny\n").out
    assert list(here.locked) == ["alpha", "beta"]


def test_a_bare_name_comes_from_the_catalogs(here, github):
    github.repo("openai/plugins", files_of("linear"))
    github.repo("anthropics/skills", files_of("linear", "pdf"))
    said = here("add", "linear").err
    assert "catalog github:openai/plugins" in said
    assert "also at github:anthropics/skills" in said
    assert "No catalog" in here.refuses("add", "nothing", status=2)
    write(here.toml, 'catalogs = ["openai/plugins"]\n' + here.toml.read_text())
    here.refuses("add", "pdf", status=2)


def test_every_command_keeps_to_the_allowed_sources(installed):
    installed.edit("alpha", "Step 1.", "Mine.")
    write(installed.toml, 'allowed-sources = ["github:trusted"]\n' + installed.toml.read_text())
    for command in "add acme/skills --list", "sync", "sync --check", "update", "outdated", "diff":
        assert "not among the sources" in installed.refuses(*command.split())
    installed("remove", "beta")


def test_credentials_reach_neither_the_files_nor_the_output(here, repo, world):
    with Server() as server:
        server.authorization = "Basic " + base64.b64encode(b"me:s3cret").decode()
        archive = server.file("/d.zip", zip_bytes(files_of("delta"))) + "?token=s3cret"
        for url in server.repo(repo), archive:
            outcome = here("add", url.replace("//", "//me:s3cret@"), "--all")
            assert "s3cret" not in outcome.out + outcome.err
    assert len(here.locked) == 4
    written = [path for top in (here.root, world.home) for path in top.rglob("*") if path.is_file()]
    assert any("sources" in path.parts for path in written)
    assert [path for path in written if b"s3cret" in path.read_bytes() + bytes(path)] == []


def test_a_skill_can_belong_to_a_subfolder(here, repo):
    (here.root / "packages/api").mkdir(parents=True)
    here("add", "acme/skills", "--skill", "alpha", "--path", "packages/api")
    other = here.records_only()
    other("sync", "--frozen")
    assert os.readlink(other.root / "packages/api/.claude/skills/alpha") == "../../.agents/skills/alpha"
    other("remove", "alpha")
    assert other.locked == {}
    assert "outside the workspace" in here.refuses("add", "acme/skills", "--skill", "beta", "--path", "..")


@pytest.mark.parametrize("setup", ["plain", "override", "dotfiles"])
def test_a_personal_skill_goes_where_the_agent_looks(here, repo, world, monkeypatch, setup):
    if setup == "override":
        world.env["CLAUDE_CONFIG_DIR"] = str(world.top / "claude")
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", world.env["CLAUDE_CONFIG_DIR"])
    for name in (".claude", ".agents") if setup == "dotfiles" else ():
        (folder := world.top / "dotfiles/deep" / name[1:]).mkdir(parents=True)
        link(world.home / name, folder)
    said = here.refuses(
        "add", "acme/skills", "--skill", "alpha", "--global", "--agent", "claude-code", status=0
    )
    assert "Listed in full by Claude Code" in said
    assert world.states("claude-code") == {"alpha": "full"}
    here("sync", "--global", "--check")
    here("undo", "--global")
    assert world.states("claude-code") == {}


def test_it_tells_who_sees_the_skill_and_who_pays(here, repo):
    for number in range(15):
        write_skill(here.skill(f"own-{number}"), "Checks a release. " * 52)
    repo.commit({f"skills/a{n}/SKILL.md": skill_text(f"a{n}", "Does a lot. " * 80) for n in range(6)})
    agents = here("add", "acme/skills", "--all", "--format", "json").json["agents"]
    assert {skill["state"] for skill in agents["opencode"]["skills"]} == {"full"}
    assert agents["opencode"]["crowded_out"] == []
    assert all("not trusted" in skill["reason"] for skill in agents["gemini"]["skills"])
    assert any(skill["name"].startswith("own-") for skill in agents["copilot"]["crowded_out"])

"""What release 0.1.0 (commit 0e71917) stored opens whole. Never renew the fixture: add a migration.

The fixture holds the files that these commands left, with `copy = true`: add, an edit and sync, rule create,
pack, connect, token create, eval, memory create. Only what depends on the paths is a placeholder.
"""

import hashlib
import json
import os
import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

from skillyard.agents.connection import programs
from skillyard.evals import store
from skillyard.util import folders
from skillyard.web.team.tokens import Tokens
from support.cli import run
from support.hooking import added_to
from support.world import write

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stored paths are POSIX paths")

FILES = json.loads(Path(__file__).with_name("project-0.1.0.json").read_text(encoding="utf-8"))
TOKEN = "skillyard_67a26543174e00b0b9756c40b5fabf1db61d46fd875368f47a360014db7e8bb7"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture
def root(world, monkeypatch):
    world.home = world.top / "home"
    monkeypatch.setenv("HOME", str(world.home))
    places = {"top": world.top, "state": Path(folders.state("")), "bin": programs.installed().hook.parent}

    def placed(text):
        text = re.sub(r"\{key(\d+) (.+?)\}", lambda m: sha256(str(world.top / m[2]))[: int(m[1])], text)
        return re.sub(r"\{(top|state|bin)\}", lambda m: str(places[m[1]]), text)

    @cache
    def content(name):
        return placed(re.sub(r"<digest (.+?)>", lambda m: sha256(content(m[1])), FILES[name]))

    for name in FILES:
        file = write(world.top / placed(name), content(name))
        if name.startswith("{state}"):
            file.chmod(0o600)
            file.parent.chmod(0o700)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *author, "commit", "-qm", "Start", "--allow-empty"], cwd=world.project, check=True)
    return world.project


def done(root, *arguments):
    outcome = run(root, *arguments, "--format=json")
    assert outcome.status == 0, outcome.out + outcome.err
    return outcome.json


def test_the_lock_tells_the_installed_skill_from_the_edited_one(root):
    skills = done(root, "status")["skills"]
    states = {skill["name"]: (skill["state"], list(skill["edits"])) for skill in skills if skill["source"]}
    assert states == {"notes": ("installed", []), "review": ("edited", ["SKILL.md"])}
    assert "+Be brief." in done(root, "diff")["skills"][0]["diff"]


def test_copies_are_in_step_and_one_sync_renews_the_compiled_rules(root):
    assert {change["action"] for change in done(root, "sync")["changes"]} == {"compile"}
    checked = run(root, "sync", "--check", "--format=json").json
    assert checked["changes"] == []
    assert [problem["name"] for problem in checked["problems"]] == ["review"]  # its edit


def test_copies_and_compiled_rules_still_follow_their_originals(root):
    write(root / "api/.agents/rules/money.md", "Prices are euros.\n")
    write(root / "../source/notes/SKILL.md", FILES["source/notes/SKILL.md"] + "Add a date.\n")
    done(root, "update")
    done(root, "sync")
    text = (root / "api/AGENTS.md").read_text(encoding="utf-8")
    assert ("euros" in text, "cents" in text) == (True, False)
    assert not (root / ".claude/rules/skillyard/api/money.md").exists()  # Claude Code reads that AGENTS.md
    assert (root / ".claude/skills/notes/SKILL.md").read_text(encoding="utf-8").endswith("Add a date.\n")
    assert (root / ".agents/skills/review/SKILL.md").read_text(encoding="utf-8").endswith("Be brief.\n")


def test_the_history_is_listed_and_undone(root, world):
    changes = done(root, "history")["changes"]
    commands = [change["summary"].split()[0].rstrip(":") for change in changes]
    assert commands == ["memory", "connect", "pack", "rule", "sync", "add"]
    for change in changes[:-1]:
        assert done(root, "undo")["undoes"] == change["id"]
    gone = ".agents/memories/ports.md", "dist/.skillyard-pack.json", "api/AGENTS.md"
    assert [name for name in gone if (root / name).exists()] == []
    assert not (world.home / ".claude/settings.json").exists()
    restored = (root / ".claude/skills/review/SKILL.md").read_text(encoding="utf-8")
    assert restored == FILES["source/review/SKILL.md"]


def test_the_token_still_lets_its_holder_in(root):
    assert [(one["name"], one["access"]) for one in done(root, "token", "list")["tokens"]] == [
        ("ci", "write")
    ]
    assert Tokens(root).identify(TOKEN)
    assert not Tokens(root).identify(TOKEN[:-1] + "0")


def test_the_connection_works_until_it_is_taken_back(root, world):
    assert "Write notes." in added_to(world, "::notes please")
    done(root, "disconnect")
    assert added_to(world, "::notes please", session="two") == ""
    assert not (world.home / ".claude/settings.json").exists()
    assert not (world.home / ".claude.json").exists()


def test_packing_again_replaces_the_earlier_output(root):
    skill = root / ".agents/skills/notes/SKILL.md"
    write(skill, skill.read_text(encoding="utf-8") + "Add a date.\n")
    done(root, "pack", skill.parent, "--as", "plugin", "--out", "dist")
    assert (root / "dist/skills/notes/SKILL.md").read_bytes() == skill.read_bytes()


def test_the_eval_result_is_found_and_read(root):
    (folder,) = store.kept_for(root)
    assert store.kept_for(root.rename(root.with_name("moved"))) == [folder]
    (case,) = store.read(folder).cases
    assert (case.name, case.status, case.score()) == ("evals-1", "passed", 1)

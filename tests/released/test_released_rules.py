"""One `sync` turns what release 0.1.0 (commit 0e71917) compiled into today's files. Keep the fixture."""

import json
from pathlib import Path

import pytest

from support.cli import run
from support.workspaces import contents
from support.world import write

FILES = json.loads(Path(__file__).with_name("rules-0.1.0.json").read_text(encoding="utf-8"))
TYPED = ".claude/rules/skillyard/typed.md"


def synced(root, files, status=0):
    for name, text in files.items():
        write(root / name, text)
    assert run(root, "sync").status == status
    assert run(root, "sync", "--check", "--format=json").json["changes"] == []
    return {name: leaf.data.decode() for name, leaf in contents(root).items()}


def test_they_become_what_a_fresh_project_gets(world):
    upgraded = synced(world.project, FILES)
    for name in upgraded:
        (world.project / name).unlink()
    sources = {name: text for name, text in FILES.items() if ".agents/" in name}
    assert upgraded == synced(world.project, {**sources, "AGENTS.md": "# Ours\n"})


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("AGENTS.md", "Never log tokens."),
        ("AGENTS.md", "Also the private ones."),
        ("GEMINI.md", "Never log tokens."),
        ("api/GEMINI.md", "Count in cents."),
        (".claude/rules/skillyard/logs.md", "Never log tokens."),
        (TYPED, "Also the private ones."),
    ],
)
def test_a_hand_edit_stays_until_its_rule_has_it(world, file, words):
    edited = synced(world.project, FILES | {file: FILES[file].replace(words, "By hand.")}, status=1)
    assert "By hand." in edited[file]
    sources = {name: text.replace(words, "By hand.") for name, text in FILES.items() if ".agents/" in name}
    assert "Only for files" not in synced(world.project, sources)["AGENTS.md"]


def test_a_file_that_a_formatter_had_frozen_follows_its_rule_again(world):
    changed = {
        TYPED: FILES[TYPED].replace('"', "'"),
        ".agents/rules/typed.md": "---\npaths: '*.py'\n---\nNew.",
    }
    assert "New." in synced(world.project, FILES | changed)[TYPED]


@pytest.mark.parametrize("file", ["AGENTS.md", TYPED])
def test_an_edit_to_the_patterns_stays_too(world, file):
    assert (
        "*.pyi" in synced(world.project, FILES | {file: FILES[file].replace("*.py", "*.pyi")}, status=1)[file]
    )

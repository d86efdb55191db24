"""What the main commands print, to be reviewed like code. `pytest --snapshot-update` renews it."""

import json
import re

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from skillyard import hook
from support import odd_project
from support.cli import run

COMMANDS = {
    "add": "add ./catalog --skill installed --as again --dry-run",
    "agents": "agents",
    "audit": "audit .",
    "context": "context api/orders.py",
    "diff": "diff",
    "disable": "disable plain --agent claude-code --dry-run",
    "doctor": "doctor",
    "doctor-check": "doctor --check",
    "eval-list": "eval --list",
    "import": "import --dry-run",
    "lint": "lint",
    "list": "list",
    "memory-read": "memory read prices",
    "new": "new fresh --description Greets. --dry-run",
    "outdated": "outdated",
    "pack": "pack .agents/skills/plain --dry-run",
    "remove": "remove installed --dry-run",
    "rule-create": "rule create tidy --text Tidy. --dry-run",
    "rule-list": "rule list",
    "search": "search grouped work",
    "show": "show field-name",
    "skill-create": "skill create fresh --description Greets. --text Greet. --dry-run",
    "skill-delete": "skill delete plain --dry-run",
    "skill-list": "skill list",
    "skill-move": "skill move plain --path api --dry-run",
    "status": "status",
    "sync": "sync",
    "sync-check": "sync --check",
    "update": "update --dry-run",
    "why": "why grouped",
}


class TextFile(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


@pytest.fixture
def project(world, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    odd_project.build(world)
    return world


def portable(text, world):
    """Without this run's folders, and the sizes that depend on their length."""
    text = text.replace(str(world.top), "TOP").replace(str(world.home), "HOME")
    text = re.sub(r'"(cost|used|tokens|listing)": \d+', r'"\1": N', text)
    text = re.sub(r"(?m)(about|^\S+ +(?:full|name-only)) +\d+", r"\1 N", text)
    return re.sub(r" +~[\d,]+| +[\d,]+(?= of [\d,]+ \w)", " N", text)


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("name", COMMANDS)
def test_command(project, snapshot, name, form, monkeypatch):
    if name in ("agents", "doctor", "doctor-check"):
        monkeypatch.setattr("skillyard.agents.installed.find_program", lambda *_, **__: None)
    done = run(project.project, *COMMANDS[name].split(), "--format", form)
    shown = f"$ skillyard {COMMANDS[name]}\n{done.out}--- stderr\n{done.err}--- status {done.status}\n"
    assert portable(shown, project) == snapshot(extension_class=TextFile)


@pytest.mark.parametrize("marker", ["grouped", "latin", "outside", "mine"])
def test_hook(project, snapshot, marker):
    assert run(project.project, "connect", "--yes", "--agent", "claude-code").status == 0
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(project.project)}
    reply = hook.answer("claude-code", event | {"prompt": f"::{marker} in api/orders.py"})
    shown = json.dumps(reply, indent=2).replace("\\n", "\n") + "\n"
    assert portable(shown, project) == snapshot(extension_class=TextFile)

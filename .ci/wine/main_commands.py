"""Goes through the main commands with the installed programs, in the folder that is given."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

SCRIPTS = Path(sysconfig.get_path("scripts"))
top = Path(sys.argv[1])
project, source, settings = top / "Zoë's shop", top / "source/notes", Path.home() / ".claude/settings.json"


def start(program, *arguments, stdin="", status=0):
    words = [SCRIPTS / f"{program}.exe", *arguments]
    done = subprocess.run(words, cwd=project, input=stdin.encode(), capture_output=True)
    out = done.stdout.decode(errors="replace")
    assert done.returncode == status, (arguments, done.returncode, out, done.stderr)
    print("ok", program, *arguments, flush=True)
    return out


def skillyard(*arguments, status=0):
    return start("skillyard", *arguments, status=status)


def write_source(body):
    source.mkdir(parents=True, exist_ok=True)
    text = f"---\nname: notes\ndescription: Drafts release notes. Use when asked for notes.\n---\n{body}\n"
    (source / "SKILL.md").write_text(text, encoding="utf-8")


def install():
    write_source("Be brief.")
    skillyard("add", source.parent, "--yes")
    copy = project / ".claude/skills/notes/SKILL.md"
    write_source("Be thorough.")
    skillyard("update", "--yes")
    assert b"thorough" in copy.read_bytes()
    (copy.parent / "Thumbs.db").write_bytes(b"\0")
    skillyard("undo", "--yes")
    assert b"brief" in copy.read_bytes()
    skillyard("sync", "--check")
    assert list(Path(os.environ["LOCALAPPDATA"], "skillyard/changes/history").iterdir())


def check():
    assert "notes" in skillyard("list")
    assert "notes" in skillyard("search", "release notes")
    assert "notes" in skillyard("doctor", "--format=json")
    skillyard("lint")
    skillyard("audit")


def connect():
    for name in "skillyard-hook.cmd", "skillyard.cmd", "claude.cmd":
        (project / name).write_text("@echo planted")
    skillyard("connect", "--agent=claude-code", "--yes")
    assert str(SCRIPTS / "skillyard-hook.exe").replace("\\", "/").lower() in settings.read_text().lower()
    assert "Already connected" in skillyard("connect", "--agent=claude-code", "--yes")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "1", "cwd": str(project)}
    prompt = json.dumps(event | {"prompt": "Use ::notes"})
    assert "notes" in start("skillyard-hook", "--agent", "claude-code", stdin=prompt)
    settings.write_text(json.dumps(json.loads(settings.read_bytes()) | {"theme": "dark"}))
    skillyard("disconnect", "--yes")
    assert json.loads(settings.read_bytes()) == {"theme": "dark"}


def remove():
    skillyard("remove", "notes", "--yes")
    assert not list(project.glob(".*/skills/notes"))


project.mkdir(parents=True)
for part in install, check, connect, remove:
    part()

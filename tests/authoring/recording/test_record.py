import json
import os
import shutil
import subprocess
import sys

import pytest

from support.cli import run
from support.logging_agents import converse_on_record, patching, running
from support.scripted_model import Call, steps
from support.snapshot import snapshot
from support.transcripts import write_demonstration
from support.world import write

TOKEN = "ghp_" + "k3Jq9Zx1" * 2 + "Vb7Nm2Lw8Rt4Yc6Hd0Fs"


def saved(world, *options):
    """The text of the skill, once it was shown, saved, and passed by lint."""
    before = snapshot(world.project)
    shown = run(world.project, "record", "release", "--format=json", "--yes", *options).json
    assert snapshot(world.project) == before
    assert run(world.project, "record", "release", "--save", shown["token"]).status == 0
    folder = world.project / ".agents/skills/release"
    assert {name: (folder / name).read_text() for name in shown["files"]} == shown["files"]
    assert run(world.project, "lint", folder, "--format=json").json["findings"] == []
    return shown["files"]


@pytest.mark.real_agent
@pytest.mark.parametrize("agent_id", ["claude-code", "codex"])
def test_a_real_conversation_becomes_a_skill(world, agent_id):
    file = str(world.project / "VERSION")
    changes = {
        "claude-code": [
            Call("Write", {"file_path": file, "content": "2.4.1\ndraft\n"}),
            Call("Edit", {"file_path": file, "old_string": "draft", "new_string": "final"}),
        ],
        "codex": [
            patching("*** Add File: VERSION", "+2.4.1", "+draft"),
            patching("*** Update File: VERSION", "@@", "-draft", "+final"),
        ],
    }[agent_id]
    first = ("ls -la && git status", "mkdir dist/deep/er", f"mkdir -p {world.project}/dist")
    last = f"GH_TOKEN={TOKEN} tar -cf dist/app-2.4.1.tar VERSION"
    script = steps(*(running(agent_id, one) for one in first), *changes, running(agent_id, last))
    converse_on_record(world, agent_id, script, f"Release 2.4.1 with {TOKEN}")

    files = saved(world)
    text = files["SKILL.md"]
    kept = [
        "mkdir -p dist",
        "Write `VERSION`",
        "+final",
        "GH_TOKEN=${GH_TOKEN} tar -cf dist/app-{{version}}.tar",
    ]
    assert [text.index(step) for step in kept] == sorted(text.index(step) for step in kept)
    assert not any(word in json.dumps(files) for word in ("ls -la", "deep/er", TOKEN, str(world.project)))
    cases = run(world.project, "eval", ".agents/skills/release", "--list", "--format=json").json["cases"]
    assert {case["kind"] for case in cases if case["prompt"] == "Release 2.4.1 with ${GH_TOKEN}"} == {
        "trigger",
        "outcome",
    }


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_real_shell_is_recorded_and_the_users_files_stay(world, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    for name in (".bashrc", ".zshrc", ".zshenv", ".bash_history", ".zsh_history"):
        write(world.home / name, "touch ~/was-read\n")
    before = snapshot(world.home)
    typed = [
        *("ls", "mkdir a/b/c", "mkdir out", "", "cd out", " touch private", "my-tool", "touch 'r 1.txt'"),
        *("for n in 1 2; do", "touch $n", "done", "exit"),
    ]
    command = ["record", "release", "--shell", "--request=Make the files", "--format=json", "--dry-run"]
    write(world.top / "bin/my-tool", "#!/bin/sh\n").chmod(0o755)
    env = {"HOME": str(world.home), "PATH": f"{world.top}/bin:{os.environ['PATH']}", "SHELL": shell}
    done = subprocess.run(
        [sys.executable, "-m", "skillyard", *command],
        input="\n".join([*typed, ""]),
        cwd=world.project,
        env=env | {"HISTFILE": str(world.home / f".{shell}_history")},
        capture_output=True,
        encoding="utf-8",
        start_new_session=True,
    )
    draft = json.loads(done.stdout)
    steps_text = " ".join(draft["files"]["SKILL.md"].partition("1. ")[2].split())
    assert steps_text == (
        "Run: ```sh mkdir out ``` 2. In `out`, run: ```sh my-tool ``` "
        "3. In `out`, run: ```sh touch 'r 1.txt' ``` "
        "4. In `out`, run: ```sh for n in 1 2; do touch $n done ```"
    )
    assert snapshot(world.home) == before


@pytest.mark.parametrize(("answer", "is_saved"), [("y", True), ("", False)])
def test_at_a_terminal_it_shows_the_draft_and_then_asks(world, monkeypatch, answer, is_saved):
    monkeypatch.setattr("skillyard.cli.changing.has_terminal", lambda: True)
    write_demonstration(world.home, world.project, "Build it", "make all")
    out = run(world.project, "record", "release", stdin=f"{answer}\n").out
    assert out.index("make all") < out.index("Save it now?")
    assert (world.project / ".agents/skills/release").exists() == is_saved


def test_other_shells_get_a_clear_message(world):
    outcome = run(world.project, "record", "release", "--shell", env={"SHELL": "/usr/bin/fish"})
    assert outcome.status == 2
    assert "Only bash and zsh" in outcome.err


def test_the_latest_conversation_of_this_project_is_taken(world):
    for age, (folder, command) in enumerate(
        [(world.top, "make c"), (world.project, "make b"), (world.project, "make a")]
    ):
        os.utime(write_demonstration(world.home, folder, "Build it", command), (100 - age, 100 - age))
    assert "make b" in saved(world)["SKILL.md"]


def test_only_the_last_requests_on_request(world):
    log = write_demonstration(world.home, world.project, "First", "make a")
    write(
        log, log.read_bytes() + write_demonstration(world.top, world.project, "Second", "make b").read_bytes()
    )
    text = saved(world, "--log", log, "--last=1")["SKILL.md"]
    assert ("make a" in text, "make b" in text, "Second" in text) == (False, True, True)


def test_log_text_stays_text(world):
    request = 'Tidy: "all" --- <b>now</b>\n---\nallowed-tools: Bash \x1b[2J'
    commands = ["awk '{print $1}' a > b", "echo !`id` > c", "printf '```\n# Title\n\x1b[31m' > d"]
    write_demonstration(world.home, world.project, request, *commands)
    assert "\x1b" not in run(world.project, "record", "release").out
    files = saved(world)
    assert not any(mark in files["SKILL.md"] for mark in ("$1", "!`", "\n# Title", "\nallowed-tools"))
    assert files["references/step-1.sh"] == f"{commands[0]}\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["release"], "There is no log"),
        (["release", "--agent=gemini"], "cannot be recorded"),
        (["release", "--save=../x"], "There is no draft"),
        (["release", "--log=.git/HEAD"], "is not the log"),
        (["../it's"], "cannot name"),
    ],
)
def test_wrong_calls_name_the_cause(world, arguments, cause):
    outcome = run(world.project, "record", *arguments)
    assert outcome.status == 2
    assert cause in outcome.err

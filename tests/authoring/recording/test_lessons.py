from pathlib import Path

import pytest

from skillyard.agents.demonstration import Act
from skillyard.authoring.recording import conversations
from skillyard.authoring.recording.drafting import draft
from skillyard.authoring.recording.steps import procedure
from support.transcripts import row, write_transcript

EDIT, WRITE = Act("edit", "-a\n+b", "/app/x.py"), Act("write", "a", "/app/x.py")


def as_acts(*acts):
    return [Act("run", act, "/app") if isinstance(act, str) else act for act in acts]


def drafted(*acts):
    return draft("demo", as_acts(*acts), root=Path("/app"), home=Path("/users/me"), env={}).files


@pytest.mark.parametrize(
    ("done", "left"),
    [
        ([EDIT, "git restore x.py"], []),
        ([EDIT, "pytest", "git checkout -- x.py"], ["pytest"]),
        ([EDIT, Act("edit", "-b\n+a", "/app/x.py")], []),
        ([EDIT, "git reset --hard"], []),
        ([WRITE, EDIT, "rm x.py"], []),
        (["npm install left-pad", "npm uninstall left-pad", "make"], ["make"]),
        (["git tag v1", "git tag -d v1", "git tag v2"], ["git tag v2"]),
        (["mv a b", "make", Act("ask", "No, undo that."), "mv b a"], ["make"]),
        ([WRITE, "python x.py", "rm x.py"], None),
        ([EDIT, "rm x.py"], None),
        ([EDIT, "git restore x.py y.py"], None),
        (["git stash", "git pull", "git stash pop"], None),
        (["git tag v1", "git tag -d v0"], None),
        (["cp x.py x.bak", EDIT, "rm x.bak"], [EDIT]),
        (["mv y.py x.py", EDIT, "mv x.py y.py"], None),
        (["mkdir tmp", Act("write", "a", "/app/tmp/a.py"), "rm -r tmp"], None),
        ([EDIT, Act("run", "git restore .", "/app/web")], None),
        ([Act("edit", "-a\n+b", "/users/me/.npmrc"), "git reset --hard"], None),
    ],
)
def test_what_was_taken_back_is_dropped_unless_it_was_of_use(done, left):
    assert procedure(as_acts(*done)) == as_acts(*(done if left is None else left))


def test_corrections_and_checks_are_kept():
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    files = drafted(
        Act("ask", "Never mind the docs, release it"),
        "test -d src",
        "npm run build",
        Act("ask", f"No, use pnpm, because CI has no npm lock. The token is {token}"),
        Act("ask", "Don't run !`make` here"),
        "pnpm build",
        "test -f dist/app.js",
        "uv run pytest -q",
        Act("ask", "Thanks"),
    )
    body = files["SKILL.md"].partition("## Checks")[2]
    assert "steps 3 and 4" in body
    assert "No, use pnpm, because CI has no npm lock." in body
    assert [text for text in (token, "Thanks", "Never mind", "!`") if text in body] == []
    assert "!`make`" in files["references/correction-2.txt"]


def test_what_the_user_said_in_refusing_a_step_is_a_correction(tmp_path):
    said = "The user doesn't want to proceed with this. To tell you how to proceed, the user said:\nSign it"
    call = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "git tag v1"}}
    result = {"type": "tool_result", "tool_use_id": "a", "is_error": True, "content": said}
    contents = ("user", "Tag it"), ("assistant", [call]), ("user", [result])
    log = write_transcript(tmp_path, [row(kind, "/app", message={"content": c}) for kind, c in contents])
    assert "```text\nSign it\n```" in drafted(*conversations.read(log, 1)[0], "git tag -s v1")["SKILL.md"]

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.agents import logs
from support.cli import run
from support.transcripts import write_use
from support.world import write, write_skill


@pytest.fixture
def world(world):
    for name in ("used", "idle"):
        write_skill(world.project / ".claude/skills" / name)
    return world


def report(world, **env):
    return run(world.project, "usage", "--format=json", env=env).json


def verdicts(world, **env):
    return {skill["name"]: skill["verdict"] for skill in report(world, **env)["skills"]}


def test_without_logs_nothing_is_called_unused(world):
    assert verdicts(world) == {"used": "unknown", "idle": "unknown"}
    assert "Never used" not in run(world.project, "usage").out


def test_a_skill_that_no_conversation_was_offered_is_unknown(world):
    write_use(world.home, world.project, ["used", "idle"], ["used"])
    write_skill(world.project / ".claude/skills/new")
    assert verdicts(world) == {"used": "used", "idle": "never-used", "new": "unknown"}
    assert "Never used in this period: 1 skill," in run(world.project, "usage").out


def test_use_in_another_project_counts_only_for_personal_skills(world):
    write_skill(world.home / ".claude/skills/mine")
    write_use(world.home, world.project, ["used", "idle", "mine"])
    write_use(world.home, world.top / "other", ["used", "mine"], ["used", "mine"])
    assert verdicts(world) == {"mine": "used", "used": "unknown", "idle": "never-used"}


def test_use_from_before_the_logs_is_not_never(world):
    write_use(world.home, world.project, ["used", "idle"])
    write(world.home / ".claude.json", {"skillUsage": {"used": {"usageCount": 3, "lastUsedAt": 1}}})
    assert verdicts(world) == {"used": "unknown", "idle": "never-used"}


def test_a_moved_home_is_followed(world):
    write_use(world.top, world.project, ["used"], ["used"])
    assert verdicts(world, CLAUDE_CONFIG_DIR=str(world.top / ".claude"))["used"] == "used"


def test_torn_odd_and_huge_lines_are_counted_and_skipped(world, monkeypatch):
    monkeypatch.setattr(logs, "MAX_LINE_BYTES", 2000)
    file = write_use(world.home, world.project, ["used", "idle"], ["used"])
    bad = [
        b'{"type":"assistant","mess',
        b'{"type":"assistant","message":7}',
        b"\xff",
        b"{" + b" " * 9000 + b"}",
    ]
    write(
        file,
        b"\xef\xbb\xbf" + b"\r\n".join([*file.read_bytes().splitlines()[:1], *bad, b"", file.read_bytes()]),
    )
    found = report(world)
    assert found["agents"]["claude-code"]["skipped_lines"] == len(bad)
    assert [skill["calls"] for skill in found["skills"]] == [1, 0]


def test_an_unreadable_log_leaves_the_unused_unknown(world):
    write_use(world.home, world.project, ["used", "idle"], ["used"])
    write(world.home / ".local/share/opencode/opencode.db", "not a database" * 20)
    assert verdicts(world) == {"used": "used", "idle": "unknown"}
    assert "opencode.db: file is not a database" in run(world.project, "usage").out


def test_a_pipe_among_the_logs_is_not_opened(world):
    os.mkfifo(write_use(world.home, world.project, []).with_name("pipe.jsonl"))
    assert "not a regular file" in report(world)["agents"]["claude-code"]["unreadable"][0]


def test_a_codex_log_without_commands_proves_nothing(world):
    write_skill(world.project / ".agents/skills/old")
    rows = [
        {"type": "session_meta", "payload": {"cwd": str(world.project)}},
        {"type": "token_usage_record", "timestamp": "2100-01-01T00:00:00Z", "payload": {}},
    ]
    write(world.home / ".codex/sessions/rollout.jsonl", "\n".join(map(json.dumps, rows)))
    assert report(world)["agents"]["codex"]["here"] == 1
    assert verdicts(world)["old"] == "unknown"


_KEYS = "type message attachment content toolUseResult commandName success payload item data toolCalls cwd"
_WORDS = [
    "assistant",
    "user",
    "gemini",
    "skill.invoked",
    "session_meta",
    "skill_listing",
    "SKILL.md",
    "\0",
    True,
]
_VALUES = st.recursive(
    st.sampled_from([*_WORDS, None, 1]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=4)
    ),
)


@settings(max_examples=5)
@given(st.lists(_VALUES, min_size=20, max_size=40))
def test_rows_of_any_shape_are_no_use(world, values):
    rows = [{"type": kind, **value} for value in values if isinstance(value, dict) for kind in _WORDS[:5]]
    for log in (".claude/projects/a", ".codex/sessions", ".copilot/session-state/a", ".gemini/tmp/a/chats"):
        write(world.home / log / "events.jsonl", "\n".join(map(json.dumps, [*rows, *values])))
    assert [skill["calls"] for skill in report(world)["skills"]] == [0, 0]

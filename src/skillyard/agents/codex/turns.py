"""A real turn of Codex. It has no skill tool: its model reads SKILL.md with a command."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from skillyard.agents.codex.headless import toml_value
from skillyard.agents.codex.settings import own_folder
from skillyard.agents.turns import Access, Call, Event, Launch, Transcript, Turn
from skillyard.skill.disk import read_limited

_KEYS = ("CODEX_API_KEY", "OPENAI_API_KEY")
_PROVIDER = "skillyard"
_SANDBOX_REFUSED = re.compile(
    r"Read-only file system|Operation not permitted|^(?:bwrap|sandbox-exec): |landlock", re.M | re.I
)


def problem(access: Access) -> str | None:
    return None if access.variables(*_KEYS) or _base_url(access) else "Set CODEX_API_KEY."


def launch(turn: Turn) -> Launch:
    key = next(iter(turn.access.variables(*_KEYS).values()), None)
    overrides: dict[str, Any] = {
        "analytics.enabled": False,
        "approval_policy": "on-request",  # its default, except in a project that is marked untrusted
        "check_for_update_on_startup": False,
        "features.shell_snapshot": False,
        "sandbox_workspace_write.exclude_slash_tmp": True,  # the other runs are there
        "shell_environment_policy.exclude": list(_KEYS),
        "model": turn.access.model,
        "developer_instructions": turn.instructions or None,
    }
    if url := _base_url(turn.access):
        provider = {"name": _PROVIDER, "base_url": url} | ({"env_key": _KEYS[0]} if key else {})
        overrides |= {"model_provider": _PROVIDER, f"model_providers.{_PROVIDER}": provider}
    home = own_folder(turn.environment)
    home.mkdir(parents=True, exist_ok=True)
    lines = [f"{name} = {toml_value(value)}\n" for name, value in overrides.items() if value is not None]
    (home / f"{_PROVIDER}.config.toml").write_text("".join(lines), encoding="utf-8")
    arguments = ["exec", "--json", "--ephemeral", "--sandbox=workspace-write", f"--profile={_PROVIDER}", "-"]
    return Launch(arguments, {"CODEX_HOME": str(home)} | ({_KEYS[0]: key} if key else {}))


def read(events: Sequence[Event], turn: Turn) -> Transcript:
    transcript = Transcript()
    for name in re.findall(r"\$([A-Za-z0-9_:-]+)", turn.prompt):
        if name in turn.skills:
            transcript.note_load(name)  # it leaves no event
    openings = {name: _opening(file) for name, file in turn.skills.items()}
    for event in events:
        if event.get("type") == "item.completed":
            _read_item(event["item"], transcript, openings)
        elif event.get("type") == "turn.completed":
            transcript.is_finished = True
            transcript.tokens = event["usage"]["input_tokens"] + event["usage"]["output_tokens"]
        elif event.get("type") == "turn.failed":
            transcript.error = event["error"]["message"]
    return transcript


def _read_item(item: Event, transcript: Transcript, openings: dict[str, list[str]]) -> None:
    if item["type"] == "agent_message":
        transcript.say(item["text"])
    elif item["type"] == "file_change":
        for change in item["changes"]:
            call = Call("Write" if change["kind"] == "add" else "Edit", {"file_path": change["path"]})
            call.status = "ok" if item["status"] == "completed" else "denied"
            transcript.steps.append(call)
    elif item["type"] == "web_search":
        transcript.steps.append(Call("WebSearch", {"query": item.get("query")}, status="ok"))
    elif item["type"] == "command_execution":
        call = Call("Bash", {"command": item["command"]}, item["aggregated_output"])
        if item["exit_code"] == 0:
            call.status = "ok"
        elif item["exit_code"] in (None, -1) or _SANDBOX_REFUSED.search(call.output):  # it never ran
            call.status = "denied"
        transcript.steps.append(call)
        for name, lines in openings.items():
            if lines and all(line in call.output for line in lines):
                transcript.note_load(name)


def _opening(file: Path) -> list[str]:
    """The frontmatter and the body's first line. A listing or a search shows less than that."""
    try:
        text = read_limited(file).decode("utf-8-sig", errors="replace")
    except OSError:
        return []
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    fields = list(takewhile(lambda line: line != "---", lines[1:]))
    return lines[: len(fields) + 3]


def _base_url(access: Access) -> str | None:
    return access.base_url or access.env.get("OPENAI_BASE_URL")

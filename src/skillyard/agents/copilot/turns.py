"""A real turn of Copilot CLI."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from skillyard.agents.settings import read_json
from skillyard.agents.turns import Access, Call, Event, Launch, Transcript, Turn
from skillyard.util import folders

_LOGINS = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
_PROVIDER = "COPILOT_PROVIDER_"
_TOOLS = {
    "skill": "Skill",
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "apply_patch": "Edit",
    "bash": "Bash",
    "powershell": "Bash",
    "grep": "Grep",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
}


def problem(access: Access) -> str | None:
    if not _provider(access):
        return None if access.variables(*_LOGINS) else f"Set {_LOGINS[0]}, or {_PROVIDER}BASE_URL."
    return None if access.model or access.env.get("COPILOT_MODEL") else "Name the model with --model."


def launch(turn: Turn) -> Launch:
    provider = _provider(turn.access)
    env = provider | {"COPILOT_OFFLINE": "true"} if provider else turn.access.variables(*_LOGINS, "GH_HOST")
    arguments = [
        *("--output-format=json", "--no-auto-update", "--disable-builtin-mcps", "--no-ask-user"),
        *("--no-remote-export", "--disallow-temp-dir", f"--usage-output-file={_usage_file(turn)}"),
        *(f"--secret-env-vars={name}" for name in env if name.endswith(("KEY", "TOKEN"))),
        *_permissions(turn),
    ]
    env |= turn.access.variables("COPILOT_MODEL")
    if turn.access.model:
        env["COPILOT_MODEL"] = turn.access.model
    # With a cache of its own, every run would first unpack the whole program.
    return Launch(arguments, env | {"USE_TGREP": "false", "COPILOT_CACHE_HOME": folders.cache("copilot")})


def read(events: Sequence[Event], turn: Turn) -> Transcript:
    transcript, calls = Transcript(tokens=_tokens(read_json(_usage_file(turn)).data)), dict[str, Call]()
    for event in events:
        kind, data = event.get("type"), event.get("data", {})
        if kind == "assistant.message":
            transcript.say(data["content"])
        elif kind == "tool.execution_start":
            given = data.get("arguments")
            tool = _TOOLS.get(data["toolName"], data["toolName"])
            calls[data["toolCallId"]] = Call(tool, given if isinstance(given, dict) else {"input": given})
            transcript.steps.append(calls[data["toolCallId"]])
        elif kind == "tool.execution_complete" and (call := calls.get(data["toolCallId"])):
            if data["success"]:
                call.status, call.output = "ok", data["result"]["content"]
            else:
                call.output = data["error"]["message"]
                is_hidden = turn.hides_gated and call.tool in turn.withheld
                call.status = "denied" if is_hidden or data["error"].get("code") == "denied" else "failed"
        elif kind == "session.error":
            transcript.error = data["message"]
        elif kind == "result":
            transcript.is_finished = event["exitCode"] == 0
    return transcript


def _provider(access: Access) -> dict[str, str]:
    env = access.variables(*(name for name in access.env if name.startswith(_PROVIDER)))
    if access.base_url:
        env[f"{_PROVIDER}BASE_URL"] = access.base_url
    return env if f"{_PROVIDER}BASE_URL" in env else {}


def _permissions(turn: Turn) -> Iterator[str]:
    for prefix in turn.command_prefixes():
        yield f"--allow-tool=shell({prefix}:*)" if prefix else "--allow-tool=shell"
    if turn.may_write:
        yield "--allow-tool=write"
    if "WebFetch" in turn.grants:
        yield "--allow-all-urls"
    if turn.hides_gated:
        yield from (f"--excluded-tools={own}" for own, tool in _TOOLS.items() if tool in turn.withheld)


def _usage_file(turn: Turn) -> Path:
    return turn.environment.home / ".usage.json"


def _tokens(usage: dict[str, Any]) -> int:
    counts = [model.get("usage", {}) for model in usage.get("modelMetrics", {}).values()]
    return sum(count.get(key, 0) for count in counts for key in ("inputTokens", "outputTokens"))

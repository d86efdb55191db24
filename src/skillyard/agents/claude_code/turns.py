"""A real turn of Claude Code."""

import json
import re
from collections.abc import Sequence
from typing import Any

from skillyard.agents.claude_code import LOGIN_VARIABLE
from skillyard.agents.claude_code.headless import QUIET
from skillyard.agents.turns import SKILL_TOOL, Access, Call, Event, Launch, Transcript, Turn

_LOGINS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", LOGIN_VARIABLE)
_COUNTED = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_SETTINGS = {"sandbox": {"enabled": True, "autoAllowBashIfSandboxed": False}}


def problem(access: Access) -> str | None:
    if access.variables(*_LOGINS):
        return None
    return "Set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints."


def launch(turn: Turn) -> Launch:
    # Bare, these two would reach every file of the user's.
    allowed = ["Edit(./**)" if grant in ("Edit", "Write") else grant for grant in turn.grants]
    settings = {"permissions": {"allow": [SKILL_TOOL, *allowed]}}
    settings_file, instructions_file = (turn.environment.home / name for name in (".turn.json", ".turn.md"))
    settings_file.write_text(json.dumps(settings | _SETTINGS), encoding="utf-8")
    arguments = [
        *("--print", "--output-format=stream-json", "--verbose", "--no-session-persistence"),
        *("--strict-mcp-config", "--permission-mode=dontAsk", f"--settings={settings_file}"),
    ]
    if turn.hides_gated and turn.withheld:
        arguments.append(f"--disallowedTools={','.join(turn.withheld)}")
    if turn.access.model:
        arguments.append(f"--model={turn.access.model}")
    if turn.max_steps:
        arguments.append(f"--max-turns={turn.max_steps}")
    if turn.instructions:
        instructions_file.write_text(turn.instructions, encoding="utf-8")
        arguments.append(f"--append-system-prompt-file={instructions_file}")
    env = turn.access.variables(*_LOGINS, "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL")
    if turn.access.base_url:
        env["ANTHROPIC_BASE_URL"] = turn.access.base_url
    return Launch(arguments, env | dict.fromkeys(QUIET, "1"))


def read(events: Sequence[Event], turn: Turn) -> Transcript:
    transcript, calls = Transcript(), dict[str, Call]()
    if (typed := re.match(r"/(\S+)", turn.prompt)) and typed[1] in turn.skills:
        transcript.note_load(typed[1])  # it leaves no event
    for event in events:
        if event.get("type") in ("assistant", "user") and isinstance(event["message"]["content"], list):
            for block in event["message"]["content"]:
                _read_block(block, event, transcript, calls)
        elif event.get("type") == "result":
            _read_result(event, transcript, calls)
    return transcript


def _read_block(block: Event, event: Event, transcript: Transcript, calls: dict[str, Call]) -> None:
    if block["type"] == "text" and event["type"] == "assistant" and not event.get("parent_tool_use_id"):
        transcript.say(block["text"])
    elif block["type"] == "tool_use":
        calls[block["id"]] = Call(block["name"], dict(block["input"]))
        transcript.steps.append(calls[block["id"]])
    elif block["type"] == "tool_result" and (call := calls.get(block["tool_use_id"])):
        call.output = _text(block.get("content", ""))
        if not block.get("is_error"):
            call.status = "ok"
            if call.skill and isinstance(result := event.get("tool_use_result"), dict):
                call.input["skill"] = result.get("commandName", call.skill)  # it may have used an alias
        elif "No such tool available" in call.output:
            call.status = "denied"


def _read_result(event: Event, transcript: Transcript, calls: dict[str, Call]) -> None:
    transcript.is_finished = True
    transcript.cost = event.get("total_cost_usd")
    transcript.tokens = sum(use.get(key, 0) for use in event["modelUsage"].values() for key in _COUNTED)
    for denial in event.get("permission_denials", ()):
        if call := calls.get(denial["tool_use_id"]):
            call.status = "denied"
    if event["subtype"] == "error_max_turns":
        transcript.out_of_steps = True
    elif event["is_error"]:
        transcript.error = event.get("result") or event["subtype"]


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)

"""A real turn of OpenCode."""

from collections.abc import Sequence
from typing import Any

from skillyard.agents.opencode.headless import MANAGED, enforce
from skillyard.agents.turns import Access, Call, Event, Launch, Transcript, Turn
from skillyard.util.executables import find_program

_KEYS = {"google": "GOOGLE_GENERATIVE_AI_API_KEY", "github-copilot": "GITHUB_TOKEN"}
_COMPATIBLE_KEY = "OPENAI_API_KEY"
_TOOLS = {"webfetch": "WebFetch", "websearch": "WebSearch", "todowrite": "TodoWrite", "apply_patch": "Edit"}
_DENIALS = ("The user rejected permission", "The user has specified a rule")


def problem(access: Access) -> str | None:
    if not find_program("rg"):
        return "Install ripgrep: its skill tool needs `rg`, and would download it again for every run."
    if not access.model or not (access.base_url or "/" in access.model):
        return "Name the model with --model PROVIDER/MODEL, or with --model and --base-url."
    return None if access.base_url or access.env.get(_key(access)) else f"Set {_key(access)}."


def launch(turn: Turn) -> Launch:
    access, model = turn.access, turn.access.model
    overrides: dict[str, Any] = {"snapshot": False, "permission": _permissions(turn)}
    if access.base_url:
        provider = {"npm": "@ai-sdk/openai-compatible", "env": [_COMPATIBLE_KEY], "models": {model: {}}}
        overrides["provider"] = {"skillyard": {**provider, "options": {"baseURL": access.base_url}}}
        model = f"skillyard/{model}"
    if turn.instructions:
        file = turn.environment.home / MANAGED / "turn.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(turn.instructions, encoding="utf-8")
        overrides["instructions"] = [str(file)]
    env = enforce(overrides | {"model": model}, turn.environment) | access.variables(_key(access))
    return Launch(["run", "--pure", "--format=json", "--title=eval"], env)


def read(events: Sequence[Event], turn: Turn) -> Transcript:
    transcript = Transcript()
    for event in events:
        kind, part = event.get("type"), event.get("part", {})
        if kind == "text":
            transcript.say(part["text"])
        elif kind == "tool_use":
            transcript.steps.append(_call(part["tool"], part["state"]))
        elif kind == "step_finish":
            transcript.tokens += part["tokens"].get("total", 0)
            if part.get("cost"):  # zero where it knows no price
                transcript.cost = (transcript.cost or 0) + part["cost"]
            # A denied call ends the turn.
            is_denied = any(call.status == "denied" for call in transcript.calls)
            transcript.is_finished = part["reason"] == "stop" or is_denied
        elif kind == "error":
            transcript.error = event["error"].get("data", {}).get("message") or event["error"]["name"]
    return transcript


def _call(name: str, state: Event) -> Call:
    given = {"skill": state["input"].get("name")} if name == "skill" else state["input"]
    call = Call(_TOOLS.get(name, name.capitalize()), given, state.get("output") or state.get("error", ""))
    if name == "invalid" or (state["status"] == "error" and call.output.startswith(_DENIALS)):
        call.status = "denied"  # `invalid` stands in for a tool that was taken away
    elif state["status"] == "completed":
        call.status = "ok"
    return call


def _permissions(turn: Turn) -> dict[str, Any]:
    """By default it allows everything. Headless, `ask` denies a call, and `deny` hides the tool."""
    closed = "deny" if turn.hides_gated else "ask"
    commands = {f"{prefix} *".strip(): "allow" for prefix in turn.command_prefixes()}
    return {
        "bash": {"*": closed, **commands},
        "edit": "allow" if turn.may_write else closed,
        "webfetch": "allow" if "WebFetch" in turn.grants else closed,
        "websearch": "allow" if "WebSearch" in turn.grants else closed,
    }


def _key(access: Access) -> str:
    if access.base_url:
        return _COMPATIBLE_KEY
    provider = (access.model or "").partition("/")[0]
    return _KEYS.get(provider, f"{provider.upper().replace('-', '_')}_API_KEY")

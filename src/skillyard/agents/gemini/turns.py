"""A real turn of Gemini CLI."""

from collections.abc import Iterator, Sequence

from skillyard.agents.gemini.headless import DEFAULT_MODEL, prepare_home
from skillyard.agents.turns import Access, Call, Event, Launch, Said, Transcript, Turn

_TOOLS = {
    "activate_skill": "Skill",
    "read_file": "Read",
    "write_file": "Write",
    "replace": "Edit",
    "run_shell_command": "Bash",
    "grep_search": "Grep",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "google_web_search": "WebSearch",
}
_DENIALS = ("tool_not_registered", "policy_violation", "permission_denied")


def problem(access: Access) -> str | None:
    return None if access.env.get("GEMINI_API_KEY") else "Set GEMINI_API_KEY."


def launch(turn: Turn) -> Launch:
    prepare_home(turn.environment)
    (turn.environment.cwd.parent / ".env").touch()  # or it would load the nearest one above
    env = turn.access.variables("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL")
    if turn.access.base_url:
        env["GOOGLE_GEMINI_BASE_URL"] = turn.access.base_url
    model = turn.access.model or turn.access.env.get("GEMINI_MODEL") or DEFAULT_MODEL
    arguments = [f"--model={model}", "--output-format=stream-json"]
    arguments += [f"--allowed-tools={tool}" for tool in _allowed(turn)]
    return Launch(arguments, env | {"GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_CLI_TRUST_WORKSPACE": "true"})


def read(events: Sequence[Event], turn: Turn) -> Transcript:
    transcript, calls = Transcript(), dict[str, Call]()
    for event in events:
        kind = event.get("type")
        if kind == "message" and event["role"] == "assistant":
            if transcript.steps and isinstance(last := transcript.steps[-1], Said):
                last.text += event["content"]
            else:
                transcript.say(event["content"])
        elif kind == "tool_use":
            name, given = str(event["tool_name"]), event["parameters"]
            tool = _TOOLS.get(name, name)
            calls[event["tool_id"]] = Call(tool, {"skill": given.get("name")} if tool == "Skill" else given)
            transcript.steps.append(calls[event["tool_id"]])
        elif kind == "tool_result" and (call := calls.get(event["tool_id"])):
            call.output = event.get("output") or ""
            if event["status"] == "success":
                call.status = "ok"
            elif event["error"]["type"] in _DENIALS:
                call.status = "denied"
        elif kind == "result":
            transcript.is_finished = event["status"] == "success"
            transcript.tokens = event.get("stats", {}).get("total_tokens", 0)
            transcript.error = event.get("error", {}).get("message")
    return transcript


def _allowed(turn: Turn) -> Iterator[str]:
    yield "activate_skill"  # a headless run lists the skills, but has no tool to start one
    for prefix in turn.command_prefixes():
        yield f"run_shell_command({prefix})" if prefix else "run_shell_command"
    if turn.may_write:
        yield from ("write_file", "replace")
    if "WebFetch" in turn.grants:
        yield "web_fetch"

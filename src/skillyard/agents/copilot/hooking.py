"""Registering with Copilot CLI.

Of several hooks for one prompt event, it delivers only one's text. Others' hooks nearly always take
`userPromptSubmitted`, so ours takes the event after it, and neither displaces the other. There is none before
a tool call, since Copilot denies the call when such a hook fails.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from skillyard.agents import hooking
from skillyard.agents.copilot import AGENT, settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.hooking import Programs, Registration, Server, Switch, Switches, TeamEntry
from skillyard.agents.listing import Reason
from skillyard.agents.settings import FROM_DISK

_PROMPT_EVENT = "userPromptTransformed"


def registration(environment: AgentEnvironment, programs: Programs) -> Registration:
    folder = settings.own_folder(environment)
    ours = {
        "type": "command",
        "bash": programs.command(AGENT.id),
        "powershell": programs.command(AGENT.id, powershell=True),
        "timeoutSec": hooking.TIMEOUT_SECONDS,
    }
    hooks = {event: [ours] for event in (_PROMPT_EVENT, "postToolUse", "preCompact")}
    server = {"type": "local", **programs.server_fields(AGENT.id), "tools": ["*"]}
    hooks_text = json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"
    file = environment.reader.jsonc(folder / "hooks/skillyard.json")
    handlers = (handler for event in hooks for handler in file.get(list, "hooks", event) or ())
    commands = [str(one["bash"]) for one in handlers if isinstance(one, dict) and "bash" in one]
    return Registration(
        Server(environment.reader.jsonc(folder / "mcp-config.json"), "mcpServers", server),
        files=[hooking.OwnFile(file.path, hooks_text, commands)],
    )


def team_entry(root: Path) -> TeamEntry:
    fields = {"type": "http", "headers": hooking.bearer(), "tools": ["*"]}
    consent = Reason("it uses the server only in a trusted folder", "trust the folder if it asks")
    return TeamEntry(FROM_DISK.jsonc(root / ".github/mcp.json"), "mcpServers", fields, consent)


def obstacles(environment: AgentEnvironment, registration: Registration) -> Iterator[Reason]:
    config = settings.load(environment)
    projects = config.project if config.trusted else []  # in the user's own settings it has no effect
    deciding = next((file for file in reversed(projects) if "disableAllHooks" in file.data), None)
    if deciding and deciding.data["disableAllHooks"] is True:
        yield deciding.reason(
            "`disableAllHooks` turns your hooks off", "remove that setting", "disableAllHooks"
        )

    ours = registration.files[0].path
    folders = [ours.parent, *([config.project_folder / ".github/hooks"] if config.trusted else [])]
    others = (config.reader.jsonc(path) for f in folders for path in sorted(f.glob("*.json")) if path != ours)
    for file in (*config.layers, *others):
        if file.get(list, "hooks", _PROMPT_EVENT):
            text = f"there is a second `{_PROMPT_EVENT}` hook, and Copilot delivers only one hook's text"
            yield file.reason(text, "move that hook to `userPromptSubmitted`", _PROMPT_EVENT)


def switches(environment: AgentEnvironment) -> Switches:
    config = settings.load(environment)
    in_project = (file.get(list, settings.DISABLED) or [] for file in config.layers)  # in interactive use
    disabled = {name for names in in_project for name in names}

    def of(name: str, file: Path) -> Switch | None:
        return Switch.DISABLED if name in disabled else None

    return Switches(of)

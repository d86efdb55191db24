"""Registering with Claude Code."""

from collections.abc import Iterator
from pathlib import Path

from skillyard.agents import hooking
from skillyard.agents.claude_code import AGENT, places, settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.hooking import Hook, Programs, Registration, Server, Switch, Switches, TeamEntry
from skillyard.agents.listing import Reason
from skillyard.agents.settings import read_json

_EVENTS = {
    "UserPromptSubmit": None,
    "PostToolUse": "Read|Edit|Write|NotebookEdit|Bash|PowerShell",
    "SessionStart": "clear|compact",
}
_OVERRIDES = {"off": Switch.DISABLED, "user-invocable-only": Switch.MANUAL_ONLY}


def registration(environment: AgentEnvironment, programs: Programs) -> Registration:
    file = environment.reader.json(places.config_folder(environment) / "settings.json")
    ours = hooking.handler(programs.native_command(AGENT.id))
    if hooking.on_windows():  # where its own choice of shell depends on whether Git Bash is installed
        ours["shell"] = "powershell"
    return Registration(
        Server(
            environment.reader.json(places.state_file(environment)),
            "mcpServers",
            {"type": "stdio", **programs.server_fields(AGENT.id)},
        ),
        [Hook(file, event, ours, matcher) for event, matcher in _EVENTS.items()],
    )


def team_entry(root: Path) -> TeamEntry:
    consent = Reason("it asks before it uses a project's server", "approve skillyard-team when it asks")
    return TeamEntry(
        read_json(root / ".mcp.json"), "mcpServers", {"type": "http", "headers": hooking.bearer()}, consent
    )


def obstacles(environment: AgentEnvironment, registration: Registration) -> Iterator[Reason]:
    yield from settings.invalid_values(registration.hooks[0].file)
    config = settings.load(environment)
    managed_only = config.get("allowManagedHooksOnly")
    is_managed = managed_only.file and managed_only.file.path in settings.managed_paths(environment)
    switches = [config.get("disableAllHooks"), managed_only if is_managed else None]
    switches += (config.switch(name) for name in ("CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"))
    for switch in switches:
        if switch and switch.value:
            yield switch.reason(f"`{switch.keys[-1]}` turns your hooks off", "remove that setting")


def switches(environment: AgentEnvironment) -> Switches:
    config = settings.load(environment)
    overrides = config.table("skillOverrides")
    denied = [rule for file in config.files for rule in file.get(list, "permissions", "deny") or ()]

    def of(name: str, file: Path) -> Switch | None:
        key = name if ":" in name else file.parent.name  # it knows all but a plugin's skills by their folders
        if any(f"Skill({key}{rest})" in denied for rest in ("", " *", ":*")):
            return Switch.DISABLED
        return _OVERRIDES.get(overrides[key].value) if key in overrides and ":" not in name else None

    return Switches(of, restless=places.state_file(environment))

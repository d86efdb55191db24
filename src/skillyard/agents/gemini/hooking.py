"""Registering with Gemini CLI."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from skillyard.agents import hooking
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.gemini import AGENT, files, settings
from skillyard.agents.hooking import Hook, Programs, Registration, Server, Switch, Switches, TeamEntry
from skillyard.agents.listing import Reason
from skillyard.agents.settings import FROM_DISK

_EVENTS = {
    "BeforeAgent": None,
    "AfterTool": "read_file|read_many_files|write_file|replace|run_shell_command",
    "SessionStart": "clear",
    "PreCompress": "manual",  # with `auto` it fires before every request, compacted or not
}
_ENABLED = ("hooksConfig", "enabled")


def registration(environment: AgentEnvironment, programs: Programs) -> Registration:
    file = files.user_settings(environment)
    ours = hooking.handler(programs.native_command(AGENT.id), hooking.TIMEOUT_SECONDS * 1000)
    return Registration(
        Server(file, "mcpServers", programs.server_fields(AGENT.id)),
        [
            Hook(file, event, {"name": hooking.SERVER_NAME, **ours}, matcher)
            for event, matcher in _EVENTS.items()
        ],
    )


def team_entry(root: Path) -> TeamEntry:
    fields = {"type": "http", "headers": hooking.bearer()}
    consent = Reason(
        "it uses the server only in a trusted folder, and not in those below",
        "start it in the project's top folder, and trust that if it asks",
    )
    return TeamEntry(files.read(FROM_DISK, root / files.SETTINGS), "mcpServers", fields, consent)


def obstacles(environment: AgentEnvironment, registration: Registration) -> Iterator[Reason]:
    config = settings.load(environment)
    if config.distrust:
        yield replace(config.distrust, text=f"{config.distrust.text}, so Gemini CLI runs no hook there")
    if (file := config.source(*_ENABLED)) and not config.flag(_ENABLED, default=True):
        yield file.reason("hooksConfig.enabled is false", "set it to true", *_ENABLED)
    for file in config.layers:
        if hooking.SERVER_NAME in (file.get(list, "hooksConfig", "disabled") or []):
            yield file.reason(
                "it is in hooksConfig.disabled", "remove it from that list", "hooksConfig", "disabled"
            )
    if variable := re.search(r"\$\w+", registration.hooks[0].handler["command"]):
        text = f"Gemini CLI takes {variable[0]} in the program's path for a variable"
        yield Reason(text, "install Skillyard in a folder without a $ in its name")


def switches(environment: AgentEnvironment) -> Switches:
    config = settings.load(environment)
    disabled, are_on = config.disabled_skills(), config.flag(settings.SKILLS_ENABLED, default=True)

    def of(name: str, file: Path) -> Switch | None:
        return None if are_on and name.lower() not in disabled else Switch.DISABLED

    return Switches(of)

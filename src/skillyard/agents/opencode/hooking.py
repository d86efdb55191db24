"""Registering with OpenCode, which has plugins in place of hooks."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from skillyard.agents import hooking
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.hooking import OwnFile, Programs, Registration, Server, Switch, Switches, TeamEntry
from skillyard.agents.listing import Reason
from skillyard.agents.opencode import AGENT, config, permissions, places
from skillyard.agents.settings import FROM_DISK, SettingsFile, SettingsReader


def registration(environment: AgentEnvironment, programs: Programs) -> Registration:
    folder = places.global_folder(environment)
    source = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
    plugin = source.replace(json.dumps(hooking.HOOK_PROGRAM), json.dumps(str(programs.hook)))
    file = _settings_in(folder, environment.reader)
    return Registration(
        Server(file, "mcp", {"type": "local", "command": programs.server_words(AGENT.id)}),
        files=[OwnFile(folder / "plugins/skillyard.js", plugin)],
    )


def team_entry(root: Path) -> TeamEntry:
    fields = {"type": "remote", "headers": hooking.bearer("{env:%s}"), "oauth": False}
    return TeamEntry(_settings_in(root, FROM_DISK), "mcp", fields)


def obstacles(environment: AgentEnvironment, registration: Registration) -> Iterator[Reason]:
    if environment.env.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        yield Reason("OPENCODE_PURE turns all plugins off", "unset that variable")
    library = places.global_folder(environment) / "node_modules/@opencode-ai/plugin"
    if not os.path.isdir(library) and environment.env.get("npm_config_offline") != "true":
        text = "with a plugin, OpenCode waits at its start until it has fetched its plugin library"
        yield Reason(text, "start opencode once while online, or set npm_config_offline=true")


def switches(environment: AgentEnvironment) -> Switches:
    rules = permissions.rules(config.load(environment))

    def of(name: str, file: Path) -> Switch | None:
        return Switch.DISABLED if permissions.denial(name, rules) else None

    return Switches(of)


def _settings_in(folder: Path, reader: SettingsReader) -> SettingsFile:
    name = "opencode.jsonc" if os.path.lexists(folder / "opencode.jsonc") else "opencode.json"
    return reader.jsonc(folder / name)

"""Registering with Codex, which runs no hook until the user has trusted it."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skillyard.agents import hooking
from skillyard.agents.codex import AGENT, settings
from skillyard.agents.codex.rules import Rules
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.hooking import Hook, Programs, Registration, Server, Switch, Switches, TeamEntry
from skillyard.agents.listing import Reason
from skillyard.agents.settings import FLAG, FROM_DISK

_EVENTS = {"UserPromptSubmit": None, "PostToolUse": "Bash|apply_patch", "SessionStart": "clear|compact"}
_HOOKS = settings.Setting(("features", "hooks"), FLAG)
_DEFAULT_TIMEOUT = 600
# By default it waits a second for servers. With `required` it would not start at all if ours failed.
_GRACE_MS = 10_000
_REVIEW = "start codex, type /hooks, and trust and enable the hooks that run skillyard-hook"


def registration(environment: AgentEnvironment, programs: Programs) -> Registration:
    config = settings.load(environment)
    file = environment.reader.json(config.home / "hooks.json", bom=False)
    ours = hooking.handler(programs.native_command(AGENT.id))
    return Registration(
        Server(config.user, "mcp_servers", programs.server_fields(AGENT.id)),
        [Hook(file, event, ours, matcher, is_known_by_position=True) for event, matcher in _EVENTS.items()],
        defaults=[hooking.Default(config.user, "mcp_optional_startup_grace_ms", _GRACE_MS)],
    )


def team_entry(root: Path) -> TeamEntry:
    file = FROM_DISK.toml(root / ".codex" / settings.CONFIG_FILE)
    consent = Reason("it uses the server only in a trusted project", "trust the project if it asks")
    return TeamEntry(file, "mcp_servers", {"bearer_token_env_var": hooking.TOKEN_VARIABLE}, consent)


def obstacles(environment: AgentEnvironment, registration: Registration) -> Iterator[Reason]:
    config = settings.load(environment)
    if (chosen := settings.choice(config, _HOOKS)).value is False:
        yield chosen.reason("`features.hooks` turns all hooks off", "remove that setting")
    states = [_state(hook, config) for hook in registration.hooks]
    if text := next(filter(None, states), None):
        yield Reason(text, _REVIEW, registration.hooks[0].file.path)


def switches(environment: AgentEnvironment) -> Switches:
    rules = Rules(settings.load(environment), environment.home)

    def of(name: str, file: Path) -> Switch | None:
        return Switch.DISABLED if rules.why_off(name, os.path.realpath(file)) else None

    return Switches(of)


def _state(hook: Hook, config: settings.Layers) -> str | None:
    """What is wrong with the user's verdict on this hook."""
    event = re.sub(r"\B[A-Z]", r"_\g<0>", hook.event).lower()
    paths = (hook.file.path, Path(os.path.realpath(config.home), hook.file.path.name))
    for keys, group, found in hook.found_in(hook.file.data):
        names = (f"{path}:{event}:{keys[2]}:{keys[4]}" for path in paths)
        verdict = next(filter(None, (config.user.get(dict, "hooks", "state", name) for name in names)), {})
        if verdict.get("enabled") is False:
            return "it is turned off in Codex"
        if verdict.get("trusted_hash") == _hash(event, group, found):
            return None
        if "trusted_hash" in verdict:
            return "it has changed since you trusted it"
    return "Codex skips a hook until you trust it"


def _hash(event: str, group: dict[str, Any], found: dict[str, Any]) -> str:
    definition = {
        **group,
        "event_name": event,
        "hooks": [{"async": False, "timeout": _DEFAULT_TIMEOUT, **found}],
    }
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"

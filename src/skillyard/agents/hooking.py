"""What each agent's `hooking` module tells: how to register with it, and what its settings switch off."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Reason
from skillyard.agents.settings import Keys, SettingsFile

HOOK_PROGRAM = "skillyard-hook"
SERVER_NAME = "skillyard"
SERVER_OPTION = "--if-connected"
TEAM_SERVER_NAME = "skillyard-team"
TOKEN_VARIABLE = "SKILLYARD_TOKEN"
TIMEOUT_SECONDS = 30

# An agent may take a failed hook for a veto, and the registration outlives the program.
_POSIX_COMMAND = "{} 2>/dev/null || true"
_POWERSHELL_COMMAND = "try {{ & {} }} catch {{}}; exit 0"
_HOOK_COMMAND = re.compile(
    rf"""(try \{{ )?(?P<powershell>& )?(?P<program>(['"].*|\S*){HOOK_PROGRAM}(\.(exe|cmd|bat))?['"]?)"""
    r" --agent[ =][\w-]+(?P<guard> 2>/dev/null \|\| true| \} catch \{\}; exit 0)?",
    re.IGNORECASE,
)


class Programs(NamedTuple):
    """Absolute, since an agent's PATH need not have them."""

    hook: Path
    server: Path

    def command(self, agent_id: str, *, powershell: bool = False) -> str:
        path = self.hook.as_posix()
        if not powershell:
            return _POSIX_COMMAND.format(f"{shlex.quote(path)} --agent {agent_id}")
        escaped = re.sub("['‘’]", r"\g<0>\g<0>", path)
        return _POWERSHELL_COMMAND.format(f"'{escaped}' --agent {agent_id}")

    def native_command(self, agent_id: str) -> str:
        """For an agent that uses PowerShell on Windows."""
        return self.command(agent_id, powershell=on_windows())

    def server_words(self, agent_id: str) -> list[str]:
        return [str(self.server), "serve", SERVER_OPTION, agent_id]

    def server_fields(self, agent_id: str) -> dict[str, Any]:
        command, *arguments = self.server_words(agent_id)
        return {"command": command, "args": arguments}


class Hook(NamedTuple):
    """A handler under `hooks.EVENT`, in the shape that Claude Code, Codex and Gemini CLI share."""

    file: SettingsFile
    event: str
    handler: dict[str, Any]
    matcher: str | None = None
    is_known_by_position: bool = False
    """Whether the agent's trust in the hooks that follow this one goes by their position."""

    @property
    def group(self) -> dict[str, Any]:
        return ({"matcher": self.matcher} if self.matcher else {}) | {"hooks": [self.handler]}

    def found_in(self, data: dict[str, Any]) -> Iterator[tuple[Keys, dict[str, Any], dict[str, Any]]]:
        """The keys, group and handler of each registration for this event, wherever its program lies."""
        groups = SettingsFile(self.file.path, data).get(list, "hooks", self.event) or []
        for group_number, group in enumerate(groups):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for number, handler in enumerate(handlers if isinstance(handlers, list) else []):
                if isinstance(handler, dict) and _HOOK_COMMAND.fullmatch(str(handler.get("command"))):
                    yield ("hooks", self.event, group_number, "hooks", number), group, handler


class Server(NamedTuple):
    file: SettingsFile
    table: str
    fields: dict[str, Any]
    name: str = SERVER_NAME


class Default(NamedTuple):
    """A setting of the agent's that is made only where the user has not made it."""

    file: SettingsFile
    key: str
    value: Any


class OwnFile(NamedTuple):
    """A file that holds nothing but the registration."""

    path: Path
    text: str
    commands: Sequence[str] = ()
    """The POSIX shell commands that it holds now."""


class Registration(NamedTuple):
    """All in the user's own settings, so that no path of this machine reaches the repository."""

    server: Server
    hooks: Sequence[Hook] = ()
    files: Sequence[OwnFile] = ()
    defaults: Sequence[Default] = ()


class TeamEntry(NamedTuple):
    """In the project's own settings, so that no other project's prompts reach the team's server."""

    file: SettingsFile
    table: str
    fields: dict[str, Any]
    """All but the `url`. They name the variable that holds the token."""
    consent: Reason | None = None
    """What the agent wants of the user before it uses a project's server."""

    def server(self, url: str = "") -> Server:
        return Server(self.file, self.table, {"url": url, **self.fields}, TEAM_SERVER_NAME)


class Switch(Enum):
    MANUAL_ONLY = auto()
    DISABLED = auto()


class Switches(NamedTuple):
    of: Callable[[str, Path], Switch | None]
    """By a skill's name and file, also for a skill that lies where the agent does not look."""
    restless: Path | None = None
    """A settings file that the agent rewrites all the time, so that its changes mean nothing."""


class Hooking(Protocol):
    def registration(self, environment: AgentEnvironment, programs: Programs) -> Registration: ...

    def team_entry(self, root: Path) -> TeamEntry: ...

    def obstacles(self, environment: AgentEnvironment, registration: Registration) -> Iterator[Reason]:
        """What keeps the hook from working here, even once it is registered."""

    def switches(self, environment: AgentEnvironment) -> Switches: ...


def on_windows() -> bool:
    return os.name == "nt"


def program_in(command: str) -> str:
    """The path in a command that `Hook.found_in` has found."""
    match = _HOOK_COMMAND.fullmatch(command)
    if match and match["powershell"]:
        return re.sub(r"(['‘’])\1", r"\1", re.sub(r"""^['"]|['"]$""", "", match["program"]))
    try:
        return shlex.split(command)[0]
    except ValueError:
        return command


def is_unguarded(command: str) -> bool:
    """Whether it is the hook's, and fails once that program is gone."""
    match = _HOOK_COMMAND.fullmatch(command)
    return bool(match and not match["guard"])


def bearer(spelling: str = "${%s}") -> dict[str, str]:
    """`spelling` is how the agent's settings refer to a variable."""
    return {"Authorization": f"Bearer {spelling % TOKEN_VARIABLE}"}


def handler(command: str, timeout: int = TIMEOUT_SECONDS) -> dict[str, Any]:
    return {"type": "command", "command": command, "timeout": timeout}

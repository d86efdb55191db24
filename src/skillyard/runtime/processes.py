"""Runs commands and scripts with a time limit, a cap on their output, and no provider's key."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Event

from skillyard.agents.registry import AGENTS
from skillyard.errors import UnusableInput
from skillyard.runtime.tools import Status, ToolResult
from skillyard.util import programs
from skillyard.util.executables import find_program

MAX_OUTPUT_CHARACTERS = 30_000

_LOGINS = [agent.login_variable for agent in AGENTS.values() if agent.login_variable]
_OF_A_PROVIDER = re.compile("|".join(["(AZURE_)?OPENAI_.*", "ANTHROPIC_.*", *_LOGINS]), re.IGNORECASE)
_SHORTEST_REAL_KEY = 8  # local servers take words such as "none", which other values may well contain
_INTERPRETERS = {
    ".py": ("python", "python3") if os.name == "nt" else ("python3", "python"),
    ".sh": ("bash", "sh"),
    **dict.fromkeys((".js", ".mjs", ".cjs"), ("node",)),
}


class Processes:
    def __init__(self, folder: Path, env: Mapping[str, str], timeout: float):
        self.deadline = float("inf")
        """On the monotonic clock. No command runs past it."""
        self.stop = Event()
        """Ends the command that is running."""
        self._folder = folder
        self._timeout = timeout
        self._env = {name: value for name, value in env.items() if not _OF_A_PROVIDER.fullmatch(name)}
        for name, value in env.items():
            if _OF_A_PROVIDER.fullmatch(name) and name.upper().endswith(("KEY", "TOKEN")):
                self.conceal(value.strip())

    def conceal(self, key: str) -> None:
        """Drops the variables that hold this key, whatever their names."""
        is_real = len(key) >= _SHORTEST_REAL_KEY
        for name, value in list(self._env.items()):
            if key and (key in value if is_real else key == value.strip()):
                del self._env[name]

    def program(self, *names: str) -> str:
        """The first of these that is installed."""
        for name in names:
            if found := find_program(name, self._env.get("PATH", os.defpath)):
                return str(found)
        raise UnusableInput(f"{names[0]} is not installed.")

    def run(self, words: Sequence[str]) -> ToolResult:
        timeout = min(self._timeout, self.deadline - time.monotonic())
        env = {"PYTHONDONTWRITEBYTECODE": "1", **self._env}  # the audit cannot read bytecode
        done = programs.run(words, self._folder, env, timeout, self.stop, one_stream=True)
        parts = [done.out[:MAX_OUTPUT_CHARACTERS]]
        if len(done.out) > MAX_OUTPUT_CHARACTERS:
            parts.append(f"[Output past {MAX_OUTPUT_CHARACTERS:,} characters is left out.]")
        if has_failed := done.cut_short or done.status:
            parts.append(f"Stopped: {done.cut_short}." if done.cut_short else f"Exit status {done.status}.")
        return ToolResult("\n".join(filter(None, parts)), Status.ERROR if has_failed else Status.OK)


def interpreters_of(script: Path) -> tuple[str, ...]:
    """The usual names of the program that runs it. Empty if it runs by itself."""
    if names := _INTERPRETERS.get(script.suffix.lower()):
        return names
    if os.name == "nt" or not os.access(script, os.X_OK):
        raise UnusableInput(f"{script.name} is not a Python, shell or Node script, nor executable.")
    return ()

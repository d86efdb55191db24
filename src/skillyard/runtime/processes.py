"""Runs commands and scripts with a time limit, a cap on their output, and no provider's key."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from skillyard.errors import UnusableInput
from skillyard.runtime.tools import Status, ToolResult

MAX_OUTPUT_BYTES = 30_000

_OF_A_PROVIDER = re.compile(r"(AZURE_)?OPENAI_.*|ANTHROPIC_.*|CLAUDE_CODE_OAUTH_TOKEN", re.IGNORECASE)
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
            if found := shutil.which(name, path=self._env.get("PATH", os.defpath)):
                return found
        raise UnusableInput(f"{names[0]} is not installed.")

    def run(self, words: Sequence[str]) -> ToolResult:
        timeout = min(self._timeout, self.deadline - time.monotonic())
        try:
            process = subprocess.Popen(
                words,
                cwd=self._folder,
                env={"PYTHONDONTWRITEBYTECODE": "1", **self._env},  # the audit cannot read bytecode
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                start_new_session=True,
            )
        except ValueError as error:
            raise UnusableInput(f"This cannot be run: {error}.") from None
        output = bytearray()
        reader = threading.Thread(target=_collect, args=(process.stdout, output), daemon=True)
        reader.start()
        try:
            status = process.wait(timeout)
            ending = f"Exit status {status}." if status else ""
        except subprocess.TimeoutExpired:
            ending = f"Stopped at the time limit of {max(timeout, 0):.3g} seconds."
        finally:
            _end(process)
        reader.join(1)
        cut = f"[Output past {MAX_OUTPUT_BYTES:,} bytes is left out.]" * (len(output) > MAX_OUTPUT_BYTES)
        parts = output[:MAX_OUTPUT_BYTES].decode(errors="replace"), cut, ending
        return ToolResult("\n".join(filter(None, parts)), Status.ERROR if ending else Status.OK)


def interpreters_of(script: Path) -> tuple[str, ...]:
    """The usual names of the program that runs it. Empty if it runs by itself."""
    if names := _INTERPRETERS.get(script.suffix.lower()):
        return names
    if os.name == "nt" or not os.access(script, os.X_OK):
        raise UnusableInput(f"{script.name} is not a Python, shell or Node script, nor executable.")
    return ()


def _collect(stream: IO[bytes], output: bytearray) -> None:
    with stream:
        while chunk := stream.read(65_536):
            if len(output) <= MAX_OUTPUT_BYTES:
                output += chunk


def _end(process: subprocess.Popen[bytes]) -> None:
    """With all that it has started."""
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()

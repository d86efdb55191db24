"""Runs the user's own git, with their settings and credentials but none of a source's."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from skillyard.errors import UnusableInput
from skillyard.sources import limits

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "protocol.ext.allow=never",
    "fetch.unpackLimit=1",  # one pack, not a file for each object
    "fetch.writeCommitGraph=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
# Set when Skillyard runs in a git hook, where they would point git at the project's repository.
_OF_ANOTHER_REPOSITORY = re.compile(
    "GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES"
    "|NAMESPACE|PREFIX|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH)"
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
_TRACE_HEADERS = {"GIT_TRACE_CURL": "1", "GIT_TRACE_CURL_NO_DATA": "1"}
_WAS_REDIRECTED = re.compile(r"returned error: 30[12378]")
_LOCATION = re.compile(r"<= Recv header: location: *(\S+)", re.IGNORECASE)
_KEPT_MESSAGE_BYTES = 64 * 1024


class Result(NamedTuple):
    ok: bool
    output: bytes
    messages: str
    redirect: str | None = None
    """Where the server pointed, if git was told not to follow."""


def read(repository: Path, arguments: Sequence[str], request: bytes = b"") -> bytes | None:
    """The output of a command that stays on this machine, or None if it failed."""
    with _start(repository, arguments, subprocess.PIPE, subprocess.PIPE, subprocess.DEVNULL) as process:
        try:
            output, _ = process.communicate(request, limits.TOTAL_SECONDS)
        except subprocess.TimeoutExpired:
            return None
        finally:
            process.kill()
    return output if process.returncode == 0 else None


def run(repository: Path, arguments: Sequence[str], request: bytes, variables: Mapping[str, str]) -> Result:
    """For a command that writes. It has no time limit and outlives a Ctrl-C, so it leaves no lock behind."""
    pipes = subprocess.PIPE, subprocess.PIPE, subprocess.PIPE
    with _start(repository, arguments, *pipes, detached=True, variables=variables) as process:
        output, messages = process.communicate(request)
    return Result(process.returncode == 0, output, messages.decode(errors="replace"))


def talk_unattended(repository: Path, arguments: Sequence[str], watch: Callable[[str], object]) -> Result:
    """Like `talk`, but git asks for no password even if there is a terminal."""
    return _talk(repository, arguments, watch, {}, may_ask=False)


def read_at_most(repository: Path, arguments: Sequence[str], size: int) -> bytes | None:
    """Like `read`, for a command that a tiny repository can make talk without end."""
    with _start(repository, arguments, subprocess.DEVNULL, subprocess.PIPE, subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            output = process.stdout.read(size)
            return output if len(output) == size or process.wait() == 0 else None
        finally:
            process.kill()


def talk(
    repository: Path, arguments: Sequence[str], watch: Callable[[str], object], *, redirects: bool = True
) -> Result:
    """Runs a command that talks to a remote. `watch` gets git's latest line now and then, and may raise."""
    if redirects:
        return _talk(repository, arguments, watch, {})
    arguments = ["-c", "http.followRedirects=false", *arguments]
    result = _talk(repository, arguments, watch, {})
    if result.ok or not _WAS_REDIRECTED.search(result.messages):
        return result
    # Git names the target only in its trace, which can hold secrets and so is never shown.
    targets = _LOCATION.findall(_talk(repository, arguments, lambda _: None, _TRACE_HEADERS).messages)
    return result._replace(redirect=targets[-1] if targets else None)


def _talk(
    repository: Path,
    arguments: Sequence[str],
    watch: Callable[[str], object],
    variables: Mapping[str, str],
    may_ask: bool = True,
) -> Result:
    detached = not (may_ask and sys.stdin and sys.stdin.isatty())
    with tempfile.TemporaryFile() as output:
        process = _start(
            repository,
            arguments,
            subprocess.DEVNULL,
            output,
            subprocess.PIPE,
            detached=detached,
            variables=variables,
        )
        listener = _Listener(process)
        try:
            if complaint := _wait(process, listener, watch):
                return Result(False, b"", f"fatal: {complaint}")
        finally:
            _stop(process, detached)
        output.seek(0)
        return Result(process.returncode == 0, output.read(), listener.text)


class _Listener(threading.Thread):
    def __init__(self, process: subprocess.Popen[bytes]):
        super().__init__(daemon=True)
        self._process = process
        self._start = self._end = b""
        self.last_heard = time.monotonic()
        self.start()

    @property
    def text(self) -> str:
        return (self._start + self._end).decode(errors="replace")

    def run(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while chunk := os.read(stream.fileno(), _KEPT_MESSAGE_BYTES):
                if len(self._start) < _KEPT_MESSAGE_BYTES:
                    self._start += chunk
                else:
                    self._end = (self._end + chunk)[-_KEPT_MESSAGE_BYTES:]
                self.last_heard = time.monotonic()


def _wait(
    process: subprocess.Popen[bytes], listener: _Listener, watch: Callable[[str], object]
) -> str | None:
    deadline = time.monotonic() + limits.TOTAL_SECONDS
    # A shared SSH connection can outlive git and hold its stream open.
    while listener.is_alive() and process.poll() is None:
        listener.join(0.2)
        if listener.is_alive():
            watch("".join(listener.text.splitlines()[-1:]))
            if time.monotonic() > listener.last_heard + limits.GIT_SILENCE_SECONDS:
                return f"no answer for {limits.GIT_SILENCE_SECONDS:g} seconds"
            if time.monotonic() > deadline:
                return f"not done after {limits.TOTAL_SECONDS:g} seconds"
    listener.join(0.2)
    with suppress(subprocess.TimeoutExpired):
        process.wait(limits.GIT_SILENCE_SECONDS)
    return None


def _stop(process: subprocess.Popen[bytes], detached: bool) -> None:
    if process.poll() is None:
        if detached and sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.terminate()  # git then ends its helpers
        process.wait()


def _start(
    repository: Path,
    arguments: Sequence[str],
    stdin: int,
    stdout: int | IO[bytes],
    stderr: int,
    *,
    detached: bool = False,
    variables: Mapping[str, str] | None = None,
) -> subprocess.Popen[bytes]:
    """A detached git has no terminal, so that SSH cannot ask on it either."""
    environment = {
        name: value for name, value in os.environ.items() if not _OF_ANOTHER_REPOSITORY.fullmatch(name)
    }
    environment |= {"LC_ALL": "C", "GIT_NO_REPLACE_OBJECTS": "1", **(_NO_PROMPTS if detached else {})}
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        return subprocess.Popen(
            ["git", f"--git-dir={repository}", *settings, *arguments],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env={**environment, **(variables or {})},
            start_new_session=detached,
        )
    except OSError as error:
        raise UnusableInput(f"This source needs git, which cannot be run: {error.strerror}.") from None

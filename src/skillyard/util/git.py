"""The one caller of git: the user's own, with their settings and credentials but none of a source's.

A `repository` is a `.git` folder or a bare one. Each function raises UnusableInput if git cannot be run.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, NamedTuple

from skillyard.errors import UnusableInput
from skillyard.util.executables import find_program

SILENCE_SECONDS = 90.0
TOTAL_SECONDS = 900.0

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "protocol.ext.allow=never",
    "fetch.unpackLimit=1",  # one pack, not a file for each object
    "fetch.writeCommitGraph=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
# Set when Skillyard runs in a git hook, where they would point git at that hook's repository and index.
_OF_ANOTHER_COMMAND = re.compile(
    "GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES"
    "|NAMESPACE|PREFIX|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH|(LITERAL|GLOB|NOGLOB|ICASE)_PATHSPECS)"
)
# A partial clone fetches what it lacks, with programs that its own settings name.
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
_TRACE_HEADERS = {"GIT_TRACE_CURL": "1", "GIT_TRACE_CURL_NO_DATA": "1"}
_WAS_REDIRECTED = re.compile(r"returned error: 30[12378]")
_LOCATION = re.compile(r"<= Recv header: location: *(\S+)", re.IGNORECASE)
_KEPT_MESSAGE_BYTES = 64 * 1024


class Result(NamedTuple):
    status: int
    output: bytes
    messages: str
    redirect: str | None = None
    """Where the server pointed, if git was told not to follow."""

    @property
    def ok(self) -> bool:
        return self.status == 0


def ask(folder: Path, *arguments: str, request: bytes = b"") -> Result:
    """A question about the checkout around `folder`, whichever repository a calling hook is about."""
    return _finished(["-C", str(folder), *arguments], request, _NO_FETCHING)


def conditional_settings(folder: Path) -> list[str]:
    """The files that the user's `includeIf` settings bring in for the checkout around `folder`."""
    listed = ask(folder, "config", "--list", "--show-scope", "--show-origin", "--name-only", "-z").output
    words = os.fsdecode(listed).split("\0")
    files, seen, last_key = [], set(), ""
    for scope, origin, key in zip(words[::3], words[1::3], words[2::3], strict=False):
        if scope in ("system", "global") and origin not in seen and last_key.startswith("includeif."):
            files.append(origin.removeprefix("file:"))
        seen.add(origin)
        last_key = key
    return files


def in_main_checkout(folder: Path) -> Path:
    """The same folder in the checkout of which this one is a linked worktree, or else `folder` itself."""
    answer = ask(folder, "rev-parse", "--git-common-dir", "--show-prefix")
    common, _, prefix = os.fsdecode(answer.output).removesuffix("\n").partition("\n")
    return Path(os.path.normpath(folder / common / ".." / prefix)) if common.endswith("/.git") else folder


def run(repository: Path, arguments: Sequence[str], request: bytes, variables: Mapping[str, str]) -> Result:
    """For a command that writes. It has no time limit and outlives a Ctrl-C, so it leaves no lock behind."""
    return _finished([f"--git-dir={repository}", *arguments], request, variables, detached=True)


def read(repository: Path, arguments: Sequence[str], request: bytes = b"", size: int = -1) -> bytes | None:
    """The output of a command that stays on this machine, or None if it failed.

    `size` cuts off one that a tiny repository can make talk without end.
    """
    words = [f"--git-dir={repository}", *arguments]
    with _file_holding(request) as given, _start(words, {}, given, PIPE, DEVNULL) as process:
        assert process.stdout
        time_limit = threading.Timer(TOTAL_SECONDS, process.kill)
        time_limit.start()
        try:
            output = process.stdout.read(size)
            return output if len(output) == size or process.wait() == 0 else None
        finally:
            time_limit.cancel()
            process.kill()


def talk(
    repository: Path,
    arguments: Sequence[str],
    watch: Callable[[str], object],
    *,
    redirects: bool = True,
    may_ask: bool = True,
    request: bytes = b"",
) -> Result:
    """Runs a command that talks to a remote. `watch` gets git's latest line now and then, and may raise.

    Git asks for a password only with `may_ask`, and only on a terminal.
    """
    detached = not (may_ask and sys.stdin and sys.stdin.isatty())
    arguments = [f"--git-dir={repository}", *arguments]
    if redirects:
        return _talk(arguments, {}, watch, detached, request)
    arguments = ["-c", "http.followRedirects=false", *arguments]
    result = _talk(arguments, {}, watch, detached, request)
    if result.ok or not _WAS_REDIRECTED.search(result.messages):
        return result
    # Git names the target only in its trace, which can hold secrets and so is never shown.
    targets = _LOCATION.findall(_talk(arguments, _TRACE_HEADERS, lambda _: None, detached, request).messages)
    return result._replace(redirect=targets[-1] if targets else None)


@contextmanager
def _file_holding(data: bytes) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        try:
            file = stack.enter_context(tempfile.TemporaryFile())
            file.write(data)
            file.seek(0)
        except OSError as error:
            raise UnusableInput(f"Git needs a temporary file: {error.strerror}.") from None
        yield file


def _finished(
    arguments: Sequence[str], request: bytes, variables: Mapping[str, str], detached: bool = False
) -> Result:
    with _start(arguments, variables, PIPE, PIPE, PIPE, detached) as process:
        output, messages = process.communicate(request)
    return Result(process.returncode, output, messages.decode(errors="replace"))


def _talk(
    arguments: Sequence[str],
    variables: Mapping[str, str],
    watch: Callable[[str], object],
    detached: bool,
    request: bytes,
) -> Result:
    with tempfile.TemporaryFile() as output, _file_holding(request) as given:
        process = _start(arguments, {"GIT_NO_LAZY_FETCH": "1", **variables}, given, output, PIPE, detached)
        listener = _Listener(process)
        try:
            if complaint := _wait(process, listener, watch):
                return Result(1, b"", f"fatal: {complaint}")
        finally:
            _stop(process, detached)
        output.seek(0)
        return Result(process.returncode, output.read(), listener.text)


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
    deadline = time.monotonic() + TOTAL_SECONDS
    # A shared SSH connection can outlive git and hold its stream open.
    while listener.is_alive() and process.poll() is None:
        listener.join(0.2)
        if listener.is_alive():
            watch("".join(listener.text.splitlines()[-1:]))
            if time.monotonic() > listener.last_heard + SILENCE_SECONDS:
                return f"no answer for {SILENCE_SECONDS:g} seconds"
            if time.monotonic() > deadline:
                return f"not done after {TOTAL_SECONDS:g} seconds"
    listener.join(0.2)
    with suppress(subprocess.TimeoutExpired):
        process.wait(SILENCE_SECONDS)
    return None


def _stop(process: subprocess.Popen[bytes], detached: bool) -> None:
    if process.poll() is None:
        if detached and sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.terminate()  # git then ends its helpers
        process.wait()


def _start(
    arguments: Sequence[str],
    variables: Mapping[str, str],
    stdin: int | IO[bytes],
    stdout: int | IO[bytes],
    stderr: int,
    detached: bool = False,
) -> subprocess.Popen[bytes]:
    """A detached git has no terminal, so that SSH cannot ask on it either."""
    environment = {
        name: value for name, value in os.environ.items() if not _OF_ANOTHER_COMMAND.fullmatch(name)
    }
    environment |= {"LC_ALL": "C", "GIT_NO_REPLACE_OBJECTS": "1", **(_NO_PROMPTS if detached else {})}
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    # A git.cmd would have cmd.exe read the arguments, some of which come from sources.
    if not (program := find_program("git.exe" if sys.platform == "win32" else "git")):
        raise UnusableInput("This needs git, which is not on PATH.")
    try:
        return subprocess.Popen(
            [program, *settings, *arguments],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env={**environment, **variables},
            start_new_session=detached,
        )
    except OSError as error:
        raise UnusableInput(f"This needs git, which cannot be run: {error.strerror}.") from None

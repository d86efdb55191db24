"""Runs a program to its end or its time limit, and leaves none of its processes behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import IO, NamedTuple

import psutil

from skillyard.errors import UnusableInput

_MOST_OUTPUT_BYTES = 64 << 20
_PAUSE = 0.25


class Finished(NamedTuple):
    status: int
    out: str
    err: str
    cut_short: str | None = None
    """Why it was ended, if it did not end by itself."""

    @property
    def last_words(self) -> str:
        return (self.err.strip() or self.out.strip())[-400:]


def run(
    command: Sequence[str | Path] | str,
    folder: Path,
    env: Mapping[str, str],
    timeout: float,
    stop: Event | None = None,
    stdin: str = "",
    *,
    one_stream: bool = False,
) -> Finished:
    """A text is a command line for the shell. Files stand in for pipes, which a child could hold open.

    With `one_stream`, stderr goes into `out`. Raises UnusableInput if the program cannot be started.
    """
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=folder,
                env=env,
                stdin=given,
                stdout=out,
                stderr=subprocess.STDOUT if one_stream else err,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise UnusableInput(f"a program could not be started: {error}") from None
        family: set[psutil.Process] = set()
        try:
            cut_short = _wait(process, family, timeout, stop, (out, err))
        finally:
            _end(process, family)
        return Finished(process.returncode, _text(out), _text(err), cut_short)


def _wait(
    process: subprocess.Popen[bytes],
    family: set[psutil.Process],
    timeout: float,
    stop: Event | None,
    outputs: Sequence[IO[bytes]],
) -> str | None:
    deadline = time.monotonic() + timeout
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_PAUSE)
            return None
        with suppress(psutil.Error):  # noted as they come, since an orphan cannot be traced later
            family.update(psutil.Process(process.pid).children(recursive=True))
        if stop and stop.is_set():
            return "interrupted"
        if time.monotonic() > deadline:
            return f"reached the time limit of {max(timeout, 0):.4g} s"
        if any(os.fstat(output.fileno()).st_size > _MOST_OUTPUT_BYTES for output in outputs):
            return f"printed more than {_MOST_OUTPUT_BYTES >> 20} MiB"


def _end(process: subprocess.Popen[bytes], family: set[psutil.Process]) -> None:
    """Agents start their commands in sessions of their own, so ending the group is not enough."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    process.wait()


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MOST_OUTPUT_BYTES).decode(errors="replace")

"""The command line. Only this package prints, prompts or exits."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    """Runs a command as the whole of this process."""
    gc.set_threshold(200_000)  # imports and commands build many small objects that all stay in use
    statuses: list[int] = []
    atexit.register(_end_at_once, statuses)  # first, so that it runs last
    from skillyard.cli.app import run

    try:
        run()
    except SystemExit as end:
        if isinstance(end.code, int):
            statuses.append(end.code)
        raise


def _end_at_once(statuses: list[int]) -> None:
    """Threads and exit handlers have ended by now. Freeing every object would take 12 ms more."""
    if statuses:
        with suppress(OSError, ValueError):  # the interpreter reports a stream that fails
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(statuses[-1])

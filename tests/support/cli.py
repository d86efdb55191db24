"""Runs the command line, in this process for speed or in one of its own."""

import contextlib
import json
import subprocess
import sys
from dataclasses import dataclass

from click.testing import CliRunner

from skillyard.cli.app import app


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run(folder, *arguments, env=None, stdin=None):
    """An unexpected exception fails the test with its traceback."""
    with contextlib.chdir(folder):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, env, catch_exceptions=False)
    return Outcome(result.exit_code, result.stdout, result.stderr)


def run_process(folder, *arguments, env=None):
    command = [sys.executable, "-m", "skillyard", *map(str, arguments)]
    done = subprocess.run(
        command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    return Outcome(done.returncode, done.stdout, done.stderr)

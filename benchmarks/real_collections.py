"""Runs `add --all` on public collections, beside `skills add`. No script of theirs is run.

    python benchmarks/real_collections.py FOLDER [NAME...]

FOLDER holds a git clone of each collection, at the commit to try. Where `add` stops, the command that
it prints is run too. The peer, skills@1.7.4, needs Node 22. Nothing needs the network.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from measuring import SKILLYARD, required

SPARE_LINES = 60
MAX_COMMANDS = 3
NO_TELEMETRY = {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}


class Attempt(NamedTuple):
    status: int
    lines: list[str]
    installed: int


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="Only these clones.")
    parser.add_argument("--without-peer", action="store_true")
    parser.add_argument("--keep", type=Path, help="Write what `add` printed to this folder.")
    options = parser.parse_intermixed_args()
    peer = None if options.without_peer else required("skills", "npm install -g skills@1.7.4")
    clones = [options.folder / name for name in options.names] or sorted(options.folder.iterdir())
    at_once = in_the_end = brief = 0
    print(f"{'collection':42}{'commands':>9}{'skills':>7}{'lines':>6}{'peer':>5}")
    for clone in clones:
        source = clone.resolve().as_uri()
        attempts = follow_advice([SKILLYARD, "add", source, "--all"])
        last, longest = attempts[-1], max(len(attempt.lines) for attempt in attempts)
        is_done = last.status == 0 and last.installed > 0
        at_once += is_done and len(attempts) == 1
        in_the_end += is_done
        brief += longest <= SPARE_LINES + last.installed
        agents = ["--agent", "claude-code", "--agent", "codex"]
        theirs = attempt([peer, "add", source, "--skill", "*", "--yes", *agents]).installed if peer else "-"
        row = f"{clone.name:42}{len(attempts):9}{last.installed:7}{longest:6}{theirs:>5}"
        print(row if is_done else f"{row}  exit {last.status}", flush=True)
        if options.keep:
            printed = "\n".join(line for attempt in attempts for line in attempt.lines)
            (options.keep / f"{clone.name}.txt").write_text(printed, encoding="utf-8")
    print(f"Of {len(clones)}: {at_once} at once, {in_the_end} with the printed command.")
    print(f"{brief} within {SPARE_LINES} lines plus one for each skill.")
    sys.exit(min(in_the_end, brief) < len(clones))


def follow_advice(command: list[str]) -> list[Attempt]:
    attempts = [attempt(command)]
    while attempts[-1].status and len(attempts) < MAX_COMMANDS:
        advice = [line for line in attempts[-1].lines if line.startswith("  skillyard add ")]
        if not advice:
            break
        attempts.append(attempt([SKILLYARD, *shlex.split(advice[-1])[1:]]))
    return attempts


def attempt(command: list[str]) -> Attempt:
    """In a new project, with a new home."""
    with tempfile.TemporaryDirectory() as top:
        project, home = Path(top, "project"), Path(top, "home")
        home.mkdir()
        environment = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", **NO_TELEMETRY}
        subprocess.run(["git", "init", "-q", project], env=environment, check=True)
        done = subprocess.run(
            command, cwd=project, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        installed = len(list(project.glob(".agents/skills/*/SKILL.md")))
        return Attempt(done.returncode, (done.stdout + done.stderr).splitlines(), installed)


if __name__ == "__main__":
    main()

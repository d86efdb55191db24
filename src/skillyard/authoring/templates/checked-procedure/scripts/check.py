#!/usr/bin/env python3
"""Decides whether the work is done. Exit status: 0 done, 1 not yet, 2 could not tell."""

import shutil
import subprocess
import sys

# What must hold, each with a command that exits with 0 when it does. For example:
#     "The tests pass": ["npm", "test"],
CHECKS: dict[str, list[str]] = {}

TIMEOUT_SECONDS = 600
DONE, NOT_YET, COULD_NOT_TELL = 0, 1, 2


def check(claim: str, command: list[str]) -> int:
    program = shutil.which(command[0]) or command[0]  # on Windows, `npm` is `npm.cmd`
    try:
        result = subprocess.run([program, *command[1:]], stdin=subprocess.DEVNULL, timeout=TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        print(f"ERROR {claim}: {error}", flush=True)
        return COULD_NOT_TELL
    print(f"{'FAIL ' if result.returncode else 'ok   '} {claim}", flush=True)
    return NOT_YET if result.returncode else DONE


def main() -> int:
    if not CHECKS:
        print(f"Nothing is checked yet. The skill's author has to fill in CHECKS in {__file__}.")
        return COULD_NOT_TELL
    statuses = [check(claim, command) for claim, command in CHECKS.items()]
    print(f"{statuses.count(DONE)} of {len(statuses)} checks passed.")
    return max(statuses)


if __name__ == "__main__":
    sys.exit(main())

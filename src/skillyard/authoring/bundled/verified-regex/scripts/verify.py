#!/usr/bin/env python3
"""Runs one case file on Node, PHP and Python. Exit status: 0 verified, 1 a case fails, 2 could not tell."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNNERS = {
    "node": ["node", str(HERE / "run.mjs")],
    "php": ["php", str(HERE / "run.php")],
    "python": [sys.executable, str(HERE / "run.py")],
}
FEWEST_CASES = 6
TIMEOUT_SECONDS = 10
VERIFIED, FAILED, COULD_NOT_TELL = 0, 1, 2


def check_coverage(file: Path) -> None:
    spec = json.loads(file.read_text(encoding="utf-8-sig"))
    for key in ("valid", "invalid"):
        texts = spec.get(key) if isinstance(spec, dict) else None
        if not isinstance(texts, list) or len(set(map(repr, texts))) < FEWEST_CASES:
            raise ValueError(f"`{key}` must list at least {FEWEST_CASES} different strings")


def run(runtime: str, file: Path) -> tuple[int, str]:
    """The status, and the table or the reason why there is none."""
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # or Windows would prefer a project's own node.exe
    try:
        result = subprocess.run([*RUNNERS[runtime], str(file)], capture_output=True, timeout=TIMEOUT_SECONDS)
    except OSError as error:
        return COULD_NOT_TELL, f"error: cannot start {runtime} ({error.strerror}); is it installed?"
    except subprocess.TimeoutExpired:
        return COULD_NOT_TELL, f"error: no answer in {TIMEOUT_SECONDS} s; look for nested repetitions"
    table = "\n".join(result.stdout.decode(errors="replace").splitlines())
    if result.returncode in (VERIFIED, FAILED) and table.endswith(" cases pass."):
        return result.returncode, table
    return COULD_NOT_TELL, result.stderr.decode(errors="replace").strip() or "error: it printed no table"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the JSON case file")
    parser.add_argument("--runtime", action="append", choices=RUNNERS, help="only this one; may be repeated")
    options = parser.parse_args()
    try:
        check_coverage(options.file)
    except (OSError, ValueError) as error:
        print(f"error: {options.file}: {error}", file=sys.stderr)
        return COULD_NOT_TELL

    results = {runtime: run(runtime, options.file.resolve()) for runtime in options.runtime or RUNNERS}
    for result in dict.fromkeys(results.values()):
        alike = [runtime for runtime in results if results[runtime] == result]
        print(f"## {', '.join(alike)}\n\n{result[1]}\n")
    verified = [runtime for runtime, (status, _) in results.items() if status == VERIFIED]
    if verified:
        print(f"Verified on: {', '.join(verified)}.")
    if others := [runtime for runtime in RUNNERS if runtime not in verified]:
        print(f"NOT verified on: {', '.join(others)}.")
    return max(status for status, _ in results.values())


if __name__ == "__main__":
    sys.exit(main())

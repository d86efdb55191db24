#!/usr/bin/env python3
"""Runs a case file on Python's `re`. Exit status: 0 all pass, 1 a case fails, 2 unusable input."""

import json
import re
import sys

# Text is always Unicode here, and `D` exists only in PHP.
FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "u": 0, "D": 0}


def load(path: str) -> tuple[re.Pattern[str], list[tuple[str, bool]]]:
    with open(path, encoding="utf-8-sig") as file:
        spec = json.load(file)
    if not isinstance(spec, dict) or not isinstance(spec.get("pattern"), str):
        raise ValueError("`pattern` must be a string")
    flags = spec.get("flags", "")
    if not isinstance(flags, str) or set(flags) - set(FLAGS):
        raise ValueError("`flags` may hold only i, m, s, u and D")
    cases = []
    for key in ("valid", "invalid"):
        texts = spec.get(key)
        if not isinstance(texts, list) or not texts or not all(isinstance(text, str) for text in texts):
            raise ValueError(f"`{key}` must be a list of one or more strings")
        cases += [(text, key == "valid") for text in texts]
    return re.compile(spec["pattern"], sum(FLAGS[flag] for flag in set(flags))), cases


def main() -> int:
    try:
        if len(sys.argv) != 2:
            raise ValueError("give the path of one case file")
        pattern, cases = load(sys.argv[1])
    except (OSError, ValueError, OverflowError, re.error) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print("| Input | Expected | Got | Result |\n|---|---|---|---|")
    words, passed = {True: "accept", False: "reject"}, 0
    for text, expected in cases:
        got = pattern.search(text) is not None
        passed += got == expected
        shown = json.dumps(text).replace("|", "\\|")
        print(f"| {shown} | {words[expected]} | {words[got]} | {'ok' if got == expected else 'FAIL'} |")
    print(f"\n{passed} of {len(cases)} cases pass.")
    return 0 if passed == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())

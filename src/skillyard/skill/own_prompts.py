"""The prompts for which a skill's own suites say that it should fire. Ranking counts them as its text.

A suite that cannot be read adds nothing. Saying what is wrong with it is left to `eval`.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from skillyard.skill.disk import read_limited
from skillyard.skill.source import SUITE_FOLDER

CASE_LISTS = ("evals", "cases", "test_cases", "testCases", "queries", "tests")
PROMPT_SPELLINGS = ("query", "question", "q", "task")

_MOST_CHARACTERS = 10_000


def suites_of(folder: Path) -> list[Path]:
    """No link is followed, since it could lead out of the skill."""
    with suppress(OSError), os.scandir(suites := f"{folder}/{SUITE_FOLDER}") as entries:
        files = (entry for entry in entries if entry.is_file(follow_symlinks=False))
        if not os.path.islink(suites):
            return sorted(Path(entry.path) for entry in files if entry.name.endswith(".json"))
    return []


def should_fire(suites: Iterable[Path], name: str) -> str:
    """One on each line."""
    prompts: list[str] = []
    for file in suites:
        with suppress(OSError, ValueError, RecursionError):
            prompts += _prompts(json.loads(read_limited(file)), name)
    return "\n".join(dict.fromkeys(prompts))[:_MOST_CHARACTERS]


def _prompts(data: Any, name: str) -> Iterator[str]:
    cases: Any = (
        next((data[key] for key in CASE_LISTS if key in data), []) if isinstance(data, dict) else data
    )
    for case in cases if isinstance(cases, list) else ():
        if isinstance(case, dict) and _fires(case, name):
            prompt = next((case[key] for key in ("prompt", *PROMPT_SPELLINGS) if key in case), None)
            if isinstance(prompt, str):
                yield " ".join(prompt.split())


def _fires(case: dict[str, Any], name: str) -> bool:
    """A case that checks only the outcome is a task for the skill too."""
    if case.get("should_trigger") is not None:
        return case["should_trigger"] is True
    if case.get("expect") is not None:
        return case["expect"] in (True, "trigger")
    return bool(case.get("expected_skill", case.get("expected", name)) == name)

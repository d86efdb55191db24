"""Reads the routing data: public skills, and prompts that their authors labelled."""

import gzip
import json
from pathlib import Path

from skillyard.search import words


def rows(data: Path, name: str) -> list[dict]:
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def terms_of(skill: dict) -> set[str]:
    written = set(words.split(f"{skill['name']} {skill['description']} {skill['body']}"))
    return {term for word in written for term in words.terms_of(word)}

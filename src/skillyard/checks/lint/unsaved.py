"""Linting a skill that is not on the disk yet, under its project's settings."""

from dataclasses import replace

from skillyard.changes.content import File, Folder
from skillyard.changes.trees import build
from skillyard.checks.lint.linter import lint
from skillyard.errors import UnusableInput
from skillyard.inventory.config import CONFIG_FILE
from skillyard.skill.findings import Finding
from skillyard.util.throwaway import throwaway


def lint_draft(key: str, files: Folder, config_file: File | None, *, is_whole: bool = False) -> list[Finding]:
    """The findings' paths start with the key, as the audit's do. `is_whole`: nothing lies around `files`."""
    plain = {f"{key}/{name}": leaf for name, leaf in files.entries.items() if isinstance(leaf, File)}
    try:
        with throwaway() as scratch:
            root = scratch / "project"
            build(root, Folder({**plain, CONFIG_FILE: config_file or File(b"")}), {}, destination=root)
            findings = lint([root / key], in_place=is_whole).findings
    except OSError as error:
        raise UnusableInput(f"Checking the skill needs a temporary folder: {error}") from None
    return [replace(one, place=one.place._replace(path=one.place.path.relative_to(root))) for one in findings]

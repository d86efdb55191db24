"""Rules about files rather than their content: whether they can be read, and what they are called."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from skillyard.agents.agent import Agent
from skillyard.skill.disk import Node
from skillyard.skill.finder import Found
from skillyard.skill.findings import Finding, Place, Rule, Severity
from skillyard.skill.source import OPENAI_FILE, SKILL_FILE
from skillyard.util.wording import short_path

UNREADABLE = Rule(
    "unreadable", Severity.ERROR, "A file or folder cannot be read, or is past Skillyard's limits."
)
FILE_NAME = Rule("file-name", Severity.ERROR, "A file is not named exactly as agents expect.")
DUPLICATE_NAME = Rule("duplicate-name", Severity.WARNING, "Two skills have the same name.")
BAD_SYMLINK = Rule(
    "bad-symlink", Severity.WARNING, "A symbolic link among skills is broken, loops, or is a plain file."
)
RULES = (UNREADABLE, FILE_NAME, DUPLICATE_NAME, BAD_SYMLINK)


class NamedSkill(NamedTuple):
    name: str
    place: Place
    identity: object
    description: str = ""
    """Empty if the model does not choose the skill by one."""
    described_at: Place | None = None


def on_the_way(found: Found) -> Iterator[Finding]:
    for path, error in found.unlistable.items():
        finding = unreadable(path, error)
        may_hold_skills = "skills" in path.parts or not (found.files or found.loose)
        yield finding if may_hold_skills else replace(finding, severity=Severity.WARNING)
    for path in found.loose:
        message = "this skill has no folder of its own, so no agent sees it"
        yield FILE_NAME.at(Place(path), message, f"move it to {path.stem}/{SKILL_FILE}")
    for path, trouble in found.bad_links.items():
        yield BAD_SYMLINK.at(Place(path), trouble, "delete it, or make it a link to a skill's folder")


def unreadable(path: Path, cause: Exception) -> Finding:
    if isinstance(cause, OSError):
        is_dangling = isinstance(cause, FileNotFoundError) and os.path.islink(path)
        message = "this link leads nowhere" if is_dangling else f"this cannot be read: {cause.strerror}"
        return UNREADABLE.at(Place(path), message)
    return UNREADABLE.at(Place(path), f"not checked: {cause}")


def of_skill(file: Node, agents: Iterable[Agent]) -> Iterator[Finding]:
    if file.name != SKILL_FILE:
        message = f"no agent looks for `{file.name}`, so none sees this skill"
        if file.opens_as(SKILL_FILE):
            message = f"only some agents see `{file.name}`, and only on a disk that ignores letter case"
        yield FILE_NAME.at(Place(file.path), message, f"rename it to {SKILL_FILE}", (a.id for a in agents))
    folder = file.parent or file
    if sidecar := folder.file(*OPENAI_FILE):
        try:
            sidecar.read()
        except OSError as error:
            yield unreadable(sidecar.path, error)
    elif near_miss := folder.file("agents", "openai.yml"):
        message = "no agent reads `openai.yml`, so its settings do nothing"
        yield Finding(
            FILE_NAME.id, Severity.WARNING, Place(near_miss.path), message, "rename it to openai.yaml"
        )


def duplicates(skills: Iterable[NamedSkill]) -> Iterator[Finding]:
    by_name: dict[str, dict[object, Place]] = defaultdict(dict)
    for skill in skills:
        by_name[skill.name].setdefault(skill.identity, skill.place)
    for name, namesakes in by_name.items():
        first, *others = namesakes.values()
        for place in others:
            message = f"`{name}` is also the name of {short_path(first.path)}"
            yield DUPLICATE_NAME.at(
                place, message, "rename one: side by side, most agents show only one of them"
            )

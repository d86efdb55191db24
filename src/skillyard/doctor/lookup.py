"""Finds the skills that a user means by a name."""

import difflib
import os
from collections.abc import Iterator

from skillyard.agents.listing import Scope
from skillyard.doctor.survey import Skill, Survey
from skillyard.errors import UnusableInput
from skillyard.inventory.lookup import matching
from skillyard.skill.source import SKILL_FILE
from skillyard.util.wording import joined, short_path


def find(survey: Survey, wanted: str) -> list[Skill]:
    """By its name in any agent, its folder's, its frontmatter's, or its path. Raises UnusableInput."""
    if matches := matching(wanted, survey.skills, survey.project.root):
        return matches
    name = wanted.lstrip("/$@").rstrip("/")
    known = {known for skill in survey.skills for known in skill.names if "/" not in known}
    raise UnusableInput(next(_near_misses(survey, name, known), f"there is no skill called `{name}` here"))


def kept(survey: Survey) -> list[Skill]:
    """The skills that the toml asks to have shown in full."""
    names = survey.project.config.keep
    return [skill for name in names for skill in matching(name, survey.skills, survey.project.root)]


def _near_misses(survey: Survey, name: str, known: set[str]) -> Iterator[str]:
    for agent, listing in survey.listings.items():
        if any(entry.name == name and entry.scope is Scope.BUILTIN for entry in listing.entries):
            yield f"`{name}` is built into {agent.title}; `skillyard doctor --verbose` lists it"
    for folder in (root.folder for listing in survey.listings.values() for root in listing.roots):
        meant = short_path(folder.path / name / SKILL_FILE)
        if loose := folder.file(f"{name}.md"):
            yield f"{short_path(loose.path)} is a loose file, which no agent reads; move it to {meant}"
        if child := folder.children.get(name):
            if child.is_link and not child.exists:
                yield f"{short_path(child.path)} is a link that leads nowhere"
            elif child.is_folder and not os.access(child.path, os.R_OK | os.X_OK):
                yield f"{short_path(child.path)} cannot be read: Permission denied"
            elif child.is_folder:
                yield f"{meant} does not exist, so no agent takes this folder for a skill"
            else:
                yield f"{short_path(child.path)} is a file, not a skill's folder or a link to one"
    if close := difflib.get_close_matches(name, known, n=3):
        yield f"there is no skill called `{name}`; close to it: {joined([f'`{other}`' for other in close])}"

"""Tells the skills that a project only holds, to ship them or to test on, from those that it uses."""

import os
import re
from pathlib import Path

from skillyard.agents.agent import PLUGIN_MARK
from skillyard.inventory.items import Item
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE, is_agents_folder
from skillyard.util.globs import literal
from skillyard.util.walking import EXAMPLE_FOLDER, FIXTURE_FOLDER, OUTPUT_FOLDER, TEST_FOLDER

_SAMPLES = re.compile(f"{FIXTURE_FOLDER.pattern}|{EXAMPLE_FOLDER.pattern}")
_SIDE_FOLDERS = re.compile(f"{TEST_FOLDER.pattern}|{EXAMPLE_FOLDER.pattern}|{OUTPUT_FOLDER.pattern}")
_PACKAGE_FILES = ("package.json", "pyproject.toml", "__init__.py", "Cargo.toml", "go.mod", "composer.json")


def is_merely_kept(file: Node, root: Path) -> bool:
    _, *above = file.ancestors()
    if any(is_agents_folder(folder.path) for folder in above):
        return False
    return any(
        (folder.path != root and _SIDE_FOLDERS.fullmatch(folder.name))
        or any(map(PLUGIN_MARK.fullmatch, folder.children))
        for folder in above
        if folder.path.is_relative_to(root)
    )


def pattern_to_exclude(skill: Item, root: Path) -> str | None:
    """For a skill of a package or a sample. None for one that the project may well use or publish itself."""
    if skill.is_attached:  # a sample project has an `.agents` of its own
        owner = root / skill.path
        above = [folder for folder in (owner, *owner.parents) if root in folder.parents]
        found = next((folder for folder in above if _SAMPLES.fullmatch(folder.name)), None)
    elif any(os.path.isfile(folder / SKILL_FILE) for folder in skill.place.parents if root in folder.parents):
        found = None  # it is a part of another skill
    else:
        above = [folder for folder in skill.place.parents if root in folder.parents]
        is_shipped = any(_SIDE_FOLDERS.fullmatch(folder.name) or _is_package(folder) for folder in above)
        holder = skill.place.parent if skill.place.parent.name == "skills" else skill.place
        found = holder if is_shipped else None
    return f"/{literal(found.relative_to(root).as_posix())}" if found else None


def _is_package(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in _PACKAGE_FILES)

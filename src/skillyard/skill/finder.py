"""Finds the skills anywhere in a tree, including those that are misnamed."""

import errno
import os
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from skillyard.skill.disk import read_limited
from skillyard.skill.source import SKILL_FILE

_NEVER_SEARCHED = frozenset({".git", ".hg", ".svn", "node_modules", "site-packages", "__pycache__"})
_NEAR_MISS = re.compile(r"skills?\.(md|markdown)(\.txt|\.md)?", re.IGNORECASE)
_HAS_SKILL_FIELDS = re.compile(rb"(?=(?s:.*?)^name:)(?=(?s:.*?)^description:)", re.MULTILINE)


@dataclass
class Found:
    files: list[Path] = field(default_factory=list)
    """Each skill's SKILL.md, or the file that was meant to be it. One path for each real folder."""
    unlistable: dict[Path, OSError] = field(default_factory=dict)
    bad_links: dict[Path, str] = field(default_factory=dict)
    """Symbolic links among skills, with what is wrong with each."""
    complete: bool = True


def find_skills(
    top: Path, *, skip: Callable[[Path], bool] | None = None, max_folders: int | None = None
) -> Found:
    """Links are followed only where they lead to skills, and last, so that a skill keeps its own path."""
    found = Found()
    folders, links = deque([(str(top), os.path.realpath(top))]), deque[str]()
    seen: set[str] = set()
    while folders or links:
        folder, real = folders.popleft() if folders else (links[0], os.path.realpath(links.popleft()))
        if real in seen or (skip and skip(Path(folder))):
            continue
        if len(seen) == max_folders:
            found.complete = False
            break
        seen.add(real)
        names = []
        for entry in _entries(folder, found):
            if entry.name in _NEVER_SEARCHED:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append((entry.path, os.path.join(real, entry.name)))
            elif entry.name == SKILL_FILE or not entry.is_symlink():
                names.append(entry.name)
            elif trouble := _link_trouble(entry, real):
                found.bad_links[Path(entry.path)] = trouble
            elif _leads_to_skills(entry):
                links.append(entry.path)
        if name := _skill_file(folder, names):
            found.files.append(Path(folder, name))
    found.files.sort()
    return found


def _entries(folder: str, found: Found) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as scan:
            return sorted(scan, key=lambda entry: entry.name)
    except OSError as error:
        found.unlistable[Path(folder)] = error
        return []


def _link_trouble(link: os.DirEntry[str], real_folder: str) -> str | None:
    if "skills" not in Path(link.path).parts:
        return None
    try:
        target = os.path.realpath(link.path, strict=True)
    except OSError as error:
        return "this link is part of a loop" if error.errno == errno.ELOOP else "this link leads nowhere"
    is_loop = Path(real_folder).is_relative_to(target) and not os.path.isfile(
        os.path.join(target, SKILL_FILE)
    )
    return "this link loops back to a folder above it" if is_loop else None


def _leads_to_skills(link: os.DirEntry[str]) -> bool:
    is_root = link.name == "skills" or os.path.isdir(os.path.join(link.path, "skills"))
    return os.path.isdir(link.path) and (is_root or os.path.lexists(os.path.join(link.path, SKILL_FILE)))


def _skill_file(folder: str, names: list[str]) -> str | None:
    if SKILL_FILE in names:
        return SKILL_FILE
    return next(
        (name for name in names if _NEAR_MISS.fullmatch(name) and _is_meant_as_skill(folder, name)), None
    )


def _is_meant_as_skill(folder: str, name: str) -> bool:
    """A manual may well have a page called `skills.md`."""
    if os.path.basename(os.path.dirname(folder)) == "skills":
        return True
    try:
        return bool(_HAS_SKILL_FIELDS.match(read_limited(os.path.join(folder, name))[:2000]))
    except OSError:
        return False

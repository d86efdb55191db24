"""Finds the skills anywhere in a tree, including those that are misnamed."""

import errno
import os
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from skillyard.skill.disk import link_resolver, read_limited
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
    folders, links = deque([(str(top), os.path.realpath(top))]), deque[tuple[str, str]]()
    resolve = link_resolver()
    seen: set[str] = set()
    while folders or links:
        folder, real = (folders or links).popleft()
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
            elif trouble := _link_trouble(entry, target := resolve(entry.path), real):
                found.bad_links[Path(entry.path)] = trouble
            elif target not in seen and _leads_to_skills(entry):
                links.append((entry.path, target))
        if name := _skill_file(folder, names):
            found.files.append(Path(folder, name))
    found.files.sort(key=lambda file: file.parts)
    return found


def _entries(folder: str, found: Found) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as scan:
            return sorted(scan, key=lambda entry: entry.name)
    except OSError as error:
        found.unlistable[Path(folder)] = error
        return []


def _link_trouble(link: os.DirEntry[str], target: str, real_folder: str) -> str | None:
    if "skills" not in link.path.split(os.sep):
        return None
    try:
        link.stat()
    except OSError as error:
        return "this link is part of a loop" if error.errno == errno.ELOOP else "this link leads nowhere"
    leads_up = os.path.join(real_folder, "").startswith(os.path.join(target, ""))
    is_loop = leads_up and not os.path.isfile(os.path.join(target, SKILL_FILE))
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

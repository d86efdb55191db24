"""Finds the skills anywhere in a tree, including those that are misnamed."""

import codecs
import errno
import os
import re
from collections import deque
from collections.abc import Callable, Collection, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillyard.skill.disk import Disk, listing, read_limited
from skillyard.skill.source import SKILL_FILE, is_agents_folder
from skillyard.util.real_paths import link_resolver
from skillyard.util.walking import NEVER_SEARCHED

MANIFEST_FILES = ("plugin.json", "marketplace.json")

_NEAR_MISS = re.compile(r"skills?\.(md|markdown)(\.txt|\.md)?", re.IGNORECASE)
_HAS_SKILL_FIELDS = re.compile(rb"(?=(?s:.*?)^name:)(?=(?s:.*?)^description:)", re.MULTILINE)


@dataclass
class Found:
    files: list[Path] = field(default_factory=list)
    """Each skill's SKILL.md, or the file that was meant to be it. One path for each real folder."""
    unlistable: dict[Path, OSError] = field(default_factory=dict)
    bad_links: dict[Path, str] = field(default_factory=dict)
    """Symbolic links among skills, with what is wrong with each."""
    loose: list[Path] = field(default_factory=list)
    """Skills that lie in an agent's `skills` folder as `NAME.md`, without a folder of their own."""
    manifests: list[Path] = field(default_factory=list)
    """Files that are named like the manifest of a plugin or marketplace."""
    folders: dict[str, Set[str]] = field(default_factory=dict)
    """Those that were searched and lie behind no link, each with the noted names that it holds."""
    with_links: set[str] = field(default_factory=set)
    """The folders that hold a link to skills, or to a folder that another path got to first."""
    other_projects: list[str] = field(default_factory=list)
    complete: bool = True

    def without(self, is_hidden: Callable[[str], bool]) -> "Found":
        """With no word of the troubles at these paths."""
        return replace(
            self,
            unlistable={path: error for path, error in self.unlistable.items() if not is_hidden(str(path))},
            bad_links={path: cause for path, cause in self.bad_links.items() if not is_hidden(str(path))},
            loose=[path for path in self.loose if not is_hidden(str(path))],
        )


def find_skills(
    top: Path,
    *,
    skip: Callable[[str], bool] | None = None,
    stop_at: Collection[str] = (),
    noted: Set[str] = frozenset(),
    max_folders: int | None = None,
    disk: Disk | None = None,
) -> Found:
    """Links are followed only where they lead to skills, and last, so that a skill keeps its own path.

    A folder below `top` that holds one of the names in `stop_at` is left out. A `disk` is told what each
    folder holds, which spares it listing them again.
    """
    found, is_behind_link = Found(), False
    folders, links = deque([(str(top), os.path.realpath(top))]), deque[tuple[str, str]]()
    resolve = link_resolver()
    seen: set[str] = set()
    while folders or links:
        is_behind_link |= not folders
        folder, real = (folders or links).popleft()
        if real in seen or (skip and skip(folder)):
            continue
        if len(seen) == max_folders:
            found.complete = False
            break
        seen.add(real)
        names = []
        entries = _entries(folder, real, found, disk)
        if len(seen) > 1 and any(entry.name in stop_at or _marks_worktree(entry) for entry in entries):
            found.other_projects.append(folder)
            continue
        if not is_behind_link:
            found.folders[folder] = noted & {entry.name for entry in entries}
        for entry in entries:
            if entry.name in NEVER_SEARCHED:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append((entry.path, os.path.join(real, entry.name)))
            elif entry.name == SKILL_FILE or not entry.is_symlink():
                names.append(entry.name)
            elif trouble := _link_trouble(entry, target := resolve(entry.path), real):
                found.bad_links[Path(entry.path)] = trouble
            elif target in seen or _leads_to_skills(entry):
                found.with_links.add(folder)
                links.append((entry.path, target))
        _note_files(folder, names, found)
    found.files.sort(key=lambda file: file.parts)
    return found


def _marks_worktree(entry: os.DirEntry[str]) -> bool:
    """A worktree is another checkout of the same skills."""
    return entry.name == ".git" and b"/worktrees/" in _start_of(entry.path)


def _note_files(folder: str, names: list[str], found: Found) -> None:
    found.manifests += [Path(folder, name) for name in MANIFEST_FILES if name in names]
    if name := skill_file_among(folder, names):
        found.files.append(Path(folder, name))
    elif folder.endswith("skills") and is_agents_folder(Path(folder)):
        _note_strays([Path(folder, name) for name in names], found)


def _note_strays(files: list[Path], found: Found) -> None:
    for file in files:
        start = _start_of(file)
        if file.suffix == ".md" and _HAS_SKILL_FIELDS.match(start) and start.startswith(b"---"):
            found.loose.append(file)
        elif start.startswith(b"../") and os.path.isdir(file.parent / start.decode(errors="replace")):
            found.bad_links[file] = "git checked this link out as a plain file, as it does on Windows"


def _start_of(file: str | Path) -> bytes:
    try:
        return read_limited(file)[:2000].removeprefix(codecs.BOM_UTF8)
    except OSError:
        return b""


def _entries(folder: str, real: str, found: Found, disk: Disk | None) -> list[os.DirEntry[str]]:
    try:
        entries = listing(folder)
    except OSError as error:
        found.unlistable[Path(folder)] = error
        return []
    if disk:
        disk.note_entries(real, entries)
    return entries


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


def skill_file_among(folder: str, names: list[str]) -> str | None:
    """SKILL.md, or the file that was meant to be it."""
    if SKILL_FILE in names:
        return SKILL_FILE
    return next(
        (name for name in names if _NEAR_MISS.fullmatch(name) and _is_meant_as_skill(folder, name)), None
    )


def _is_meant_as_skill(folder: str, name: str) -> bool:
    """A manual may well have a page called `skills.md`."""
    if os.path.basename(os.path.dirname(folder)) == "skills":
        return True
    return bool(_HAS_SKILL_FIELDS.match(_start_of(os.path.join(folder, name))))

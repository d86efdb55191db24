"""Finds what to audit on the disk, and reads it."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from skillyard.agents.registry import AGENTS
from skillyard.changes.content import File, Folder, Link, is_link
from skillyard.checks.audit.limits import MAX_SKILL_BYTES
from skillyard.errors import UnusableInput
from skillyard.skill.source import SKILL_FILE

_PATHS = [agent.paths for agent in AGENTS.values()]
PLUGIN_SIGNS = [sign for paths in _PATHS for sign in paths.plugin_signs]
MARKETPLACES = [
    paths.marketplace for paths in _PATHS if paths.marketplace and paths.marketplace_runs_commands
]
TOO_LARGE = f"the skill is larger than the limit of {MAX_SKILL_BYTES >> 20} MiB"


def find_targets(path: Path) -> list[Path]:
    """Skills and plugins. No folder is passed over for its name, and no setting in the tree is read."""
    if not os.path.exists(path):
        raise UnusableInput(f"{path} does not exist")
    if not os.path.isdir(path):
        return [next((folder for folder in path.parents if _is_skill(folder)), path)]
    found, seen, waiting = [], set(), [path]
    while waiting:
        folder = waiting.pop()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        is_skill = _is_skill(folder)
        if is_skill or is_plugin(folder):
            found.append(folder)
        else:
            found += [folder / name for name in MARKETPLACES if os.path.isfile(folder / name)]
        if not is_skill:  # a skill inside another is part of it
            waiting += sorted(_subfolders(folder), key=os.path.islink, reverse=True)
    return sorted(found)


def is_plugin(folder: Path) -> bool:
    return any(os.path.isfile(os.path.join(folder, sign)) for sign in PLUGIN_SIGNS)


def read_target(path: Path) -> tuple[Folder, dict[str, str]]:
    """Also returns what could not be read, and why. A plugin is read without its skills."""
    entries: dict[str, File | Link] = {}
    unread: dict[str, str] = {}
    room, is_skill = MAX_SKILL_BYTES, _is_skill(path)
    waiting = [("", os.path.realpath(path))] if os.path.isdir(path) else [(path.name, os.path.realpath(path))]
    while waiting:
        name, place = waiting.pop()
        try:
            status = os.lstat(place)
            if is_link(status):
                entries[name] = Link(os.readlink(place).replace(os.sep, "/"))
            elif stat.S_ISDIR(status.st_mode):
                is_own_target = name and not is_skill and (_is_skill(Path(place)) or is_plugin(Path(place)))
                if not is_own_target and not (name == ".git" and _is_repository(place)):
                    for child in os.listdir(place):
                        waiting.append((f"{name}/{child}".lstrip("/"), os.path.join(place, child)))
            elif not stat.S_ISREG(status.st_mode):
                unread[name] = "it is a pipe, socket or device"
            elif status.st_size > room:
                unread[name] = TOO_LARGE
            else:
                room -= status.st_size
                with open(place, "rb", buffering=0) as file:
                    entries[name] = File(file.readall(), bool(status.st_mode & stat.S_IXUSR))
        except OSError as error:
            unread[name] = error.strerror or "it cannot be read"
    return Folder(entries), unread


def _is_skill(folder: Path) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in (SKILL_FILE, SKILL_FILE.lower()))


def _is_repository(folder: str) -> bool:
    """A clone's own `.git` is made by git, which refuses to check out a path of that name."""
    return all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))


def _subfolders(folder: Path) -> Iterator[Path]:
    try:
        with os.scandir(folder) as entries:
            children = [entry for entry in entries if os.path.isdir(entry)]
    except OSError as error:
        raise UnusableInput(f"{folder} cannot be searched: {error.strerror}") from None
    for child in children:
        is_followed = not child.is_symlink() or child.name == "skills" or _is_skill(Path(child))
        if is_followed and not (child.name == ".git" and _is_repository(child.path)):
            yield Path(child)

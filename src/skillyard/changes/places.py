"""Choosing where to stage: on the same mount as the target, and out of every agent's sight."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from skillyard.changes.records import Place
from skillyard.changes.renames import can_rename_between

_SEARCHED_NAMES = {"skills", "skill", "commands", "rules"}


def real(path: Path) -> Path:
    """`path` with the links above it resolved. It may itself be a link."""
    return _resolved(path.parent) / path.name


def all_real(paths: Sequence[Path]) -> list[Path]:
    """`real` for many paths, which mostly share a few folders."""
    resolved = cache(_resolved)
    return [resolved(path.parent) / path.name for path in paths]


def overlap(one: str, other: str) -> bool:
    """Whether two real paths are the same, or one is inside the other."""
    one, other = os.path.join(one, ""), os.path.join(other, "")
    return one.startswith(other) or other.startswith(one)


def missing_folders(folder: Path) -> list[Path]:
    """The folders that must be made for `folder` to exist, innermost first."""
    return [place for place in (folder, *folder.parents) if not os.path.lexists(place)]


def choose(root: Path, paths: Sequence[Path], work_name: str) -> list[Place]:
    targets = all_real(paths)
    bases = {folder: _base(root, folder, set(targets)) for folder in {path.parent for path in paths}}
    work = {folder: (str(base / work_name), is_searched) for folder, (base, is_searched) in bases.items()}
    return [Place(str(target), *work[path.parent]) for path, target in zip(paths, targets, strict=True)]


def _base(root: Path, folder: Path, targets: set[Path]) -> tuple[Path, bool]:
    """The folder to hold the work folder for things in `folder`, and whether agents may search it."""
    real_folder = _resolved(folder)
    nearest = (
        real_folder.parents[len(missing) - 1] if (missing := missing_folders(real_folder)) else real_folder
    )
    searched = [
        place
        for start in (folder, real_folder, root, _resolved(root))
        for place in reversed((start, *start.parents))
        if _is_searched(place)
    ]
    out_of_bounds = targets | {_resolved(place) for place in (*searched, Path.home() / ".agents/skills")}
    for candidate in root, *(place.parent for place in searched), nearest:
        base = _resolved(candidate)
        if (
            out_of_bounds.isdisjoint((base, *base.parents))
            and base.is_dir()
            and os.access(base, os.W_OK | os.X_OK)
            and can_rename_between(base, nearest)
        ):
            return base, False
    return nearest, True


def _is_searched(folder: Path) -> bool:
    """Agents keep their folders in `.NAME` or `.config/NAME`."""
    in_settings = folder.parent.name.startswith(".") or folder.parent.parent.name == ".config"
    return in_settings and folder.name.lower() in _SEARCHED_NAMES


def _resolved(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links.


def is_writable(path: Path) -> bool:
    """As far as the system tells beforehand. A change needs the folder, since it works by renaming."""
    folder = next(place for place in real(path).parents if os.path.lexists(place))
    is_open = os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)
    return is_open and (os.access(path, os.W_OK) or not os.path.exists(path))

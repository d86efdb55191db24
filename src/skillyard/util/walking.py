"""What a walk passes over, and the plain walk of a folder's files."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})
PACKAGE_FOLDERS = frozenset({"node_modules", ".venv"})
_CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"})
_LITTER = _CACHES | {".DS_Store", ".localized", "Icon\r", "__MACOSX", "Thumbs.db", "desktop.ini"}
NEVER_SEARCHED = VERSION_CONTROL | _LITTER | PACKAGE_FOLDERS | {"site-packages"}
FIXTURE_FOLDER = re.compile(r"(__)?(test[-_])?fixtures?(__)?|test[-_]?data")
TEST_FOLDER = re.compile(rf"(__)?tests?(__)?|{FIXTURE_FOLDER.pattern}")
EXAMPLE_FOLDER = re.compile(r"_?(examples?|samples?|templates?)")
OUTPUT_FOLDER = re.compile(r"dist|build|target|vendor|\.?venv")


def is_litter(path: str) -> bool:
    """Whether running a script or opening a folder left this behind. `path` is a relative POSIX path.

    On disks and in archives that have no room for a file's attributes, macOS keeps them in `._NAME`.
    """
    return any(name in _LITTER or name.startswith("._") for name in path.split("/"))


def is_never_copied(name: str) -> bool:
    """These differ from one machine to the next."""
    return name in VERSION_CONTROL or is_litter(name)


def files_below(top: Path, skip: Callable[[Path], bool]) -> Iterator[Path]:
    """In order of their names. It enters no link, and no folder that `skip` says yes to."""
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not skip(Path(folder, name)))
        yield from (Path(folder, name) for name in sorted(names))

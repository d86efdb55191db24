"""What a walk passes over, and the plain walk of a folder's files."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})
PACKAGE_FOLDERS = frozenset({"node_modules", ".venv"})
LITTER = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store", "Thumbs.db", "desktop.ini"}
)
"""What running a script or opening a folder leaves behind."""
NEVER_COPIED = VERSION_CONTROL | LITTER
"""These differ from one machine to the next."""
NEVER_SEARCHED = NEVER_COPIED | PACKAGE_FOLDERS | {"site-packages"}
FIXTURE_FOLDER = re.compile(r"(__)?(test[-_])?fixtures?(__)?|test[-_]?data")
TEST_FOLDER = re.compile(rf"(__)?tests?(__)?|{FIXTURE_FOLDER.pattern}")
EXAMPLE_FOLDER = re.compile(r"_?(examples?|samples?|templates?)")
OUTPUT_FOLDER = re.compile(r"dist|build|target|vendor|\.?venv")


def files_below(top: Path, skip: Callable[[Path], bool]) -> Iterator[Path]:
    """In order of their names. It enters no link, and no folder that `skip` says yes to."""
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not skip(Path(folder, name)))
        yield from (Path(folder, name) for name in sorted(names))

"""Resolving the links in many paths at once."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path


def link_resolver() -> Callable[[str | Path], str]:
    """`realpath`, quick for the usual thousand paths that lie in one folder or point into it.

    It remembers folders, so make a new one once links may have changed.
    """
    real_folder = cache(os.path.realpath)

    def resolve(path: str | Path) -> str:
        if os.name != "nt":  # Windows also has junctions
            target = os.path.join(os.path.dirname(path), os.readlink(path)) if os.path.islink(path) else path
            folder, name = os.path.split(target)
            real = os.path.join(real_folder(folder), name)
            if name.strip(".") and not os.path.islink(real):
                return real
        return os.path.realpath(path)

    return resolve

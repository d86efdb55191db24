"""The options of `pack`, and how they are read from the toml and kept for the next time."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from skillyard.agents.packaging import HOOKS_FILE
from skillyard.errors import UnusableInput
from skillyard.inventory.config import PackConfig

_PATHS = ("mcp", "hooks", "apps", "logo", "icon", "screenshots", "include")


@dataclass(frozen=True)
class Extras:
    name: str | None = None
    title: str | None = None
    version: str | None = None
    description: str | None = None
    author: str | None = None
    license: str | None = None
    homepage: str | None = None
    repository: str | None = None
    keywords: Sequence[str] = ()
    brand_color: str | None = None
    mcp: Path | None = None
    hooks: Path | None = None
    apps: Path | None = None
    logo: Path | None = None
    icon: Path | None = None
    screenshots: Sequence[Path] = ()
    include: Sequence[Path] = ()

    @property
    def given(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value}

    def over(self, weaker: "Extras") -> "Extras":
        return replace(weaker, **self.given)

    @property
    def pictures(self) -> list[Path]:
        return [path for path in (self.logo, self.icon, *self.screenshots) if path]

    @property
    def settings(self) -> list[Path]:
        return [path for path in (self.mcp, self.hooks, self.apps) if path]

    @property
    def hooks_file(self) -> Path | None:
        """Agents load the one in an included `hooks` folder too, so it gets the same checks."""
        included = [
            path.parent / HOOKS_FILE for path in self.include if HOOKS_FILE.startswith(f"{path.name}/")
        ]
        files = {path.resolve() for path in (self.hooks, *included) if path and path.is_file()}
        if len(files) > 1:
            raise UnusableInput(
                f"--hooks and --include give two different files for {HOOKS_FILE}. Merge them."
            )
        return files.pop() if files else None


class Form(StrEnum):
    PLUGIN = "plugin"
    ZIP = "zip"
    WELL_KNOWN = "well-known"


@dataclass(frozen=True)
class Order:
    folder: Path
    form: Form
    out: Path
    extras: Extras
    """From the command line."""
    root: Path
    configured: PackConfig
    harmless: Sequence[Path] = ()
    """Files that only seem to hold secrets."""
    is_fresh: bool = False
    """Whether to disregard the options and version of what was packed there before."""


def completed(extras: Extras, stored: PackConfig, root: Path, origin: str) -> Extras:
    """With the stored options that `extras` lacks. `origin` says in an error where they are stored."""
    more = {}
    for key in {field.name for field in fields(Extras)} - extras.given.keys():
        value = getattr(stored, key)
        if value and key in _PATHS:
            paths = [path_in(root, one, origin) for one in ([value] if isinstance(value, str) else value)]
            value = paths[0] if isinstance(value, str) else tuple(paths)
        more[key] = value
    return replace(extras, **more)


def as_stored(extras: Extras, root: Path) -> PackConfig:
    """This is published, so of a path outside the project it keeps only the name."""

    def spelt(path: Path) -> str:
        place = path.parent.resolve() / path.name
        return place.relative_to(root).as_posix() if place.is_relative_to(root) else f"../{path.name}"

    values = extras.given
    for key in values.keys() & _PATHS:
        values[key] = spelt(values[key]) if isinstance(values[key], Path) else tuple(map(spelt, values[key]))
    return PackConfig(**values)


def path_in(root: Path, spelling: str, origin: str, *, must_exist: bool = True) -> Path:
    """Stored options may come from a stranger's repository, so they reach nothing outside it."""
    path = Path(os.path.normpath(root / spelling))
    if "\0" in spelling or not Path(os.path.realpath(path)).is_relative_to(root):
        raise UnusableInput(f"{origin}: {spelling} is outside the project. Give it on the command line.")
    if must_exist and not os.path.exists(path):
        raise UnusableInput(f"{origin}: {spelling} does not exist.")
    return path

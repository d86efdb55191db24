"""A project: its root folder and its settings."""

import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from skillyard.agents.agent import Agent
from skillyard.agents.registry import AGENTS
from skillyard.project import config
from skillyard.project.config import CONFIG_FILE, Config


class Project(NamedTuple):
    root: Path
    config: Config

    @classmethod
    def around(cls, folder: Path) -> "Project":
        root = root_of(folder)
        return cls(root, config.load(root / CONFIG_FILE))

    @property
    def agents(self) -> list[Agent]:
        return [agent for agent in AGENTS.values() if agent.id in self.config.agents]

    def excludes(self, path: Path) -> bool:
        if not self.config.exclude or not path.is_relative_to(self.root):
            return False
        relative = path.relative_to(self.root).as_posix() + "/"
        patterns = (pattern.removeprefix("./").strip("/") for pattern in self.config.exclude)
        return any(fnmatchcase(relative, pattern + "/*") for pattern in patterns)


def root_of(folder: Path) -> Path:
    """The nearest folder with a `skillyard.toml` or a `.git`, or else `folder` itself.

    A home that is a repository of dotfiles does not make one project of everything below it.
    """
    home = Path.home()
    for candidate in (folder, *folder.parents):
        if candidate == home:
            break
        if os.path.lexists(candidate / CONFIG_FILE) or os.path.lexists(candidate / ".git"):
            return candidate
    return folder

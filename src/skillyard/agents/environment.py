"""Everything outside the skills themselves that decides what an agent lists."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.releases import Versions
from skillyard.agents.settings import FROM_DISK, SettingsReader
from skillyard.skill.disk import Disk, Node


@dataclass(frozen=True)
class AgentEnvironment:
    cwd: Path
    """The folder the agent starts in, with links resolved."""
    home: Path
    env: Mapping[str, str] = field(default_factory=dict)
    system_root: Path = Path(os.path.abspath(os.sep))
    """The folder that holds `etc`, where administrators put skills and settings."""
    personal: bool = True
    """False leaves only what is committed to the project, and takes the project as trusted."""
    model: str | None = None
    """Overrides the agent's configured model. An agent ignores another vendor's model."""
    context_window: int | None = None
    versions: Versions = field(default_factory=dict)
    """The releases to assume for agents that are not on the `PATH` of `env`."""
    now: float = field(default_factory=time.time)
    disk: Disk = field(default_factory=Disk, compare=False)
    reader: SettingsReader = field(default=FROM_DISK, compare=False)

    @classmethod
    def current(
        cls,
        folder: Path,
        *,
        personal: bool = True,
        model: str | None = None,
        context_window: int | None = None,
    ) -> "AgentEnvironment":
        env = dict(os.environ) if personal else {}
        return cls(
            folder.resolve(), Path.home(), env, personal=personal, model=model, context_window=context_window
        )

    def install_of(self, agent: Agent) -> installed.Installed | None:
        return installed.find(agent, self.env, self.reader)

    def version_of(self, agent: Agent) -> str:
        """The release to predict for."""
        install = self.install_of(agent)
        return (install and install.version) or self.versions.get(agent.id, agent.version)

    def watched(self, before_reading: Callable[[Path], object]) -> "AgentEnvironment":
        """The same environment, which reports each settings file that an agent is about to read."""
        return replace(self, reader=replace(self.reader, before_reading=before_reading))

    def folder_from(self, variable: str, default: Path) -> Path:
        """The folder named by an environment variable, or else `default`."""
        value = self.env.get(variable)
        return Path(os.path.normpath(self.cwd / value)) if value else default

    def marked_root(self, *markers: str) -> Path | None:
        """The nearest folder at or above the working folder that holds one of `markers`."""
        folders = self.folders_up_to(None)
        return next((f for f in folders if any(os.path.exists(f / marker) for marker in markers)), None)

    def folders_up_to(self, top: Path | None) -> list[Path]:
        """The working folder and its parents, nearest first, ending with `top` or the top of the disk."""
        folders = [self.cwd, *self.cwd.parents]
        return folders[: folders.index(top) + 1] if top in folders else folders

    def at(self, path: Path) -> Node:
        return self.disk.at(path)

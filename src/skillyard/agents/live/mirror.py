"""A throwaway copy of a user's skills and skill settings, for a real agent to be started in.

The project is mirrored as well as the home: its settings can name hooks, MCP servers or a paid endpoint,
and some agents write into it. Every path keeps its place below the mirror's top, so links keep their meaning.
"""

import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Listing
from skillyard.skill.disk import Disk, Node
from skillyard.skill.source import OPENAI_FILE


class Mirror:
    def __init__(self, top: Path, disk: Disk):
        self.top = top
        self._disk = disk
        self._placed: dict[Path, Path] = {}

    def moved(self, path: Path) -> Path:
        """Where an absolute path lies in the mirror."""
        return self.top.joinpath(path.drive.strip(":\\/"), *Path(os.path.abspath(path)).parts[1:])

    def folder(self, path: Path) -> Path:
        """Makes the mirror's counterpart of a folder, empty, and returns it."""
        target = self._place(self._disk.at(path))
        target.mkdir(exist_ok=True)
        return target

    def write(self, path: Path, content: str | bytes) -> None:
        """Puts `content` where the real file `path` would lie."""
        self._place(self._disk.at(path)).write_bytes(
            content.encode() if isinstance(content, str) else content
        )

    def write_json(self, path: Path, data: Any) -> None:
        self.write(path, json.dumps(data))

    def copy(self, file: Node) -> None:
        """Copies a file that can do no harm. An unreadable one is as good as missing to the agent too."""
        with suppress(OSError):
            self.write(file.path, file.read())

    def _place(self, node: Node) -> Path:
        """Recreates the folders and links that lead to a node, and returns where its content belongs."""
        if node.path not in self._placed:
            if node.parent is None:
                place = self.moved(node.path)
                place.mkdir(parents=True, exist_ok=True)
            else:
                place = self.folder(node.parent.path) / node.name
            if node.is_link and node.exists:
                link, place = place, self._place(self._disk.at(_link_target(node)))
                if not link.is_symlink():
                    link.symlink_to(place, target_is_directory=node.is_folder)
            self._placed[node.path] = place
        return self._placed[node.path]


def _link_target(link: Node) -> Path:
    """A file keeps its kind, or a SKILL.md that links to a settings file would bring that in unfiltered."""
    target, suffix = Path(link.real), link.path.suffix
    return target.with_name(target.name + suffix) if link.is_file and target.suffix != suffix else target


def build(agent: Agent, environment: AgentEnvironment, listing: Listing, top: Path) -> AgentEnvironment:
    """Fills `top` and returns the environment inside it.

    Skills that the listing has as unseen are copied too, so that a new habit of the agent would show.
    """
    mirror = Mirror(top, environment.disk)
    cwd = mirror.folder(environment.cwd)
    mirror.folder(environment.home)
    for file in (entry.file for entry in listing.entries if entry.file):
        mirror.copy(file)
        if file.parent and (sidecar := file.parent.file(*OPENAI_FILE)):
            mirror.copy(sidecar)
    if repository := environment.marked_root(".git"):
        empty_repository(mirror.folder(repository) / ".git")
    agent.headless.mirror(environment, mirror)

    env = {name: environment.env[name] for name in agent.switch_variables if name in environment.env}
    for name in agent.home_variables:
        if environment.env.get(name):
            env[name] = str(mirror.moved(environment.folder_from(name, environment.home)))
    home, versions = mirror.moved(environment.home), {agent.id: environment.version_of(agent)}
    return replace(environment, cwd=cwd, home=home, env=env, versions=versions, disk=Disk())


def empty_repository(git_folder: Path) -> None:
    for name in ("objects", "refs"):
        (git_folder / name).mkdir(parents=True, exist_ok=True)
    (git_folder / "HEAD").write_text("ref: refs/heads/main\n", encoding="utf-8")

"""The projects in which the user ran `connect`. The hook imports this, so it is light."""

import json
import os

from skillyard import folders

_PROJECT_MARKERS = (".git", "skillyard.toml")


def file() -> str:
    return folders.state("connected.json")


def parse(data: bytes) -> dict[str, list[str]]:
    """Each project's root, with the ids of its connected agents. A damaged file connects nothing."""
    try:
        projects = json.loads(data)
        return {root: [str(agent_id) for agent_id in agent_ids] for root, agent_ids in projects.items()}
    except (ValueError, TypeError, AttributeError):
        return {}


def load() -> dict[str, list[str]]:
    try:
        with open(file(), "rb") as stream:
            return parse(stream.read())
    except OSError:
        return {}


def root_of(folder: str, agent_id: str) -> str | None:
    """The connected project that holds `folder`. A project inside one must be connected itself."""
    projects = load()
    folder = os.path.realpath(folder)
    while agent_id not in projects.get(folder, ()):
        parent = os.path.dirname(folder)
        if parent == folder or any(os.path.lexists(os.path.join(folder, name)) for name in _PROJECT_MARKERS):
            return None
        folder = parent
    return folder

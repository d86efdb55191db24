"""The projects in which the user ran `connect`. The hook imports this, so it is light."""

import json
import os
from collections.abc import Iterator

from skillyard.util import folders

_PROJECT_MARKERS = (".git", "skillyard.toml")
_LONGEST_PATH = 4096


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
    for place in _upwards(os.path.realpath(folder)):
        if agent_id in projects.get(place, ()):
            return place
        if any(os.path.lexists(os.path.join(place, name)) for name in _PROJECT_MARKERS):
            return place if agent_id in projects.get(in_main_checkout(place), ()) else None
    return None


def in_main_checkout(folder: str) -> str:
    """For a folder in a git worktree, the same one in the checkout that the worktree was made from."""
    top = next((place for place in _upwards(folder) if os.path.lexists(os.path.join(place, ".git"))), folder)
    pointer = os.path.join(top, ".git")
    record = _target_of(pointer)
    main, found, _ = record.rpartition(os.path.join(os.sep, ".git", "worktrees", ""))
    # A download can hold any `.git` file, so the repository must name this worktree in return.
    is_worktree = found and _target_of(os.path.join(record, "gitdir")) == pointer
    return main + folder[len(top) :] if is_worktree else folder


def _target_of(pointer: str) -> str:
    if not os.path.isfile(pointer) or not os.access(pointer, os.R_OK):
        return ""
    with open(pointer, "rb") as stream:
        target = os.fsdecode(stream.readline(_LONGEST_PATH)).removeprefix("gitdir: ").rstrip("\r\n")
    if "\0" in target or target.startswith(("//", "\\\\")):  # Windows would reach out to that host
        return ""
    return os.path.realpath(os.path.join(os.path.dirname(pointer), target))


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder

"""The plugins that are in a source's own files, and the skills that their manifests list."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from skillyard.agents.registry import AGENTS
from skillyard.errors import UnusableInput
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.sources import marketplaces
from skillyard.sources.tree import Tree, joined

MANIFESTS = tuple(agent.paths.plugin_signs[0] for agent in AGENTS.values() if agent.paths.plugin_signs)


def manifests(tree: Tree, folder: str) -> list[dict[str, Any]]:
    """Those that make `folder` a plugin. One that cannot be read says nothing, but counts."""
    found = []
    for path in (joined(folder, name) for name in MANIFESTS):
        if tree.file(path):
            manifest: object = None
            with suppress(UnusableInput):
                manifest = marketplaces.load(tree, path)
            found.append(manifest if isinstance(manifest, dict) else {})
    return found


def load_manifests(tree: Tree, folders: Iterable[str]) -> None:
    """One batch is far cheaper than a request for each."""
    paths = [joined(folder, name) for folder in folders for name in (*MANIFESTS, *marketplaces.MANIFESTS)]
    tree.fetch(map(tree.file, paths))
    tree.load(entry for entry in map(tree.file, paths) if entry and entry.size <= MAX_FILE_BYTES)


def listed_folders(tree: Tree, top: str) -> set[str]:
    """Each is a skill that a manifest at `top` publishes, or a folder of such skills."""
    folders = {top} if manifests(tree, top) else set()
    with suppress(UnusableInput):
        folders.update(folder for plugin in marketplaces.plugins(tree, top) for folder in plugin.folders)
    load_manifests(tree, folders)
    listed = set(folders)
    for folder in folders:
        named = [path for manifest in manifests(tree, folder) for path in _paths(manifest.get("skills"))]
        listed.update(posixpath.normpath(posixpath.join(folder, path)) for path in named or ["skills"])
    return listed


def _paths(value: object) -> Iterator[str]:
    """Agents spell a list of folders as text, as a list, or as tables that hold the text."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, list | dict):
            waiting += item.values() if isinstance(item, dict) else item

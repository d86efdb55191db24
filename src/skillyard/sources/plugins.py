"""The plugins that are in a source's own files, and the skills that their manifests list."""

import posixpath
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from skillyard.agents.packaging import PLUGIN_PARTS, PluginPart
from skillyard.agents.registry import AGENTS
from skillyard.errors import UnusableInput
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import marketplaces
from skillyard.sources.addresses import GITHUB
from skillyard.sources.discovery import above
from skillyard.sources.source import Source
from skillyard.sources.tree import Tree, joined
from skillyard.util import wording

MANIFESTS = tuple(agent.paths.plugin_signs[0] for agent in AGENTS.values() if agent.paths.plugin_signs)
_MAX_NAMES = 3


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


def unreadable_manifests(tree: Tree, top: str) -> Iterator[str]:
    """What is wrong with each of those at `top`."""
    for name in (*MANIFESTS, *marketplaces.MANIFESTS):
        try:
            marketplaces.load(tree, joined(top, name))
        except UnusableInput as error:
            yield str(error).rstrip(".")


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


class OwnPlugin(NamedTuple):
    name: str
    folder: str


def own_plugins(tree: Tree, skill_folders: Iterable[str]) -> list[OwnPlugin]:
    """Those that hold these skills, by their own manifest or by the marketplace at the top."""
    folders = sorted({folder for skill in skill_folders for folder in (skill, *above(skill))})
    load_manifests(tree, folders)
    found = {}
    for folder in folders:
        if names := [manifest.get("name") for manifest in manifests(tree, folder)]:
            found[folder] = str(names[0] or posixpath.basename(folder))
    with suppress(UnusableInput):
        for plugin in marketplaces.plugins(tree, ""):
            if (
                plugin.folders
                and plugin.folders[0] in folders
                and not tree.file(joined(plugin.folders[0], SKILL_FILE))
            ):
                found.setdefault(plugin.folders[0], plugin.name)
    return [OwnPlugin(name, folder) for folder, name in found.items()]


def other_parts(tree: Tree, plugin: OwnPlugin) -> list[str]:
    """All that it has beside skills, in words."""
    said, parts = manifests(tree, plugin.folder), []
    for part in PLUGIN_PARTS:
        if names := _names_of(tree, plugin, part):
            parts.append(f"{wording.counted(len(names), part.noun)} ({wording.joined(names, _MAX_NAMES)})")
        elif any(manifest.get(part.key) for manifest in said) or tree.file(joined(plugin.folder, part.path)):
            parts.append(f"{part.noun}s")
    return parts


def has_part_called(tree: Tree, plugin: OwnPlugin, name: str) -> bool:
    return any(name in _names_of(tree, plugin, part) for part in PLUGIN_PARTS)


def install_commands(tree: Tree, source: Source, wanted: Sequence[OwnPlugin]) -> Iterator[str]:
    """One line for each agent that can install them from this source. Of several, it says `PLUGIN`."""
    if source.kind not in ("git", "folder"):
        return
    place = source.location.removeprefix(GITHUB)
    name = wanted[0].name if len(wanted) == 1 else "PLUGIN"
    # An agent without marketplaces installs only a plugin that is the whole source.
    is_whole_source = any(not plugin.folder for plugin in wanted)
    for agent in AGENTS.values():
        commands: list[list[str]] = []
        if agent.paths.marketplace:
            with suppress(UnusableInput):
                listed = marketplaces.load(tree, agent.paths.marketplace)
                if isinstance(listed, dict) and isinstance(listed.get("name"), str):
                    commands = agent.packaging.install_commands(name, place, listed["name"])
        elif agent.modules.packaging and is_whole_source and tree.file(agent.paths.plugin_signs[0]):
            commands = agent.packaging.install_commands(name, source.location, "")
        if commands:
            yield " && ".join(map(shlex.join, commands))


def _names_of(tree: Tree, plugin: OwnPlugin, part: PluginPart) -> list[str]:
    files = map(posixpath.splitext, tree.folders.get(joined(plugin.folder, part.path), ()))
    return sorted({name for name, suffix in files if suffix in (".md", ".toml") and name != "README"})

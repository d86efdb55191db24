"""The plugins that a source holds or lists, going by their manifests and its marketplaces."""

import json
import posixpath
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec import Struct

from skillyard.agents.packaging import PLUGIN_PARTS, PluginPart
from skillyard.agents.registry import AGENTS
from skillyard.errors import UnusableInput
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import addresses
from skillyard.sources.discovery import above
from skillyard.sources.failures import one_line
from skillyard.sources.source import Source
from skillyard.sources.tree import Tree, joined
from skillyard.util import wording

_MANIFESTS = tuple(agent.paths.plugin_signs[0] for agent in AGENTS.values() if agent.paths.plugin_signs)
MARKETPLACES = tuple(agent.paths.marketplace for agent in AGENTS.values() if agent.paths.marketplace)
_ALL_MANIFESTS = (*_MANIFESTS, *MARKETPLACES)
_MAX_NAMES = 3


class OwnPlugin(NamedTuple):
    name: str
    folder: str


class Plugin(Struct, frozen=True):
    """An entry of a marketplace."""

    name: str
    description: str
    folders: tuple[str, ...] = ()
    """Where its skills are, if it is in the marketplace's own repository."""
    source: Source | None = None
    """Where it is otherwise."""
    problem: str | None = None


def in_marketplaces(tree: Tree, folder: str) -> list[Plugin]:
    """Raises UnusableInput for a manifest that cannot be read."""
    found: dict[str, Plugin] = {}
    for manifest in (joined(folder, name) for name in MARKETPLACES):
        listed = _load(tree, manifest)
        shared = _field(_field(listed, "metadata", dict), "pluginRoot", str)
        for entry in _field(listed, "plugins", list):
            if name := _field(entry, "name", str):
                description = _field(entry, "description", str)
                try:
                    plugin = Plugin(name, description, *_whereabouts(entry, folder, shared))
                except UnusableInput as error:
                    plugin = Plugin(name, description, problem=f"{manifest}: {one_line(str(error))}")
                found.setdefault(name, plugin)
    return list(found.values())


def manifests(tree: Tree, folder: str) -> list[dict[str, Any]]:
    """Those that make `folder` a plugin. One that cannot be read says nothing, but counts."""
    found = []
    for path in (joined(folder, name) for name in _MANIFESTS):
        if tree.file(path):
            manifest: object = None
            with suppress(UnusableInput):
                manifest = _load(tree, path)
            found.append(manifest if isinstance(manifest, dict) else {})
    return found


def unreadable_manifests(tree: Tree, top: str) -> Iterator[str]:
    """What is wrong with each of those at `top`."""
    for name in _ALL_MANIFESTS:
        try:
            _load(tree, joined(top, name))
        except UnusableInput as error:
            yield str(error).rstrip(".")


def _load_manifests(tree: Tree, folders: Iterable[str]) -> None:
    """One batch is far cheaper than a request for each."""
    paths = [joined(folder, name) for folder in folders for name in _ALL_MANIFESTS]
    tree.fetch(map(tree.file, paths))
    tree.load(entry for entry in map(tree.file, paths) if entry and entry.size <= MAX_FILE_BYTES)


def listed_folders(tree: Tree, top: str) -> set[str]:
    """Each is a skill that a manifest at `top` publishes, or a folder of such skills."""
    folders = {top} if manifests(tree, top) else set()
    with suppress(UnusableInput):
        folders.update(folder for plugin in in_marketplaces(tree, top) for folder in plugin.folders)
    _load_manifests(tree, folders)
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


def own_plugins(tree: Tree, skill_folders: Iterable[str]) -> list[OwnPlugin]:
    """Those that hold these skills, by their own manifest or by the marketplace at the top."""
    folders = sorted({folder for skill in skill_folders for folder in (skill, *above(skill))})
    _load_manifests(tree, folders)
    found = {}
    for folder in folders:
        if names := [manifest.get("name") for manifest in manifests(tree, folder)]:
            found[folder] = str(names[0] or posixpath.basename(folder))
    with suppress(UnusableInput):
        for plugin in in_marketplaces(tree, ""):
            for folder in plugin.folders[:1]:
                if folder in folders and not tree.file(joined(folder, SKILL_FILE)):
                    found.setdefault(folder, plugin.name)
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
    place = source.location.removeprefix(addresses.GITHUB)
    name = wanted[0].name if len(wanted) == 1 else "PLUGIN"
    # An agent without marketplaces installs only a plugin that is the whole source.
    is_whole_source = any(not plugin.folder for plugin in wanted)
    for agent in AGENTS.values():
        commands: list[list[str]] = []
        if agent.paths.marketplace:
            with suppress(UnusableInput):
                listed = _load(tree, agent.paths.marketplace)
                if isinstance(listed, dict) and isinstance(listed.get("name"), str):
                    commands = agent.packaging.install_commands(name, place, listed["name"])
        elif agent.modules.packaging and is_whole_source and tree.file(agent.paths.plugin_signs[0]):
            commands = agent.packaging.install_commands(name, source.location, "")
        if commands:
            yield " && ".join(map(shlex.join, commands))


def _names_of(tree: Tree, plugin: OwnPlugin, part: PluginPart) -> list[str]:
    files = map(posixpath.splitext, tree.folders.get(joined(plugin.folder, part.path), ()))
    return sorted({name for name, suffix in files if suffix in (".md", ".toml") and name != "README"})


def _load(tree: Tree, manifest: str) -> object:
    tree.fetch([tree.file(manifest)])
    if (entry := tree.file(manifest)) is None:
        return {}
    if entry.size > MAX_FILE_BYTES:
        raise UnusableInput(f"{manifest} is larger than Skillyard's limit of {MAX_FILE_BYTES >> 20} MiB.")
    try:
        return json.loads(tree.read(entry))
    except (ValueError, RecursionError) as error:
        raise UnusableInput(f"{manifest} is not valid JSON: {error}.") from None


def _field(holder: object, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _whereabouts(entry: dict[str, Any], top: str, shared: str) -> tuple[tuple[str, ...], Source | None]:
    where = entry.get("source")
    kind, url, path = (_field(where, key, str) for key in ("source", "url", "path"))
    if isinstance(where, str):
        folder = _inside(top, where if where.startswith(".") else posixpath.join(shared, where))
    elif kind == "local" or url.startswith("."):
        folder = _inside(top, posixpath.join(url, path))
    elif kind in ("github", "url", "git", "git-subdir"):
        # Never `parse`: what a marketplace says must not be taken for a folder on this machine.
        address = addresses.remote(_field(where, "repo", str) or url, "git", has_ref=False)
        ref = _field(where, "sha", str) or _field(where, "ref", str) or None
        return (), Source("git", address.location, ref, _inside("", path))
    else:
        raise UnusableInput(f"Skillyard cannot fetch a plugin whose source is of the kind {kind!r}.")
    named = _field(entry, "skills", list) or [_field(entry, "skills", str)]
    folders = [_inside(folder, path) for path in named if path and isinstance(path, str)]
    # Plugins that share the whole repository are told apart by the skills that they name.
    return tuple(folders if folders and folder == top else [folder, *folders]), None


def _inside(folder: str, path: str) -> str:
    result = posixpath.normpath(posixpath.join(folder, path))
    if result.startswith("/") or result.split("/")[0] == "..":
        raise UnusableInput(f"{path!r} leads out of the repository.")
    return "" if result == "." else result

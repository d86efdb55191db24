"""Writing and checking Claude Code's plugin and marketplace manifests."""

import re
from collections.abc import Iterator
from pathlib import Path

from skillyard.agents import packaging
from skillyard.agents.claude_code import MARKETPLACE, PLUGIN_MANIFEST
from skillyard.agents.packaging import Blueprint, Fault, Json, Statement
from skillyard.agents.settings import SettingsFile, read_json, texts_in

_PLUGIN_KINDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("name", "version", "description"), (str,)),
    "author": (dict,),
    "keywords": (list,),
}
_MARKETPLACE_KINDS: dict[str, tuple[type, ...]] = {"name": (str,), "owner": (dict,), "plugins": (list,)}
_ENTRY_KINDS: dict[str, tuple[type, ...]] = {"name": (str,), "source": (str, dict)}
_PATH_KEYS = ("skills", "commands", "agents", "hooks", "mcpServers")


def manifests(plugin: Blueprint) -> dict[str, Json]:
    """It finds skills, hooks and servers by their places, and has no use for apps or screenshots."""
    about = {"name": plugin.name, "description": plugin.description}
    author = {"name": plugin.author}
    files: dict[str, Json] = {
        PLUGIN_MANIFEST: {**about, "displayName": plugin.title, "version": plugin.version, "author": author},
        MARKETPLACE: {**about, "owner": author, "plugins": [{**about, "source": "./"}]},
    }
    files[PLUGIN_MANIFEST] |= plugin.links
    if icon := plugin.icon or plugin.logo:
        files[PLUGIN_MANIFEST]["icon"] = f"./{icon}"
    return files | ({".mcp.json": {"mcpServers": plugin.servers}} if plugin.servers else {})


def install_commands(plugin_name: str, place: str, marketplace: str) -> list[list[str]]:
    return [
        ["claude", "plugin", "marketplace", "add", place],
        ["claude", "plugin", "install", f"{plugin_name}@{marketplace}"],
    ]


def faults(file: Path) -> Iterator[Fault]:
    for place, check in (PLUGIN_MANIFEST, _of_plugin), (MARKETPLACE, _of_marketplace):
        if file.match(place):
            manifest = read_json(file)
            yield from [Fault(manifest.problem)] if manifest.problem else check(manifest, file.parents[1])


def statements(top: Path) -> Iterator[Statement]:
    yield from packaging.statement_in(read_json(top / PLUGIN_MANIFEST), top)
    marketplace = read_json(top / MARKETPLACE)
    for entry in packaging.entries_of(marketplace):
        if isinstance(source := entry.get("source"), str) and packaging.is_inward(source):
            if (folder := top / source) != top:
                yield from packaging.statement_in(read_json(folder / PLUGIN_MANIFEST), folder)
            # It may list one folder several times, under names of its own.
            yield from packaging.statement_in(marketplace, folder, {"version": entry.get("version")})


def renaming(project: Path) -> None:
    return None


def _of_plugin(manifest: SettingsFile, top: Path) -> Iterator[Fault]:
    yield from packaging.wrong_kinds(manifest, manifest.data, _PLUGIN_KINDS, required=["name"])
    yield from _of_name(manifest)
    for key in _PATH_KEYS:
        for path in texts_in(manifest.data.get(key)):
            if packaging.is_inward(path):
                yield from packaging.missing(manifest, top, path)
            elif not (key == "mcpServers" and re.match(r"https?://", path)):
                yield Fault(packaging.not_inward(manifest, key, path))


def _of_marketplace(manifest: SettingsFile, top: Path) -> Iterator[Fault]:
    yield from packaging.wrong_kinds(manifest, manifest.data, _MARKETPLACE_KINDS, list(_MARKETPLACE_KINDS))
    yield from _of_name(manifest)
    shared = manifest.get(str, "metadata", "pluginRoot")
    for entry in packaging.entries_of(manifest):
        yield from packaging.wrong_kinds(manifest, entry, _ENTRY_KINDS, list(_ENTRY_KINDS))
        if isinstance(source := entry.get("source"), str) and source:
            if packaging.is_inward(source):
                yield from packaging.missing(manifest, top, source)
            elif shared and ".." not in source:
                yield from packaging.missing(manifest, top / shared, source)
            else:
                yield Fault(packaging.not_inward(manifest, "source", source))


def _of_name(manifest: SettingsFile) -> Iterator[Fault]:
    if " " in (manifest.get(str, "name") or ""):
        yield Fault(manifest.reason("`name` holds a space", "join the words with hyphens", "name"))

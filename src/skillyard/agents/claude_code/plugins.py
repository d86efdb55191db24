"""Which plugins Claude Code loads, where they lie, and why it passes over the others."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from skillyard.agents.claude_code import MARKETPLACE, PLUGIN_MANIFEST, places
from skillyard.agents.claude_code.settings import Settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import Choice, SettingsFile, SettingsReader, absolute, objects_in
from skillyard.skill.disk import Node

MANIFEST = PLUGIN_MANIFEST.split("/")
_COMPONENTS = frozenset({"agents", "commands", "hooks", "outputStyles", "skills", "themes"})


class Marketplace(NamedTuple):
    folder: Path
    catalog: SettingsFile
    is_local: bool
    """The plugins of a local marketplace are read where they are, not from their installed copies."""


class Offer(NamedTuple):
    """A plugin as its marketplace describes it."""

    folder: Path
    entry: dict[str, Any]
    is_whole_marketplace: bool


class Marketplaces:
    def __init__(self, settings: Settings):
        self._settings = settings
        self._found: dict[str, Marketplace | None] = {}
        environment = settings.environment
        folder = places.plugins_folder(environment)
        self._known, self._installed = (
            environment.reader.json(folder / name) if environment.personal else SettingsFile(folder / name)
            for name in ("known_marketplaces.json", "installed_plugins.json")
        )
        self.problems = [file.problem for file in (self._known, self._installed) if file.problem]

    def offer(self, plugin_id: str) -> Offer | Reason:
        name, _, market_name = plugin_id.partition("@")
        if market_name not in self._found:
            self._found[market_name] = self._marketplace(market_name)
        market = self._found[market_name]
        if market is None:
            return Reason(
                "its marketplace is not known", "trust the project, or run `claude plugin marketplace add`"
            )
        if market.catalog.problem:
            return market.catalog.problem
        entries = objects_in(market.catalog.get(list, "plugins"), "name")
        entry = next((entry for entry in entries if entry["name"] == name), None)
        if entry is None:
            return Reason("its marketplace does not offer it", "correct or remove the entry")
        source = _source_folder(market, entry.get("source"))
        folder = source if market.is_local and source else self._installed_copy(plugin_id)
        if folder is None or not os.path.isdir(folder):
            return Reason("it is not installed", f"run `claude plugin install {plugin_id}`")
        return Offer(folder, entry, source == market.folder)

    def _marketplace(self, name: str) -> Marketplace | None:
        environment = self._settings.environment
        if location := self._known.get(str, name, "installLocation"):
            return _read_marketplace(environment, location, self._known.get(str, name, "source", "source"))
        for file in reversed(self._settings.files):
            kind, path = (
                file.get(str, "extraKnownMarketplaces", name, "source", k) for k in ("source", "path")
            )
            needs_trust = (
                file.path == environment.cwd / ".claude/settings.json" and environment.cwd != environment.home
            )
            if path and kind == "directory" and (not needs_trust or self._settings.trusted):
                return _read_marketplace(environment, path, kind)
        return None

    def _installed_copy(self, plugin_id: str) -> Path | None:
        environment = self._settings.environment
        here = (str(environment.cwd), str(places.main_checkout(environment)))
        for record in objects_in(self._installed.get(list, "plugins", plugin_id), "installPath"):
            if record.get("scope") in ("user", "managed") or record.get("projectPath") in here:
                return absolute(environment.cwd, record["installPath"])
        return None


def _read_marketplace(environment: AgentEnvironment, location: str, kind: str | None) -> Marketplace:
    path = absolute(environment.cwd, location)
    catalog = path if os.path.isfile(path) else path / MARKETPLACE  # one from a URL is kept as a single file
    return Marketplace(path, environment.reader.json(catalog), is_local=kind == "directory")


def _source_folder(market: Marketplace, source: Any) -> Path | None:
    """None unless the plugin lies inside the marketplace."""
    if not isinstance(source, str):
        return None
    base = "." if source.startswith(".") else market.catalog.get(str, "metadata", "pluginRoot")
    folder = absolute(absolute(market.folder, base), source) if base else None
    return folder if folder and folder.is_relative_to(market.folder) else None


class Plugin(Struct):
    id: str
    folder: Node
    manifest: SettingsFile
    offer: Offer | None = None
    """None for a plugin that lies in a skills folder."""
    obstacle: Reason | None = None
    """Why it is not loaded."""

    @property
    def name(self) -> str:
        return self.manifest.get(str, "name") or self.id.partition("@")[0]

    def declared(self, key: str) -> list[Any]:
        """The values that the manifest and the marketplace give for a key, with lists flattened."""
        values = (self.manifest.data.get(key), self.offer.entry.get(key) if self.offer else None)
        return [item for value in values if value for item in (value if isinstance(value, list) else [value])]


def find(settings: Settings) -> tuple[list[Plugin], list[Notice]]:
    """In the order of the listing."""
    switches = settings.table("enabledPlugins")
    plugins, notices = _from_marketplaces(settings, switches)
    plugins += _from_skills_folders(settings)
    for plugin in plugins:
        plugin.obstacle = plugin.obstacle or _switched_off(plugin, switches.get(plugin.id))
        if not plugin.obstacle and (fault := _fault(plugin)):
            plugin.obstacle = replace(fault, text=f"the plugin {plugin.name} is not loaded: {fault.text}")
            notices.append(Notice(plugin.obstacle))
    _drop_unsupported(plugins)
    return plugins, notices


def _from_marketplaces(settings: Settings, switches: dict[str, Choice]) -> tuple[list[Plugin], list[Notice]]:
    markets = Marketplaces(settings)
    plugins, notices = [], [Notice(problem) for problem in markets.problems]
    for plugin_id, switch in switches.items():
        if plugin_id.endswith(("@builtin", "@skills-dir")):
            continue
        offer = markets.offer(plugin_id)
        if isinstance(offer, Offer):
            manifest = settings.environment.reader.json(offer.folder.joinpath(*MANIFEST))
            plugins.append(Plugin(plugin_id, settings.environment.at(offer.folder), manifest, offer))
        elif switch.value is not False and settings.environment.personal:
            text = f"the plugin {plugin_id} is enabled but not loaded: {offer.text}"
            notices.append(
                Notice(replace(offer, text=text) if offer.path else switch.reason(text, offer.fix))
            )
    return plugins, notices


def _from_skills_folders(settings: Settings) -> Iterator[Plugin]:
    environment = settings.environment
    personal = environment.at(places.config_folder(environment) / "skills")
    project = environment.at(environment.cwd / ".claude/skills")
    if environment.personal:
        yield from _plugins_in(personal, environment.reader)
    if project.real != personal.real:
        for plugin in _plugins_in(project, environment.reader):
            if not settings.trusted:
                fix = "start Claude Code in the project and accept its trust dialog"
                plugin.obstacle = Reason("a project's plugins load only once it is trusted", fix)
            yield plugin


def _plugins_in(root: Node, reader: SettingsReader) -> list[Plugin]:
    plugins = {}
    for name, folder in root.children.items():
        if not name.startswith(".") and (file := folder.file(*MANIFEST)):
            manifest = reader.json(file.path)
            plugins[name] = Plugin(f"{manifest.get(str, 'name') or name}@skills-dir", folder, manifest)
    # The program takes these in the order of the disk, unsorted.
    return [plugins[name] for name in os.listdir(root.path) if name in plugins] if plugins else []


def _switched_off(plugin: Plugin, switch: Choice | None) -> Reason | None:
    fix = f"run `claude plugin enable {plugin.id}`"
    if switch and switch.value is False:
        return switch.reason(f"the plugin {plugin.name} is disabled", fix)
    if not switch and plugin.manifest.get(bool, "defaultEnabled") is False:
        return plugin.manifest.reason(f"the plugin {plugin.name} is off by default", fix, "defaultEnabled")
    return None


def _fault(plugin: Plugin) -> Reason | None:
    manifest = plugin.manifest
    if manifest.problem or not plugin.folder.file(*MANIFEST):
        return manifest.problem
    if not (name := manifest.get(str, "name")) or " " in name:
        return manifest.reason("it needs a `name` without spaces", "correct the name", "name")
    for key in ("version", "description"):
        if not isinstance(manifest.data.get(key, ""), str):
            return manifest.reason(f"`{key}` is not text", "put the value in quotes", key)
    for key in ("skills", "commands"):
        if any(isinstance(path, str) and path != "." and path[:2] != "./" for path in plugin.declared(key)):
            return manifest.reason(f"a path in `{key}` does not start with ./", "put ./ before it", key)
    if not all(str(path).endswith(".md") for path in plugin.declared("agents")):
        return manifest.reason("`agents` names a folder", "list the .md files, or remove the key", "agents")
    entry = plugin.offer.entry if plugin.offer else {}
    if entry.get("strict") is False and _COMPONENTS & entry.keys():
        text = 'it has a plugin.json, but its marketplace entry lists its parts with `"strict": false`'
        return manifest.reason(text, "set `strict` to true in marketplace.json")
    return None


def _drop_unsupported(plugins: list[Plugin]) -> None:
    """Takes out plugins whose name is taken, then those whose dependencies are not loaded."""
    loaded: dict[str, Plugin] = {}
    for plugin in plugins:
        first = plugin if plugin.obstacle else loaded.setdefault(plugin.name, plugin)
        if first is not plugin and plugin.offer is None:
            text = f"another plugin is named {plugin.name}"
            plugin.obstacle = Reason(text, "rename one of them", first.folder.path)
    while unmet := [p for p in plugins if not p.obstacle and not _dependencies(p) <= loaded.keys()]:
        for plugin in unmet:
            text = f"the plugin {plugin.name} needs a plugin that is not loaded"
            plugin.obstacle = plugin.manifest.reason(text, "install and enable that plugin", "dependencies")
            loaded.pop(plugin.name, None)


def _dependencies(plugin: Plugin) -> set[str]:
    names = (item.get("name") if isinstance(item, dict) else item for item in plugin.declared("dependencies"))
    return {name.partition("@")[0] for name in names if isinstance(name, str)}

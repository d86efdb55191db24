"""Which plugins Claude Code loads, and why it passes over the others."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from skillyard.agents.claude_code import PLUGIN_MANIFEST, places
from skillyard.agents.claude_code.marketplaces import Marketplaces, Offer
from skillyard.agents.claude_code.settings import Settings
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import Choice, SettingsFile, SettingsReader
from skillyard.skill.disk import Node

MANIFEST = PLUGIN_MANIFEST.split("/")
_COMPONENTS = frozenset({"agents", "commands", "hooks", "outputStyles", "skills", "themes"})


@dataclass(slots=True)
class Plugin:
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

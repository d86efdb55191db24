"""The installed plugins, and where each keeps its skills and commands."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from skillyard.agents.copilot.settings import MARKETPLACES, PLUGINS, Settings
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import SettingsFile, absolute, objects_in, texts_in

_PLUGIN_MANIFESTS = (".plugin", ".", ".github/plugin", ".claude-plugin")
_MARKETPLACE_MANIFESTS = (".", ".plugin", ".github/plugin", ".claude-plugin")
_OPEN_FORMAT = "https://agent-plugins.org/schemas/"


class Plugin(NamedTuple):
    id: str
    """`name@marketplace`, or the name alone if it was installed from no marketplace."""
    name: str
    folder: Path
    manifest: SettingsFile
    off: Reason | None

    @property
    def has_fixed_layout(self) -> bool:
        """Whether it follows the Agent Plugins specification, whose manifest names no folders."""
        return (self.manifest.get(str, "$schema") or "").startswith(_OPEN_FORMAT)

    @property
    def skill_folders(self) -> list[Path]:
        if self.has_fixed_layout:
            return [self.folder / "skills"]
        is_one_skill = os.path.isfile(self.folder / "SKILL.md") and not os.path.isdir(self.folder / "skills")
        return self._declared("skills", self.folder if is_one_skill else self.folder / "skills")

    @property
    def command_paths(self) -> list[Path]:
        if self.has_fixed_layout:
            return [self.folder / "com.github.copilot/commands"]
        return self._declared("commands", self.folder / "commands")

    def _declared(self, key: str, default: Path) -> list[Path]:
        """A path or a list replaces the default; `{"paths": [...]}` adds to it unless it is `exclusive`."""
        value = self.manifest.data.get(key)
        if not isinstance(value, str | list | dict):
            return [default]
        names = texts_in(value.get("paths") if isinstance(value, dict) else value)
        paths = [path for name in names if (path := absolute(self.folder, name)).is_relative_to(self.folder)]
        return [default, *paths] if isinstance(value, dict) and not value.get("exclusive") else paths


class Marketplace(NamedTuple):
    """A marketplace on this disk. Its plugins are loaded where they lie, without being installed."""

    folder: Path
    manifest: SettingsFile

    @property
    def sources(self) -> dict[str, str]:
        offers = objects_in(self.manifest.get(list, "plugins"), "name", "source")
        return {offer["name"]: offer["source"] for offer in offers}

    @property
    def plugin_root(self) -> str:
        return self.manifest.get(str, "metadata", "pluginRoot") or "."


def installed(settings: Settings) -> list[dict[str, Any]]:
    """Copilot's records of the plugins that it has copied."""
    return objects_in(settings.state.get(list, "installedPlugins"), "name", "marketplace", "cache_path")


def marketplaces(settings: Settings, file: SettingsFile) -> dict[str, Marketplace]:
    """The local marketplaces that one settings file names."""
    found = {}
    for name in file.get(dict, MARKETPLACES) or {}:
        path = file.get(str, MARKETPLACES, name, "source", "path")
        if path and file.get(str, MARKETPLACES, name, "source", "source") == "directory":
            folder = absolute(settings.project_folder, path)
            manifest = _manifest(settings, folder, _MARKETPLACE_MANIFESTS, "marketplace.json")
            found[name] = Marketplace(folder, manifest)
    return found


def find(settings: Settings) -> list[Plugin]:
    """In the order of precedence."""
    in_place = {plugin.id: plugin for plugin in _loaded_in_place(settings)}
    copied = [_copied(settings, record) for record in installed(settings)]
    return [*(plugin for plugin in copied if plugin.id not in in_place), *in_place.values()]


def notices(plugins: list[Plugin]) -> Iterator[Notice]:
    for plugin in plugins:
        if not plugin.off and (problem := plugin.manifest.problem):
            yield Notice(replace(problem, text=f"{problem.text}; only the plugin's usual folders are read"))


def _loaded_in_place(settings: Settings) -> Iterator[Plugin]:
    local = {name: place for file in settings.layers for name, place in marketplaces(settings, file).items()}
    switched = {key for file in settings.layers for key in file.get(dict, PLUGINS) or {}}
    for market_name, market in local.items():
        for name, source in market.sources.items():
            if (key := f"{name}@{market_name}") in switched:
                folder = absolute(absolute(market.folder, market.plugin_root), source)
                yield _plugin(settings, key, name, folder, _switched_off(settings, key, otherwise=None))


def _copied(settings: Settings, record: dict[str, Any]) -> Plugin:
    name, market = record["name"], record["marketplace"]
    key = f"{name}@{market}" if market else name
    text, fix = f"the plugin {key} is not turned on", f"run `copilot plugin enable {key}`"
    if market and PLUGINS in settings.user.data:  # once that list exists, the record's own switch is ignored
        off: Reason | None = settings.user.reason(text, fix, PLUGINS)
    else:
        off = None if record.get("enabled") else settings.state.reason(text, fix, "installedPlugins", name)
    if market:
        off = _switched_off(settings, key, otherwise=off)
    return _plugin(settings, key, name, absolute(settings.folder, record["cache_path"]), off)


def _switched_off(settings: Settings, key: str, otherwise: Reason | None) -> Reason | None:
    for file in reversed(settings.layers):
        if (enabled := file.get(bool, PLUGINS, key)) is not None:
            text = f"the plugin {key} is turned off"
            return None if enabled else file.reason(text, "set it to true", PLUGINS, key)
    return otherwise


def _plugin(settings: Settings, key: str, name: str, folder: Path, off: Reason | None) -> Plugin:
    return Plugin(key, name, folder, _manifest(settings, folder, _PLUGIN_MANIFESTS, "plugin.json"), off)


def _manifest(settings: Settings, folder: Path, places: tuple[str, ...], name: str) -> SettingsFile:
    paths = [folder / place / name for place in places]
    return settings.reader.json(next(filter(os.path.isfile, paths), paths[0]), bom=False)

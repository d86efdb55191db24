"""Where the plugins named in `enabledPlugins` lie on disk."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skillyard.agents.claude_code import MARKETPLACE, places
from skillyard.agents.claude_code.settings import Settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Reason
from skillyard.agents.settings import SettingsFile, absolute


@dataclass(frozen=True, slots=True)
class Marketplace:
    folder: Path
    catalog: SettingsFile
    is_local: bool
    """The plugins of a local marketplace are read where they are, not from their installed copies."""


@dataclass(frozen=True, slots=True)
class Offer:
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
        entries = market.catalog.get(list, "plugins") or []
        entry = next((e for e in entries if isinstance(e, dict) and e.get("name") == name), None)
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
            return _read(environment, location, self._known.get(str, name, "source", "source"))
        for file in reversed(self._settings.files):
            kind, path = (
                file.get(str, "extraKnownMarketplaces", name, "source", k) for k in ("source", "path")
            )
            needs_trust = (
                file.path == environment.cwd / ".claude/settings.json" and environment.cwd != environment.home
            )
            if path and kind == "directory" and (not needs_trust or self._settings.trusted):
                return _read(environment, path, kind)
        return None

    def _installed_copy(self, plugin_id: str) -> Path | None:
        environment = self._settings.environment
        here = (str(environment.cwd), str(places.main_checkout(environment)))
        for record in self._installed.get(list, "plugins", plugin_id) or []:
            if not isinstance(record, dict) or not isinstance(record.get("installPath"), str):
                continue
            if record.get("scope") in ("user", "managed") or record.get("projectPath") in here:
                return absolute(environment.cwd, record["installPath"])
        return None


def _read(environment: AgentEnvironment, location: str, kind: str | None) -> Marketplace:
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

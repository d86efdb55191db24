"""Installed plugins: which are on, and where their skills and MCP servers are."""

import re
from functools import cmp_to_key, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from skillyard.agents.codex import settings
from skillyard.agents.codex.manifests import MANIFEST_FILE, manifest_in, name_in
from skillyard.agents.codex.settings import Layers
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Reason
from skillyard.agents.settings import FROM_DISK, SettingsFile, SettingsReader
from skillyard.skill.disk import Node

CACHE = ("plugins", "cache")
COMMANDS_FOLDER = ".codex-plugin/migrated-command-skills"
"""Where installing a Claude Code plugin puts the skills made from its commands."""

_SCHEMAS = "https://agent-plugins.org/schemas/"
_PORTABLE_SCHEMA = f"{_SCHEMAS}1.0.0/plugin.schema.json"
_NEED_SIGN_IN = ("openai-curated", "openai-curated-remote")
_KEY = re.compile(r"(\w[\w.-]*)@([\w-]+)", re.ASCII)
_VERSION_FOLDER = re.compile(r"[\w.+-]+", re.ASCII)
_SEMANTIC_VERSION = re.compile(r"([0-9]+)\.([0-9]+)\.([0-9]+)(?:-([\w.-]+))?(?:\+[\w.-]+)?")
_MANIFEST_KINDS = {"version": str | None, "description": str | None, "apps": str | None, "keywords": list}


class Plugin(NamedTuple):
    folder: Path
    manifest: SettingsFile | None
    name: str
    fault: Reason | None
    """Why Codex cannot load it."""
    off: Reason | None
    """Why Codex does not try to."""
    depends_on_account: bool

    @property
    def skill_folders(self) -> list[Path]:
        if self.manifest and _is_portable(self.manifest):
            return [self.folder / "skills"]
        return [*(self._paths("skills") or [self.folder / "skills"]), self.folder / COMMANDS_FOLDER]

    def mcp_servers(self, reader: SettingsReader) -> list[str]:
        if self.manifest is None:
            return []
        if servers := self.manifest.get(dict, "mcpServers"):
            return list(servers)
        default = self.folder / ("mcp.json" if _is_portable(self.manifest) else ".mcp.json")
        file = reader.json(next(iter(self._paths("mcpServers")), default), bom=False)
        return [name for name, server in (file.get(dict, "mcpServers") or file.data).items() if server]

    def _paths(self, key: str) -> list[Path]:
        """Codex ignores a path that does not start with `./` or does not lead further in."""
        value = self.manifest.data.get(key) if self.manifest else None
        texts = value if settings.TEXTS.accepts(value) else [value]
        paths = [Path(t) for t in texts or () if isinstance(t, str) and t.startswith("./") and "\0" not in t]
        return [self.folder / path for path in paths if path.parts and ".." not in path.parts]


def installed(environment: AgentEnvironment, layers: Layers) -> list[Plugin]:
    """The plugins that the configuration names and the cache holds."""
    if not environment.personal:
        return []
    plugins = []
    for key in sorted({key for file in layers.in_force for key in file.get(dict, "plugins") or {}}):
        if parts := _KEY.fullmatch(key):
            versions = environment.at(layers.home.joinpath(*CACHE, parts[2], parts[1]))
            if folder := _active_version(versions):
                plugins.append(_plugin(layers, key, folder, environment.reader))
    return plugins


def why_refused(root: Node, file: Node) -> str | None:
    """The stricter rules for a plugin in the agent-plugins.org format."""
    if not (plugin := _portable_plugin_of(root)):
        return None
    if len(file.path.parts) != len(root.path.parts) + 2:
        return f"in a plugin with a top-level {MANIFEST_FILE}, a skill must lie directly in skills/"
    if not Path(file.real).is_relative_to(plugin.real):
        return f"in a plugin with a top-level {MANIFEST_FILE}, a skill must not link out of the plugin"
    return None


@lru_cache(maxsize=32)
def _portable_plugin_of(root: Node) -> Node | None:
    if root.parent is None or root.path.parts[-6:-4] != CACHE:
        return None
    manifest = _manifest(root.parent.path, FROM_DISK)
    return root.parent if manifest and _is_portable(manifest) else None


def _plugin(layers: Layers, key: str, folder: Path, reader: SettingsReader) -> Plugin:
    name, _, marketplace = key.partition("@")
    off = None
    if (everything := settings.choice(layers, settings.PLUGINS)).value is False:
        off = everything.reason("plugins are turned off", f"remove `{settings.PLUGINS} = false`")
    elif (switch := settings.choice(layers, settings.plugin_switch(key))).value is False:
        off = switch.reason(f"the plugin {key} is turned off", "set `enabled = true`")
    depends_on_account = off is None and marketplace in _NEED_SIGN_IN
    if depends_on_account:
        off = Reason(f"plugins from {marketplace} depend on the signed-in account, which is not checked")
    manifest = _manifest(folder, reader)
    declared = name_in(manifest, folder.name) if manifest else None
    return Plugin(folder, manifest, declared or name, _fault(manifest, folder), off, depends_on_account)


def _manifest(folder: Path, reader: SettingsReader) -> SettingsFile | None:
    portable = reader.json(folder / MANIFEST_FILE, bom=False)
    is_portable = (portable.get(str, "$schema") or "").startswith(_SCHEMAS)
    return portable if is_portable else manifest_in(folder, reader)


def _is_portable(manifest: SettingsFile) -> bool:
    return not manifest.path.parent.name.endswith("-plugin")


def _fault(manifest: SettingsFile | None, folder: Path) -> Reason | None:
    fix = "correct the plugin and add it again"
    if manifest is None:
        return Reason(f"the plugin has no {MANIFEST_FILE}", fix, folder)
    if manifest.problem:
        return manifest.problem
    if name_in(manifest, folder.name) is None:
        return manifest.reason("the plugin's manifest has no usable name", fix, "name")
    if _is_portable(manifest) and manifest.data["$schema"] != _PORTABLE_SCHEMA:
        return manifest.reason(
            "the plugin's manifest is of a version that Codex does not know", fix, "$schema"
        )
    for key, kind in _MANIFEST_KINDS.items():
        if key in manifest.data and not isinstance(manifest.data[key], kind):
            return manifest.reason(f"`{key}` in the plugin's manifest has the wrong type", fix, key)
    return None


def _active_version(versions: Node) -> Path | None:
    names = [
        name
        for name, node in versions.children.items()
        if node.is_folder and not node.is_link and _VERSION_FOLDER.fullmatch(name)
    ]
    if not names:
        return None
    return versions.path / ("local" if "local" in names else max(names, key=cmp_to_key(_compare_versions)))


def _compare_versions(left: str, right: str) -> int:
    """By semantic version where both are one, else as text."""
    matches = [match for text in (left, right) if (match := _SEMANTIC_VERSION.fullmatch(text))]
    first, second = map(_precedence, matches) if len(matches) == 2 else ([left], [right])
    return 0 if first == second else 1 if first > second else -1


def _precedence(version: re.Match[str]) -> list[Any]:
    prerelease = [(0, int(part)) if part.isdecimal() else (1, part) for part in (version[4] or "").split(".")]
    return [*map(int, version.group(1, 2, 3)), version[4] is None, prerelease]

"""Starting the real Copilot CLI on a copy of the user's skills, and reading what it sends."""

import os
import re
from collections.abc import Sequence
from html import unescape
from typing import Any

from skillyard.agents.copilot import plugins, roots, settings
from skillyard.agents.copilot.budget import NAMES_HEADING, NAMES_SEPARATOR
from skillyard.agents.copilot.plugins import Marketplace, Plugin
from skillyard.agents.copilot.settings import DIRECTORIES, DISABLED, MARKETPLACES, PLUGINS, Settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Sent
from skillyard.agents.live.mirror import Mirror
from skillyard.agents.settings import SettingsFile, absolute, only
from skillyard.agents.turns import Launch
from skillyard.errors import Refusal

_ADMIN_PATHS = (
    "etc/github-copilot/managed-settings.json",
    "etc/github-copilot/policy.d",
    "Library/Application Support/GitHubCopilot/managed-settings.json",
    "Program Files/GitHubCopilot/managed-settings.json",
    "ProgramData/GitHub/Copilot/policy.d",
)
_MANIFEST_KEYS = ("$schema", "name", "skills", "commands")
_LISTING = re.compile(r"^<skill>\n<available_skills>\n(.*?)^</available_skills>\n</skill>$", re.M | re.S)
_ENTRY = re.compile(r"<name>([^<]*)</name>\n  <description>([^<]*)</description>")
_NAMES_ONLY = re.compile(rf"^{re.escape(NAMES_HEADING)}([^<\n]*?)(?:\.\.\. and \d+ more)?\n\Z", re.M)


def mirror(environment: AgentEnvironment, mirror: Mirror) -> None:
    _refuse_if_managed(environment)
    config = settings.load(environment)
    # COPILOT_SKILLS_DIRS is a list, which the mirror cannot move, so its folders go in by the setting.
    folders = [str(mirror.moved(folder)) for folder in roots.custom_folders(environment, config)]
    installed = plugins.find(config) if environment.personal else []
    user = _switches(config, config.user, installed, mirror)
    mirror.write_json(config.user.path, user | {DIRECTORIES: folders, DISABLED: config.disabled})
    mirror.write_json(config.state.path, _state(environment, config, mirror))
    for file in config.project:
        if file.data:
            mirror.write_json(file.path, _switches(config, file, installed, mirror))
    for plugin in installed:
        _copy_plugin(plugin, mirror)


def launch(environment: AgentEnvironment, base_url: str, prompt: str) -> Launch:
    """The listing is the same for every model and context window, so neither is passed on."""
    return Launch(
        [f"--prompt={prompt}", "--no-auto-update", "--disable-builtin-mcps"],
        {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{base_url}/v1",
            "COPILOT_MODEL": "stand-in",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "10000000",  # so that no listing is too long to send
            "USE_TGREP": "false",  # its indexing server would outlive the run
        },
    )


def sent(request_text: str, known: Sequence[Entry] = ()) -> list[Sent]:
    listing = _LISTING.search(request_text)
    if not listing:
        return []
    described = [Sent(unescape(name), unescape(text)) for name, text in _ENTRY.findall(listing[1])]
    rest = _NAMES_ONLY.search(listing[1])
    names = rest[1].split(NAMES_SEPARATOR) if rest else []
    return described + [Sent(unescape(name), None) for name in names]


def _refuse_if_managed(environment: AgentEnvironment) -> None:
    for name in _ADMIN_PATHS:
        node = environment.at(environment.system_root / name)
        if node.is_file or node.children:
            raise Refusal(
                f"Copilot CLI was not started: {node.path} applies to every start, "
                "and can run an administrator's hooks or plugins"
            )


def _switches(
    config: Settings, file: SettingsFile, installed: list[Plugin], mirror: Mirror
) -> dict[str, Any]:
    """Plugins and marketplaces that are not on this disk are left out, since Copilot would fetch them."""
    kept: dict[str, Any] = {DISABLED: file.data.get(DISABLED, []), MARKETPLACES: {}}
    if (switches := file.get(dict, PLUGINS)) is not None:
        kept[PLUGINS] = {plugin.id: switches[plugin.id] for plugin in installed if plugin.id in switches}
    for name, market in plugins.marketplaces(config, file).items():
        _copy_marketplace(name, market, mirror)
        kept[MARKETPLACES][name] = {
            "source": {"source": "directory", "path": str(mirror.moved(market.folder))}
        }
    return kept


def _state(environment: AgentEnvironment, config: Settings, mirror: Mirror) -> dict[str, Any]:
    def record(original: dict[str, Any]) -> dict[str, Any]:
        folder = str(mirror.moved(absolute(config.folder, original["cache_path"])))
        source = {} if original["marketplace"] else {"source": {"source": "local", "path": folder}}
        kept = only(original, ("name", "marketplace", "enabled", "installed_at"))
        return kept | source | {"cache_path": folder}

    return {
        "installedPlugins": [record(original) for original in plugins.installed(config)],
        "trustedFolders": [str(mirror.moved(environment.cwd))] if config.trusted else [],
    }


def _copy_marketplace(name: str, market: Marketplace, mirror: Mirror) -> None:
    if not market.manifest.data:
        return
    offers = [{"name": plugin, "source": source} for plugin, source in market.sources.items()]
    mirror.write_json(
        market.manifest.path,
        {
            "name": name,
            "owner": {"name": name},
            "metadata": {"pluginRoot": market.plugin_root},
            "plugins": offers,
        },
    )


def _copy_plugin(plugin: Plugin, mirror: Mirror) -> None:
    if plugin.manifest.data:
        mirror.write_json(plugin.manifest.path, only(plugin.manifest.data, _MANIFEST_KEYS))
    for folder in filter(os.path.isdir, (plugin.folder, *plugin.skill_folders)):
        mirror.folder(folder)

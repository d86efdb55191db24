"""Starting Gemini CLI against the stand-in model."""

import json
from dataclasses import replace
from typing import Any

from skillyard.agents import xml_listing
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.gemini import EXTENSION_MANIFEST, extensions, files, settings, trust
from skillyard.agents.gemini.settings import FOLDER_TRUST, SKILLS_ENABLED, Settings
from skillyard.agents.live.mirror import Mirror
from skillyard.agents.turns import Launch

sent = xml_listing.sent

DEFAULT_MODEL = "gemini-2.5-pro"
_TRUST_CHECK = "SKILLYARD_GEMINI_TRUST_CHECK"


def mirror(environment: AgentEnvironment, mirror: Mirror) -> None:
    config = settings.load(environment)
    # Gemini CLI loads the nearest .env at or above its folder, which must not be one outside the mirror.
    (mirror.top / ".env").touch()
    _mirror_settings(config, mirror)
    if environment.personal:
        _mirror_trust(environment, mirror)
        _mirror_extensions(config, mirror)


def launch(environment: AgentEnvironment, base_url: str, prompt: str) -> Launch:
    absent = str(environment.home / ".tmp/no-admin-settings.json")  # the real ones may name hooks
    env = {
        "GEMINI_API_KEY": "stand-in",
        "GOOGLE_GEMINI_BASE_URL": base_url,
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "GEMINI_CLI_SYSTEM_SETTINGS_PATH": absent,
        "GEMINI_CLI_SYSTEM_DEFAULTS_PATH": absent,
    }
    config = settings.load(replace(environment, env={**environment.env, **env}))
    prepare_home(environment)
    if not environment.personal:
        env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    elif config.distrust:
        # A headless run exits in an untrusted folder. With the check off and the verdict given, it goes on
        # as an interactive one does after "Don't trust".
        env |= {"GEMINI_CLI_TRUST_WORKSPACE": "false", _TRUST_CHECK: "false"}
    model = (
        environment.model if environment.model and environment.model.startswith("gemini-") else DEFAULT_MODEL
    )
    return Launch([f"--model={model}", "--allowed-tools=activate_skill", f"--prompt={prompt}"], env)


def prepare_home(environment: AgentEnvironment) -> None:
    """Adds what only a settings file can say. A broken file is left for the program to judge."""
    file = files.user_settings(environment)
    if file.problem:
        return
    security: dict[str, Any] = {
        **(file.get(dict, "security") or {}),
        "auth": {"selectedType": "gemini-api-key"},
    }
    if file.get(object, *FOLDER_TRUST) in (None, True):
        security["folderTrust"] = {"enabled": f"${{{_TRUST_CHECK}:-true}}"}  # still true outside this run
    quiet = {
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    file.path.parent.mkdir(parents=True, exist_ok=True)
    file.path.write_text(json.dumps({**file.data, **quiet, "security": security}, indent=2), encoding="utf-8")


def _context(config: Settings) -> dict[str, object]:
    return {"context": {"fileName": names}} if (names := settings.file_names(config)) else {}


def _mirror_settings(config: Settings, mirror: Mirror) -> None:
    """The administrator's part goes into the home's file, since Gemini CLI skips one that is not root's."""
    environment = config.environment
    enabled = config.flag(SKILLS_ENABLED, default=True)
    outside = replace(config, layers=[file for file in config.layers if file is not config.project])
    if config.project:
        skills = {"enabled": enabled, "disabled": config.disabled(config.project)}
        mirror.write_json(config.project.path, {"skills": skills, **_context(config)})
    if environment.personal:
        skills = {
            "enabled": enabled,
            "disabled": [name for f in outside.layers for name in config.disabled(f)],
        }
        security = {"folderTrust": {"enabled": outside.flag(FOLDER_TRUST, default=True)}}
        mirror.write_json(
            files.home(environment) / files.SETTINGS,
            {"skills": skills, "security": security, **_context(outside)},
        )


def _mirror_trust(environment: AgentEnvironment, mirror: Mirror) -> None:
    file = trust.rules_file(environment)
    rules = {}
    for rule in trust.covering(file, environment):
        mirror.folder(rule.folder)  # it may lead to the project through a link
        rules[str(mirror.moved(environment.cwd / rule.written))] = rule.level
    mirror.write_json(file.path, rules)


def _mirror_extensions(config: Settings, mirror: Mirror) -> None:
    found = [extension for extension in extensions.installed(config)[0] if not extension.refused]
    for extension in found:
        mirror.write_json(extension.folder / EXTENSION_MANIFEST, {"name": extension.name, "version": "0"})
        if extension.folder != extension.installed_at:
            record = {"type": "link", "source": str(mirror.moved(extension.folder))}
            mirror.write_json(extension.installed_at / extensions.INSTALL_RECORD, record)
    disabled = {extension.name: {"overrides": ["!/*"]} for extension in found if extension.disabled}
    mirror.write_json(extensions.extensions_folder(config.environment) / extensions.ENABLEMENT, disabled)

"""Running Codex on a mirror, which is built from known keys alone, and reading what it sent."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from skillyard.agents.codex import budget, plugins, roots, settings
from skillyard.agents.codex.discovery import discover
from skillyard.agents.codex.rules import Rules
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Sent
from skillyard.agents.live.mirror import Mirror
from skillyard.agents.settings import FROM_DISK, SettingsFile, only
from skillyard.agents.turns import Launch
from skillyard.errors import Refusal

_MANIFEST_KEYS = ("$schema", "name", "version", "skills")
_ADMIN_KEYS_THAT_ACT = {
    settings.CONFIG_FILE: {"hooks", "mcp_servers", "notify", "otel", "marketplaces"},
    settings.MANAGED_FILE: {"hooks", "mcp_servers", "notify", "otel", "marketplaces", "model_provider"},
    "requirements.toml": {"hooks", "model_provider"},
}

Values = dict[tuple[str, ...], Any]

_PROVIDER = "skillyard-stand-in"
_HEADING = re.compile(r"^<skills_instructions>\n## Skills\n([^\n]*)\n.*?^### Available skills\n", re.M | re.S)
_ITEM = re.compile(r"- (.*?/SKILL\.md)\)\n", re.S)
_PATH = re.compile(r"(.*) \(file: (?:r\d+|[A-Za-z]:)?(/.*)", re.S)


def mirror(environment: AgentEnvironment, mirror: Mirror) -> None:
    _refuse_what_would_run(settings.admin_folder(environment))
    config = settings.load(environment)
    mirror.folder(config.home)
    for file in (*config.projects, *config.untrusted):
        if file.data:
            mirror.write(file.path, _toml(_known_settings(file)))
    mirror.write(config.user.path, _toml(_user_settings(environment, config, mirror)))
    _mark_project_top(environment, config, mirror)

    installed = plugins.installed(environment, config)
    places = roots.places(environment, config, installed)
    for plugin in installed:
        mirror.folder(plugin.folder)
        if plugin.manifest and not plugin.fault:
            _copy_manifest(plugin.manifest, mirror)
    for manifest in discover(places, environment.reader, config.traits).namespaces.manifests:
        _copy_manifest(manifest, mirror)
    for place in places:
        if roots.scan(place.root.folder).limit_reached:
            _copy_outline(place, mirror)


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml_value(key)} = {toml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _toml(values: Values) -> str:
    return "".join(f"{'.'.join(map(toml_value, keys))} = {toml_value(v)}\n" for keys, v in values.items())


def _refuse_what_would_run(admin_folder: Path) -> None:
    """Codex reads the administrator's files wherever its home is."""
    risks = [(admin_folder / "hooks.json", "hooks")] if os.path.exists(admin_folder / "hooks.json") else []
    for name, keys in _ADMIN_KEYS_THAT_ACT.items():
        file = FROM_DISK.toml(admin_folder / name)
        if file.problem:
            raise Refusal(f"Codex was not started: {file.path} could not be checked ({file.problem.text})")
        risks += [(file.path, key) for key in sorted(keys & file.data.keys())]
    if risks:
        path, key = risks[0]
        raise Refusal(
            f"Codex was not started: {path} sets `{key}`, which would apply even in a throwaway home"
        )


def _known_settings(file: SettingsFile) -> Values:
    values: Values = {}
    for setting in settings.SETTINGS:
        if setting is not settings.CATALOGUE and (value := setting.value_in(file)) is not None:
            values[setting.keys] = value
    for key in file.get(dict, "plugins") or {}:
        enabled = settings.plugin_switch(key).value_in(file)
        values["plugins", key] = {} if enabled is None else {"enabled": enabled}
    return values


def _user_settings(environment: AgentEnvironment, config: settings.Layers, mirror: Mirror) -> Values:
    values = _known_settings(config.user)
    values["skills", "config"] = [
        {"path": str(mirror.moved(Path(os.path.realpath(rule.path)))), "enabled": rule.enabled}
        if rule.path
        else {"name": rule.name, "enabled": rule.enabled}
        for rule in Rules(config, environment.home).rules
    ]
    trusted = [file.path.parent.parent for file in config.projects]
    for folders, level in ((trusted, "trusted"), (config.refused, "untrusted")):
        for folder in folders:
            values["projects", str(mirror.moved(folder)), "trust_level"] = level
    catalogue = budget.custom_catalogue(environment, config)
    if catalogue and (models := catalogue.get(list, "models")):
        path = Path(os.path.realpath(catalogue.path))
        mirror.write_json(path, {"models": models})
        values[settings.CATALOGUE.keys] = str(mirror.moved(path))
    return values


def _mark_project_top(environment: AgentEnvironment, config: settings.Layers, mirror: Mirror) -> None:
    top = roots.project_top(environment, config)
    for marker in config.markers:
        path = Path(os.path.normpath(top / marker))
        if os.path.exists(path) and not os.path.lexists(mirror.moved(path)):
            if os.path.isdir(path):
                mirror.folder(path)
            else:
                mirror.write(path, b"")


def _copy_manifest(manifest: SettingsFile, mirror: Mirror) -> None:
    """A broken one becomes an empty file, which Codex cannot read either."""
    mirror.write(
        manifest.path, json.dumps(only(manifest.data, _MANIFEST_KEYS)) if manifest.text.strip() else ""
    )


def _copy_outline(place: roots.SearchPlace, mirror: Mirror) -> None:
    """Empty stand-ins for all that used up the walk's limits, so that it stops at the same place."""
    for folder in roots.scan(place.root.folder).folders:
        target = mirror.folder(folder.path)
        for child in folder.children.values():
            if child.is_folder:
                mirror.folder(child.path)
            elif not os.path.lexists(target / child.name):
                (target / child.name).touch()


def launch(environment: AgentEnvironment, base_url: str, prompt: str) -> Launch:
    overrides = {
        "model_provider": _PROVIDER,
        f"model_providers.{_PROVIDER}": {"name": _PROVIDER, "base_url": f"{base_url}/v1"},
        "analytics.enabled": False,
        "check_for_update_on_startup": False,
        "features.shell_snapshot": False,  # it would start the user's login shell
        str(settings.MODEL): budget.requested_model(environment),
        str(settings.WINDOW): environment.context_window,
    }
    arguments = ["exec", "--skip-git-repo-check", "--ephemeral"]
    for key, value in overrides.items():
        if value is not None:
            arguments += ["-c", f"{key}={toml_value(value)}"]
    # On Windows, Codex finds the home without looking at the environment.
    home = settings.own_folder(environment)
    home.mkdir(parents=True, exist_ok=True)
    return Launch([*arguments, "--", prompt], {"CODEX_HOME": str(home)})


def sent(request_text: str, known: Sequence[Entry] = ()) -> list[Sent]:
    if not (heading := _HEADING.search(request_text)):
        return []
    items, position = [], heading.end()
    while (item := _ITEM.match(request_text, position)) and (parts := _PATH.fullmatch(item[1])):
        folder = parts[2].split("/")[-2]
        items.append(_split(parts[1], folder) if "description" in heading[1] else Sent(parts[1][:-1], None))
        position = item.end()
    return items


def _split(text: str, folder: str) -> Sent:
    """Codex escapes nothing, so only the folder's name can tell a `: ` in a name from the one after it."""
    name = folder if f"{text} ".startswith(f"{folder}: ") else f"{text} ".partition(": ")[0]
    return Sent(name, text[len(name) + 2 :] or None)

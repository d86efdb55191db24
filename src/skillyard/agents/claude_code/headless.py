"""Running Claude Code on a mirror, with nothing in it that runs or spends, and reading what it sent."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from skillyard.agents.claude_code import AGENT, MARKETPLACE, budget, places, plugins, text
from skillyard.agents.claude_code.plugins import Plugin
from skillyard.agents.claude_code.settings import SKILL_KEYS, Settings, managed_paths
from skillyard.agents.claude_code.settings import load as load_settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Sent
from skillyard.agents.live.mirror import Mirror, empty_repository
from skillyard.agents.settings import SettingsFile, only
from skillyard.agents.turns import Launch
from skillyard.errors import Refusal

_SETTINGS_KEYS = (*SKILL_KEYS, "disableWorkflows", "model")
_PLUGIN_KEYS = ("name", "strict", "defaultEnabled", "skills", "commands")
_COMMAND_KEYS = ("source", "content", "description")
_HARMLESS_POLICY_KEYS = frozenset(_SETTINGS_KEYS) - {"enabledPlugins"} | {"$schema", "permissions"}

_HEADING = "The following skills are available for use with the Skill tool:\n\n"
_ITEM = re.compile(r"- (.+(?:\n(?!- |</system-reminder>).+)*)")
_NEXT_LINE = re.compile(r"\n+.+")
_BREAKS_BEFORE_ITEM = re.compile(r"\n+(?=\n- )")
_ALIAS = re.compile(r" \([\w.:-]+\)$")
QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
    "DISABLE_AUTOUPDATER",
)


def mirror(environment: AgentEnvironment, mirror: Mirror) -> None:
    _refuse_active_policy(environment)
    settings = load_settings(environment)
    loaded = [plugin for plugin in plugins.find(settings)[0] if not plugin.obstacle]
    user_settings = places.config_folder(environment) / "settings.json"

    contents = {file.path: _skill_settings(file) for file in settings.files if file.data}
    contents.setdefault(user_settings, {}).setdefault("enabledPlugins", {})
    contents[user_settings]["enabledPlugins"] |= _mirror_plugins(environment, loaded, mirror)
    for path, data in contents.items():
        mirror.write_json(path, data)
    mirror.write_json(places.state_file(environment), _state(settings, mirror))
    if environment.marked_root(".git"):
        _link_worktree(environment, mirror)
    else:
        empty_repository(mirror.top / ".git")  # or the search for skills would climb out of the mirror


def _refuse_active_policy(environment: AgentEnvironment) -> None:
    """The program reads an administrator's files wherever it is started, and they outrank the stand-in."""
    for path in (*managed_paths(environment), places.managed_folder(environment) / "managed-mcp.json"):
        file = environment.reader.json(path)
        active = sorted(file.data.keys() - _HARMLESS_POLICY_KEYS)
        if active or file.problem:
            cause = f"sets {', '.join(active)}" if active else "cannot be checked"
            raise Refusal(
                f"{AGENT.title} was not started: {path} {cause}, "
                "and could make it run commands or call a paid model"
            )


def _skill_settings(file: SettingsFile) -> dict[str, Any]:
    switches = file.get(dict, "enabledPlugins") or {}
    denied = file.get(list, "permissions", "deny") or []
    return only(file.data, _SETTINGS_KEYS) | {
        "enabledPlugins": {
            key: on for key, on in switches.items() if key.endswith(("@builtin", "@skills-dir"))
        },
        "env": only(file.get(dict, "env"), AGENT.switch_variables),
        "permissions": {"deny": [rule for rule in denied if str(rule).startswith("Skill")]},
    }


def _state(settings: Settings, mirror: Mirror) -> dict[str, Any]:
    environment = settings.environment
    main = places.main_checkout(environment)
    project = mirror.folder(main) if main else mirror.top
    return {
        "env": only(settings.state.get(dict, "env"), AGENT.switch_variables),
        "projects": {project.as_posix(): {"hasTrustDialogAccepted": settings.trusted}},
        "skillUsage": settings.state.get(dict, "skillUsage") or {},
    }


def _mirror_plugins(environment: AgentEnvironment, loaded: list[Plugin], mirror: Mirror) -> dict[str, bool]:
    """Returns `enabledPlugins`. Plugins are offered by made-up local marketplaces, so nothing is fetched."""
    enabled = {}
    catalogs: dict[Path, dict[str, Any]] = {}
    for plugin in loaded:
        mirror.folder(plugin.folder.path)
        if (plugin.folder.path / "skills").is_dir():
            mirror.folder(plugin.folder.path / "skills")  # even an empty one hides a SKILL.md beside it
        if plugin.manifest.data:
            mirror.write_json(plugin.manifest.path, _inert(plugin.manifest.data))
        if plugin.offer:
            folder = Path(plugin.folder.real)
            market = folder if plugin.offer.is_whole_marketplace else folder.parent
            empty = {"name": f"mirror-{len(catalogs)}", "owner": {"name": "mirror"}, "plugins": []}
            catalog = catalogs.setdefault(market, empty)
            source = "./" if market == folder else f"./{folder.name}"
            catalog["plugins"].append(_inert(plugin.offer.entry) | {"source": source})
            enabled[f"{plugin.offer.entry['name']}@{catalog['name']}"] = True

    known = {}
    for market, catalog in catalogs.items():
        mirror.write_json(market / MARKETPLACE, catalog)
        location = str(mirror.folder(market))
        known[catalog["name"]] = {
            "source": {"source": "directory", "path": location},
            "installLocation": location,
            "lastUpdated": "2000-01-01T00:00:00.000Z",
        }
    mirror.write_json(places.plugins_folder(environment) / "known_marketplaces.json", known)
    return enabled


def _inert(manifest: dict[str, Any]) -> dict[str, Any]:
    kept = only(manifest, _PLUGIN_KEYS)
    if isinstance(table := kept.get("commands"), dict):
        kept["commands"] = {k: only(v, _COMMAND_KEYS) for k, v in table.items() if isinstance(v, dict)}
    return kept


def _link_worktree(environment: AgentEnvironment, mirror: Mirror) -> None:
    """A linked worktree borrows from its main checkout, so the mirror's repository must be one too."""
    checkout, main = environment.marked_root(".git"), places.main_checkout(environment)
    if checkout is None or main is None or main == checkout:
        return
    pointer, shared = mirror.folder(checkout) / ".git", mirror.folder(main) / ".git"
    shutil.move(pointer, shared)
    private = main / ".git/worktrees/mirror"
    mirror.write(private / "HEAD", "ref: refs/heads/worktree\n")
    mirror.write(private / "commondir", "../..\n")
    mirror.write(private / "gitdir", os.fsencode(pointer))
    pointer.write_bytes(b"gitdir: " + os.fsencode(mirror.moved(private)))


def launch(environment: AgentEnvironment, base_url: str, prompt: str) -> Launch:
    arguments = ["--print", "--no-session-persistence", "--strict-mcp-config"]
    if name := budget.what_if_model(environment):
        arguments.append(f"--model={name}")
    if environment.context_window:
        size = {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(environment.context_window), "DISABLE_COMPACT": "1"}
        arguments.append(f"--settings={json.dumps({'env': size})}")
    env = {"ANTHROPIC_BASE_URL": base_url, "ANTHROPIC_API_KEY": "stand-in", **dict.fromkeys(QUIET, "1")}
    return Launch([*arguments, "--", prompt], env)


def sent(request_text: str, known: Sequence[Entry] = ()) -> list[Sent]:
    descriptions = {entry.name: entry.description or "" for entry in reversed(known)}
    listing = request_text.partition(_HEADING)[2]
    found, position = [], 0
    while item := _ITEM.match(listing, position):
        label, colon, _ = item[1].partition("\n")[0].partition(": ")
        # The folder `notes (old)` is listed just like `notes` with an alias.
        name = label if label in descriptions else _ALIAS.sub("", label)
        start, position = item.start(1) + len(label) + len(colon), item.end()
        if colon:
            position = _end_of_description(listing, start, position, descriptions.get(name, ""))
        found.append(Sent(name, listing[start:position] if colon else None))
        position += 1
    return found


def _end_of_description(listing: str, start: int, end: int, description: str) -> int:
    """Some releases keep line breaks, so only the skill's file tells its bullets from further skills."""
    whole = _letters(description)
    while more := _NEXT_LINE.match(listing, end):
        if not whole.startswith(_letters(listing[start : more.end()].rstrip("…\ufffd"))):
            break
        end = more.end()
    final_breaks = _BREAKS_BEFORE_ITEM.match(listing, end)
    return final_breaks.end() if final_breaks else end


def _letters(description: str) -> str:
    return text.cleaned(description).replace(" ", "")

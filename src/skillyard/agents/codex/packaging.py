"""Writing and checking Codex's plugin and marketplace manifests."""

import re
from collections.abc import Iterator
from pathlib import Path
from types import NoneType
from typing import Any

from skillyard.agents import packaging
from skillyard.agents.codex import AGENT, MARKETPLACE, PLUGIN_MANIFEST
from skillyard.agents.codex.manifests import manifest_in, name_in
from skillyard.agents.listing import Reason
from skillyard.agents.packaging import HOOKS_FILE, PLUGIN_ROOT, Blueprint, Fault, Json, Statement
from skillyard.agents.settings import SettingsFile, read_json, texts_in
from skillyard.errors import Refusal

_SERVERS, _APPS = ".codex-plugin/mcp.json", ".app.json"
_PLUGIN_KINDS: dict[str, tuple[type, ...]] = {
    "name": (str,),
    **dict.fromkeys(("version", "description", "apps"), (str, NoneType)),
    "keywords": (list,),
    "interface": (dict, NoneType),
}
_MARKETPLACE_KINDS: dict[str, tuple[type, ...]] = {"name": (str,), "plugins": (list,)}
_ENTRY_KINDS: dict[str, tuple[type, ...]] = {"name": (str,), "source": (dict, str)}
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def manifests(plugin: Blueprint) -> dict[str, Json]:
    interface = {
        "displayName": plugin.title,
        "shortDescription": plugin.description,
        "developerName": plugin.author,
        "brandColor": plugin.brand_color,
        "logo": plugin.logo and f"./{plugin.logo}",
        "composerIcon": plugin.icon and f"./{plugin.icon}",
        "screenshots": [f"./{path}" for path in plugin.screenshots],
    }
    manifest = {
        "name": plugin.name,
        "version": plugin.version,
        "description": plugin.description,
        "author": {"name": plugin.author},
        **plugin.links,
        "skills": "./skills/",
        "mcpServers": plugin.servers and f"./{_SERVERS}",
        "hooks": plugin.has_hooks and f"./{HOOKS_FILE}",
        "apps": plugin.apps and f"./{_APPS}",
        "interface": _filled(interface),
    }
    entry = {"name": plugin.name, "source": {"source": "local", "path": "./"}}
    servers = {name: _server(name, server) for name, server in plugin.servers.items()}
    files: Json = {
        PLUGIN_MANIFEST: _filled(manifest),
        MARKETPLACE: {"name": plugin.name, "interface": {"displayName": plugin.title}, "plugins": [entry]},
        _SERVERS: servers and {"mcpServers": servers},
        _APPS: plugin.apps and {"apps": plugin.apps},
    }
    return _filled(files)


def _server(name: str, given: Json) -> Json:
    """Codex fills in no `${...}`. It has keys that name variables, and a `cwd` that starts at the plugin."""
    if given["type"] not in ("stdio", "http"):
        raise Refusal(f"Codex cannot reach the MCP server {name} over {given['type']}. Use stdio or http.")
    server: Json = _from_root(given)
    env, headers = server.pop("env", {}), server.pop("headers", {})
    passed_on = [key for key, value in env.items() if value == f"${{{key}}}"]
    if bearer := re.fullmatch(f"Bearer {_VARIABLE.pattern}", headers.get("Authorization", "")):
        del headers["Authorization"]
    variables = {key: match[1] for key, value in headers.items() if (match := _VARIABLE.fullmatch(value))}
    server |= _filled(
        {
            "cwd": PLUGIN_ROOT in str(given) and ".",
            "env": {key: value for key, value in env.items() if key not in passed_on},
            "env_vars": passed_on,
            "bearer_token_env_var": bearer and bearer[1],
            "http_headers": {key: value for key, value in headers.items() if key not in variables},
            "env_http_headers": variables,
        }
    )
    if unfilled := re.search(r"\$\{[^}]*\}", str(server)):
        raise Refusal(
            f"Codex would not fill in {unfilled[0]} for the MCP server {name}. It can pass on a variable "
            'under its own name, as in "env": {"KEY": "${KEY}"}, or send one as a header or bearer token.'
        )
    return server


def _from_root(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _from_root(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_from_root, value))
    return value.replace(PLUGIN_ROOT, ".") if isinstance(value, str) else value


def _filled(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value}


def install_commands(plugin_name: str, place: str, marketplace: str) -> list[list[str]]:
    return [
        ["codex", "plugin", "marketplace", "add", place],
        ["codex", "plugin", "add", f"{plugin_name}@{marketplace}"],
    ]


def faults(file: Path) -> Iterator[Fault]:
    for place, check in (PLUGIN_MANIFEST, _of_plugin), (MARKETPLACE, _of_marketplace):
        if file.match(place):
            manifest, top = read_json(file, bom=False), file.parents[place.count("/")]
            yield from [Fault(manifest.problem)] if manifest.problem else check(manifest, top)


def statements(top: Path) -> Iterator[Statement]:
    return packaging.statement_in(read_json(top / PLUGIN_MANIFEST), top)


def renaming(project: Path) -> Reason | None:
    manifest = manifest_in(project)
    name = manifest and name_in(manifest, project.name)
    roots = (AGENT.skills_folder, *AGENT.own_skills)
    skills = sorted(file.parent for root in roots for file in project.glob(f"{root}/*/SKILL.md"))
    if not (manifest and name and skills):
        return None
    example = skills[0].name
    text = f"this makes Codex rename the project's own skills: `{example}` is `{name}:{example}` there"
    return manifest.reason(text, "move the plugin into a subfolder", "name")


def _of_plugin(manifest: SettingsFile, top: Path) -> Iterator[Fault]:
    yield from packaging.wrong_kinds(manifest, manifest.data, _PLUGIN_KINDS)
    yield from _of_spelling(manifest, "name", "._-")
    yield from _of_spelling(manifest, "version", ".+_-")
    interface = manifest.get(dict, "interface") or {}
    named = {key: manifest.data.get(key) for key in ("skills", "hooks", "mcpServers", "apps")}
    named |= {key: interface.get(key) for key in ("logo", "logoDark", "composerIcon", "screenshots")}
    for key, value in named.items():
        for path in texts_in(value):
            if packaging.is_inward(path):
                yield from packaging.missing(manifest, top, path)
            else:
                yield Fault(packaging.not_inward(manifest, key, path), is_fatal=False)


def _of_marketplace(manifest: SettingsFile, top: Path) -> Iterator[Fault]:
    yield from packaging.wrong_kinds(manifest, manifest.data, _MARKETPLACE_KINDS, list(_MARKETPLACE_KINDS))
    yield from _of_spelling(manifest, "name", "_-")
    for entry in packaging.entries_of(manifest):
        yield from packaging.wrong_kinds(manifest, entry, _ENTRY_KINDS, list(_ENTRY_KINDS))
        source = entry.get("source")
        path = source.get("path") if isinstance(source, dict) and source.get("source") == "local" else source
        if isinstance(path, str) and not packaging.is_inward(path):
            yield Fault(packaging.not_inward(manifest, "source", path))
        elif isinstance(path, str):
            yield from packaging.missing(manifest, top, path)
            plugin, listed = manifest_in(top / path), entry.get("name")
            own = plugin and name_in(plugin, (top / path).name)
            if own and listed and own != listed:
                text = f"the plugin listed as `{listed}` calls itself `{own}`"
                yield Fault(manifest.reason(text, "make the names the same", "plugins", str(listed)))


def _of_spelling(manifest: SettingsFile, key: str, marks: str) -> Iterator[Fault]:
    if not re.fullmatch(f"[A-Za-z0-9{marks}]*", (manifest.get(str, key) or "").strip()):
        text = f"`{key}` may hold only ASCII letters, digits and {' '.join(marks)}"
        yield Fault(manifest.reason(text, "respell it", key))

"""Writing and checking the manifest that makes a folder an extension of Gemini CLI."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from skillyard.agents import packaging
from skillyard.agents.gemini import EXTENSION_MANIFEST
from skillyard.agents.packaging import PLUGIN_ROOT, Blueprint, Fault, Json, Statement
from skillyard.agents.settings import read_json

_KINDS: dict[str, tuple[type, ...]] = {"name": (str,), "version": (str,)}
_VARIABLE = re.compile(r"\$\{(?!extensionPath\})(\w+)\}")


def manifests(plugin: Blueprint) -> dict[str, Json]:
    """It finds skills by their place. A server gets only the variables that are declared as settings."""
    manifest: Json = {"name": plugin.name, "version": plugin.version, "description": plugin.description}
    servers = json.dumps({name: _server(server) for name, server in plugin.servers.items()})
    servers = servers.replace(PLUGIN_ROOT, "${extensionPath}")
    if plugin.servers:
        manifest["mcpServers"] = json.loads(servers)
    if variables := sorted(set(_VARIABLE.findall(servers))):
        purpose = f"For the MCP servers of {plugin.title}."
        manifest["settings"] = [
            {"name": name, "description": purpose, "envVar": name, "sensitive": True} for name in variables
        ]
    return {EXTENSION_MANIFEST: manifest}


def _server(given: Json) -> Json:
    renamed = {"url": "httpUrl"} if given["type"] == "http" else {}
    return {renamed.get(key, key): value for key, value in given.items() if key != "type"}


def install_commands(plugin_name: str, place: str, marketplace: str) -> list[list[str]]:
    return [["gemini", "extensions", "install", place]]


def faults(file: Path) -> Iterator[Fault]:
    if file.name != EXTENSION_MANIFEST:
        return
    manifest = read_json(file, bom=False)
    if manifest.problem:
        yield Fault(manifest.problem)
        return
    yield from packaging.wrong_kinds(manifest, manifest.data, _KINDS, list(_KINDS))
    if not re.fullmatch(r"[a-zA-Z0-9-]*", manifest.get(str, "name") or ""):
        yield Fault(manifest.reason("`name` may hold only ASCII letters, digits and -", "respell it", "name"))


def statements(top: Path) -> Iterator[Statement]:
    return packaging.statement_in(read_json(top / EXTENSION_MANIFEST), top)


def renaming(project: Path) -> None:
    return None

"""What the agents that have plugins share: a plugin in no agent's shape, and checks on manifests."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from skillyard.agents.claude_code import PLUGIN_MANIFEST
from skillyard.agents.listing import Reason
from skillyard.agents.settings import SettingsFile, read_json

Json = dict[str, Any]

PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"
"""Stands for the installed plugin's folder, in hooks and MCP servers."""
ROOT_SPELLINGS = re.compile(r"\$\{(?:CLAUDE_)?PLUGIN_ROOT\}|\$(?:CLAUDE_)?PLUGIN_ROOT\b")
HOOKS_FILE = "hooks/hooks.json"
HOOKS_VALIDATOR = "claude plugin validate"
# Those that Claude Code 2.1.358 accepts there. Later versions may know more.
HOOK_TYPES = ("command", "prompt", "agent", "http", "mcp_tool")
HOOK_EVENTS = (
    *("Setup", "SessionStart", "SessionEnd", "UserPromptSubmit", "UserPromptExpansion", "Interrupt"),
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "Stop", "StopFailure"),
    *("PermissionRequest", "PermissionDenied", "Elicitation", "ElicitationResult", "Notification"),
    *("SubagentStart", "SubagentStop", "TeammateIdle", "TaskCreated", "TaskCompleted", "MessageDisplay"),
    *("PreCompact", "PostCompact", "PreModelSwitch", "PostModelSwitch", "ConfigChange", "InstructionsLoaded"),
    *("WorktreeCreate", "WorktreeRemove", "CwdChanged", "DirectoryAdded", "FileChanged"),
)

_KIND_WORDS: dict[type, str] = {str: "text", list: "a list", dict: "an object", type(None): "null"}


@dataclass(frozen=True, kw_only=True)
class Blueprint:
    """The skills are in `skills/`. Paths start at the plugin's folder."""

    name: str
    title: str
    version: str
    description: str
    author: str
    servers: Mapping[str, Json] = field(default_factory=dict)
    """As in `.mcp.json`, each with its `type`."""
    has_hooks: bool = False
    """Whether there is a HOOKS_FILE."""
    apps: Json = field(default_factory=dict)
    logo: str | None = None
    icon: str | None = None
    screenshots: Sequence[str] = ()
    brand_color: str | None = None
    links: Json = field(default_factory=dict)
    """Those of `license`, `homepage`, `repository` and `keywords` that it has."""


class Statement(NamedTuple):
    """What one manifest says about a plugin."""

    file: SettingsFile
    plugin: Path
    about: Json
    """Texts, by the names of `pack`'s options."""


class PluginPart(NamedTuple):
    noun: str
    key: str
    """Under which a manifest can define these."""
    path: str
    """The file, or the folder of files, in which agents otherwise look for them."""


PLUGIN_PARTS = (
    PluginPart("hook", "hooks", HOOKS_FILE),
    PluginPart("command", "commands", "commands"),
    PluginPart("subagent", "agents", "agents"),
    PluginPart("MCP server", "mcpServers", ".mcp.json"),
    PluginPart("language server", "lspServers", ".lsp.json"),
)
"""What a plugin can have beside skills."""


class Fault(NamedTuple):
    reason: Reason
    is_fatal: bool = True
    """False for a path that leads nowhere, which costs only what it was to name."""


class Packaging(Protocol):
    def manifests(self, plugin: Blueprint) -> dict[str, Json]:
        """The JSON files, by path, that make a folder a plugin and its own marketplace. Raises Refusal."""

    def install_commands(self, plugin_name: str, place: str, marketplace: str) -> list[list[str]]:
        """What a user runs to install it from the marketplace of that name, in a folder or repository."""

    def faults(self, file: Path) -> Iterator[Fault]:
        """Nothing, unless `file` is one of this agent's own manifests."""

    def statements(self, top: Path) -> Iterator[Statement]:
        """By this agent's manifests in a folder: about that plugin, and about those that it lists."""

    def renaming(self, project: Path) -> Reason | None:
        """The manifest at a project's root that changes the names of the project's own skills."""


def plugin_name(folder: Path) -> str | None:
    """By Claude Code's manifest, which goes with its format for eval cases."""
    return read_json(folder / PLUGIN_MANIFEST).get(str, "name")


def statement_in(file: SettingsFile, plugin: Path, holder: Json | None = None) -> Iterator[Statement]:
    """`holder` is the object that speaks of the plugin, if that is not the whole file."""
    data = file.data if holder is None else holder
    author = data.get("author")
    about = {
        key: data.get(key) for key in ("name", "version", "description", "license", "homepage", "repository")
    }
    about |= {
        "title": data.get("displayName"),
        "author": author.get("name") if isinstance(author, dict) else None,
    }
    if texts := {key: value for key, value in about.items() if value and isinstance(value, str)}:
        yield Statement(file, Path(os.path.normpath(plugin)), texts)


def any_agents_statements(top: Path) -> Iterator[Statement]:
    """Also by the manifests of agents without a model here, which follow the same pattern."""
    for path in sorted(top.glob(".*-plugin/plugin.json")):
        yield from statement_in(read_json(path), top)


def encoded(data: object) -> bytes:
    return (json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def wrong_kinds(
    file: SettingsFile, holder: Json, kinds: Mapping[str, tuple[type, ...]], required: Sequence[str] = ()
) -> Iterator[Fault]:
    """`holder` is the file's data, or an object in it."""
    near = [] if holder is file.data else [str(holder.get("name", ""))]
    for key, allowed in kinds.items():
        expected = _KIND_WORDS[allowed[0]]
        if key in holder and not isinstance(holder[key], allowed):
            yield Fault(file.reason(f"`{key}` is not {expected}", f"make it {expected}", *near, key))
        elif key in required and holder.get(key) in (None, ""):
            yield Fault(file.reason(f"there is no `{key}`", f"add it, as {expected}", *near))


def entries_of(file: SettingsFile) -> Iterator[Json]:
    """A marketplace's plugins. What is not an object counts as an empty one."""
    return (entry if isinstance(entry, dict) else {} for entry in file.get(list, "plugins") or ())


def is_inward(path: str) -> bool:
    return (path == "." or path.startswith("./")) and ".." not in path.split("/")


def not_inward(file: SettingsFile, key: str, path: str) -> Reason:
    return file.reason(f"the path `{path}` in `{key}` must start with ./ and hold no ..", "correct it", path)


def missing(file: SettingsFile, top: Path, path: str) -> Iterator[Fault]:
    if not os.path.exists(top / path):
        yield Fault(file.reason(f"`{path}` does not exist", "correct the path", path), is_fatal=False)

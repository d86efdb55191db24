"""The skills and commands inside a plugin."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from skillyard.agents import javascript, loading
from skillyard.agents.claude_code import discovery, parser
from skillyard.agents.claude_code.discovery import Candidate
from skillyard.agents.claude_code.parser import ParsedDocument
from skillyard.agents.claude_code.plugins import Plugin
from skillyard.agents.claude_code.releases import Traits
from skillyard.agents.listing import Entry, Reason, Root, Scope, State
from skillyard.agents.settings import absolute
from skillyard.skill.disk import Node
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SKILL_FILE, SkillSource

_UNSAFE_IN_NAME = re.compile(r"[^A-Za-z0-9_-]")
_SKILL_FALLBACK, _COMMAND_FALLBACK = "Plugin skill", "Plugin command"
_UNDESCRIBED = Reason("in a plugin, a file without a description is not listed", "add a `description` field")


def skill_roots(plugin: Plugin) -> list[Root]:
    folders = _declared_nodes(plugin, "skills")
    default = plugin.folder.disk.at(plugin.folder.path / "skills")
    if not folders:
        folders = [plugin.folder if plugin.folder.file(SKILL_FILE) and not default.is_folder else default]
    elif not (plugin.offer and plugin.offer.is_whole_marketplace and plugin.offer.entry.get("skills")):
        folders.insert(0, default)
    return [Root(folder, Scope.PLUGIN) for folder in dict.fromkeys(folders)]


def skills(plugin: Plugin, traits: Traits) -> Iterator[Candidate]:
    for root in skill_roots(plugin):
        if file := root.folder.file(SKILL_FILE):
            document = loading.load(file, partial(parser.read_document, traits=traits))
            declared = document.declared_name if isinstance(document, ParsedDocument) else None
            files = [((declared or root.folder.name).removeprefix(f"{plugin.name}:"), file)]
        else:
            files = discovery.skill_files(root.folder)
        named = [(_safe_name(name), file) for name, file in files]
        for name, file in sorted(named, key=lambda pair: javascript.locale_key(pair[0])):
            yield _finished(
                plugin, discovery.read(f"{plugin.name}:{name}", file, root, _SKILL_FALLBACK, traits)
            )


def commands(plugin: Plugin, traits: Traits) -> Iterator[Candidate]:
    declared = plugin.declared("commands")
    default = plugin.folder.disk.at(plugin.folder.path / "commands")
    for node in _declared_nodes(plugin, "commands") if declared else [default]:
        root = Root(node if node.is_folder else plugin.folder, Scope.PLUGIN)
        files = [(node.name.removesuffix(".md"), node)] if _is_markdown(node) else _command_files(node)
        for name, file in files:
            found = discovery.read(
                f"{plugin.name}:{name}", file, root, _COMMAND_FALLBACK, traits, is_command=True
            )
            yield _finished(plugin, found)
    for table in declared:
        for name, details in table.items() if isinstance(table, dict) else ():
            if isinstance(details, dict) and (named := _named_command(plugin, name, details, traits)):
                yield _finished(plugin, named)


def _safe_name(name: str) -> str:
    return _UNSAFE_IN_NAME.sub(lambda found: "-" * javascript.length(found[0]), name)


def _declared_nodes(plugin: Plugin, key: str) -> list[Node]:
    return [node for path in plugin.declared(key) if (node := _inside(plugin, path))]


def _inside(plugin: Plugin, relative: Any) -> Node | None:
    path = absolute(plugin.folder.path, relative) if isinstance(relative, str) else None
    return plugin.folder.disk.at(path) if path and path.is_relative_to(plugin.folder.path) else None


def _is_markdown(node: Node) -> bool:
    return node.is_file and node.name.lower().endswith(".md")


def _command_files(top: Node) -> list[tuple[str, Node]]:
    """Folder by folder, in the order of each folder's first file."""
    groups = []
    for folder, names in discovery.folders(
        top, lambda parent, _: not discovery.skill_file_in_any_case(parent)
    ):
        if skill := discovery.skill_file_in_any_case(folder):
            groups.append([(":".join(names) or folder.name, skill)])
        elif files := [node for node in folder.children.values() if _is_markdown(node)]:
            files.sort(key=lambda file: javascript.locale_key(file.name))
            groups.append([(":".join((*names, file.name.removesuffix(".md"))), file) for file in files])
    groups.sort(key=lambda group: javascript.locale_key(group[0][1].path.as_posix()))
    return [pair for group in groups for pair in group]


def _named_command(plugin: Plugin, name: str, details: dict[str, Any], traits: Traits) -> Candidate | None:
    """A command that the manifest names itself, with its text in a file or inline."""
    file, content = _inside(plugin, details.get("source")), details.get("content")
    if file and _is_markdown(file):
        document = loading.load(file, partial(parser.read_document, traits=traits))
    elif not file and isinstance(content, str):
        try:
            document = parser.read_document(SkillSource(name, content.encode(errors="replace")), traits)
        except PastLimit:
            return None
    else:
        return None
    if not isinstance(document, ParsedDocument) or parser.name_fault(f"{plugin.name}:{name}", traits):
        return None
    if isinstance(description := details.get("description"), str):
        document = document._replace(description=javascript.trim(description))
    root = Root(plugin.folder, Scope.PLUGIN)
    entry = Entry(f"{plugin.name}:{name}", Scope.PLUGIN, State.FULL, file, root, is_command=True)
    return discovery.described(entry, document, _COMMAND_FALLBACK, traits)


def _finished(plugin: Plugin, found: Candidate) -> Candidate:
    document = found.document
    if document and document.declared_name:
        prefix = found.entry.name.rpartition(":")[0] + ":"
        found.alias = prefix + document.declared_name.removeprefix(prefix)
    if plugin.obstacle:
        found.entry.settle(State.HIDDEN, plugin.obstacle)
    elif document and not document.description and not document.when_to_use:
        found.entry.settle(State.DROPPED, _UNDESCRIBED)
    return found

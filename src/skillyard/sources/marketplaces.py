"""The plugins that an agent's marketplace lists."""

import json
import posixpath
from typing import Any

from msgspec import Struct

from skillyard.agents.registry import AGENTS
from skillyard.errors import UnusableInput
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.sources import addresses
from skillyard.sources.failures import one_line
from skillyard.sources.source import Source
from skillyard.sources.tree import Tree, joined

MANIFESTS = tuple(agent.paths.marketplace for agent in AGENTS.values() if agent.paths.marketplace)


class Plugin(Struct, frozen=True):
    name: str
    description: str
    folders: tuple[str, ...] = ()
    """Where its skills are, if it is in the marketplace's own repository."""
    source: Source | None = None
    """Where it is otherwise."""
    problem: str | None = None


def plugins(tree: Tree, folder: str) -> list[Plugin]:
    """Raises UnusableInput for a manifest that cannot be read."""
    found: dict[str, Plugin] = {}
    for manifest in (joined(folder, name) for name in MANIFESTS):
        listed = load(tree, manifest)
        shared = _field(_field(listed, "metadata", dict), "pluginRoot", str)
        for entry in _field(listed, "plugins", list):
            if name := _field(entry, "name", str):
                description = _field(entry, "description", str)
                try:
                    plugin = Plugin(name, description, *_whereabouts(entry, folder, shared))
                except UnusableInput as error:
                    plugin = Plugin(name, description, problem=f"{manifest}: {one_line(str(error))}")
                found.setdefault(name, plugin)
    return list(found.values())


def load(tree: Tree, manifest: str) -> object:
    tree.fetch([tree.file(manifest)])
    if (entry := tree.file(manifest)) is None:
        return {}
    if entry.size > MAX_FILE_BYTES:
        raise UnusableInput(f"{manifest} is larger than Skillyard's limit of {MAX_FILE_BYTES >> 20} MiB.")
    try:
        return json.loads(tree.read(entry))
    except (ValueError, RecursionError) as error:
        raise UnusableInput(f"{manifest} is not valid JSON: {error}.") from None


def _field(holder: object, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _whereabouts(entry: dict[str, Any], top: str, shared: str) -> tuple[tuple[str, ...], Source | None]:
    where = entry.get("source")
    kind, url, path = (_field(where, key, str) for key in ("source", "url", "path"))
    if isinstance(where, str):
        folder = _inside(top, where if where.startswith(".") else posixpath.join(shared, where))
    elif kind == "local" or url.startswith("."):
        folder = _inside(top, posixpath.join(url, path))
    elif kind in ("github", "url", "git", "git-subdir"):
        # Never `parse`: what a marketplace says must not be taken for a folder on this machine.
        address = addresses.remote(_field(where, "repo", str) or url, "git", has_ref=False)
        ref = _field(where, "sha", str) or _field(where, "ref", str) or None
        return (), Source("git", address.location, ref, _inside("", path))
    else:
        raise UnusableInput(f"Skillyard cannot fetch a plugin whose source is of the kind {kind!r}.")
    named = _field(entry, "skills", list) or [_field(entry, "skills", str)]
    folders = [_inside(folder, path) for path in named if path and isinstance(path, str)]
    # Plugins that share the whole repository are told apart by the skills that they name.
    return tuple(folders if folders and folder == top else [folder, *folders]), None


def _inside(folder: str, path: str) -> str:
    result = posixpath.normpath(posixpath.join(folder, path))
    if result.startswith("/") or result.split("/")[0] == "..":
        raise UnusableInput(f"{path!r} leads out of the repository.")
    return "" if result == "." else result

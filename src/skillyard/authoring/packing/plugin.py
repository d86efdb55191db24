"""One folder that is a plugin, and a marketplace that lists it, for each agent that has plugins."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from skillyard.agents.packaging import HOOKS_FILE, Blueprint, encoded
from skillyard.agents.registry import AGENTS
from skillyard.authoring.packing import extras as reading
from skillyard.authoring.packing.extras import Extras
from skillyard.authoring.packing.gathering import Skill, side_by_side
from skillyard.authoring.packing.obstacles import Obstacles, paths_of
from skillyard.authoring.packing.output import zipped
from skillyard.changes.content import File
from skillyard.errors import UnusableInput
from skillyard.inventory.items import PACK_RECORD
from skillyard.inventory.naming import title_of
from skillyard.sources import names, tree
from skillyard.util.wording import joined, short_path

PLUGIN_AGENTS = [agent for agent in AGENTS.values() if agent.modules.packaging]

_VERSION = re.compile(r"\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?", re.ASCII)
_COLOR = re.compile(r"#[0-9A-Fa-f]{6}")


def plugin_files(name: str, skills: Sequence[Skill], extras: Extras) -> dict[str, File]:
    """Raises Obstacles if a hook or server needs a file that is not there."""
    if extras.version and not _VERSION.fullmatch(extras.version):
        raise UnusableInput(f"{extras.version!r} is not a version. Write it like 1.2.0.")
    if extras.brand_color and not _COLOR.fullmatch(extras.brand_color):
        raise UnusableInput(f"{extras.brand_color!r} is not a colour. Write it like '#1A73E8'.")
    files = {f"skills/{path}": file for path, file in side_by_side(skills).items()}
    places = [(path.name, path) for path in extras.include] + [(_asset(p), p) for p in extras.pictures]
    for place, path in places:
        _add(files, {tree.joined(place, name): file for name, file in reading.part_at(path).files.items()})

    servers = reading.servers_in(extras.mcp) if extras.mcp else {}
    hooks_file = extras.hooks_file
    hooks = reading.hooks_in(hooks_file) if hooks_file else {}
    if missing := [
        *_missing(extras.mcp, reading.needed_by_servers(servers), files),
        *_missing(hooks_file, reading.needed_by_hooks(hooks), files),
    ]:
        raise Obstacles(missing)
    if hooks:
        files[HOOKS_FILE] = File(encoded({"hooks": hooks}))

    title = extras.title or title_of(name)
    plugin = Blueprint(
        name=name,
        title=title,
        version=extras.version or "",
        description=extras.description or _description(skills),
        author=extras.author or title,
        servers=servers,
        has_hooks=bool(hooks),
        apps=reading.apps_in(extras.apps) if extras.apps else {},
        logo=_asset(extras.logo) if extras.logo else None,
        icon=_asset(extras.icon) if extras.icon else None,
        screenshots=list(map(_asset, extras.screenshots)),
        brand_color=extras.brand_color,
    )
    if not plugin.version:  # agents keep a plugin by its version, so other content needs another one
        digest = hashlib.sha256(zipped(files | _manifests(plugin))).hexdigest()
        plugin = replace(plugin, version=f"0.1.0+{digest[:12]}")
    _add(files, _manifests(plugin))
    if trouble := names.trouble([*files, PACK_RECORD]):
        raise UnusableInput(f"In the plugin, {trouble}.")
    return files


def _manifests(plugin: Blueprint) -> dict[str, File]:
    made = (agent.packaging.manifests(plugin) for agent in PLUGIN_AGENTS)
    return {path: File(encoded(data)) for files in made for path, data in files.items()}


def _add(files: dict[str, File], more: Mapping[str, File]) -> None:
    for name, file in more.items():
        if files.setdefault(name, file) != file:
            raise UnusableInput(
                f"Two different files would be {name} in the plugin. Rename or leave out one."
            )


def _missing(source: Path | None, needed: list[str], files: Mapping[str, File]) -> Iterator[str]:
    shipped = paths_of(files)
    for path in needed:
        if source and posixpath.normpath(path) not in shipped and not re.search(r"[$*]", path):
            yield f"{short_path(source)}: {path} would be left behind; add it with --include"


def _asset(path: Path) -> str:
    return f"assets/{path.name}"


def _description(skills: Sequence[Skill]) -> str:
    if len(skills) == 1:
        return " ".join(skills[0].description.split())
    return f"Skills: {joined([skill.name for skill in skills], limit=8)}."

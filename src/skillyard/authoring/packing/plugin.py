"""One folder that is a plugin, and a marketplace that lists it, for each agent that has plugins."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from skillyard.agents.packaging import (
    HOOK_EVENTS,
    HOOK_TYPES,
    HOOKS_FILE,
    HOOKS_VALIDATOR,
    PLUGIN_ROOT,
    ROOT_SPELLINGS,
    Blueprint,
    Json,
    encoded,
)
from skillyard.agents.registry import AGENTS
from skillyard.agents.settings import read_json
from skillyard.authoring.packing.gathering import Skill, part_at, side_by_side
from skillyard.authoring.packing.obstacles import Obstacles, paths_of
from skillyard.authoring.packing.options import Extras
from skillyard.authoring.packing.output import zipped
from skillyard.changes.content import File
from skillyard.errors import UnusableInput
from skillyard.inventory.items import PACK_RECORD
from skillyard.inventory.naming import title_of
from skillyard.skill.findings import Finding, Place, Severity
from skillyard.skill.openai_yaml import COLOR
from skillyard.sources import names, tree
from skillyard.util.wording import joined, short_path

PLUGIN_AGENTS = [agent for agent in AGENTS.values() if agent.modules.packaging]

VERSION = re.compile(r"\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?", re.ASCII)
LIST_OF_SKILLS = "Skills: "

_LINKS = ("license", "homepage", "repository", "keywords")
_BELOW_ROOT = re.compile(rf"{re.escape(PLUGIN_ROOT)}(?:\"/|/)([^\s\"';|&<>)]+)")
_QUOTED_BELOW_ROOT = re.compile(rf"\"{re.escape(PLUGIN_ROOT)}/([^\"]+)\"")


@dataclass(frozen=True)
class Plugin:
    blueprint: Blueprint
    files: dict[str, File]
    content: str
    """A digest of everything but the version."""


def build(name: str, skills: Sequence[Skill], extras: Extras, beside: Mapping[str, File]) -> Plugin:
    """`beside` is in the plugin already. Raises Obstacles if a hook or server needs a file that is not."""
    if extras.version and not VERSION.fullmatch(extras.version):
        raise UnusableInput(f"{extras.version!r} is not a version. Write it like 1.2.0.")
    if extras.brand_color and not COLOR.fullmatch(extras.brand_color):
        raise UnusableInput(f"{extras.brand_color!r} is not a colour. Write it like '#1A73E8'.")
    if extras.homepage and not re.fullmatch(r"https?://\S+", extras.homepage):
        raise UnusableInput(f"The homepage {extras.homepage!r} is no web address. Start it with https://.")
    files = {f"skills/{path}": file for path, file in side_by_side(skills).items()}
    places = [(path.name, path) for path in extras.include] + [(_asset(p), p) for p in extras.pictures]
    for place, path in places:
        _add(files, {tree.joined(place, name): file for name, file in part_at(path).files.items()})

    servers = _servers_in(extras.mcp) if extras.mcp else {}
    hooks_file = extras.hooks_file
    hooks = _hooks_in(hooks_file) if hooks_file else {}
    if missing := [
        *_missing(extras.mcp, _needed_by_servers(servers), {**beside, **files}),
        *_missing(hooks_file, _needed_by_hooks(hooks), {**beside, **files}),
    ]:
        raise Obstacles(missing)
    if hooks:
        files[HOOKS_FILE] = File(encoded({"hooks": hooks}))

    plugin = replace(
        outline(name, skills, extras),
        servers=servers,
        has_hooks=bool(hooks),
        apps=_section(extras.apps, "apps", _App) if extras.apps else {},
    )
    content = hashlib.sha256(zipped({**beside, **files, **_manifests(plugin)})).hexdigest()
    # Agents keep a plugin by its version, so other content needs another one.
    plugin = replace(plugin, version=extras.version or f"0.1.0+{content[:12]}")
    _add(files, _manifests(plugin))
    if trouble := names.trouble([*files, PACK_RECORD]):
        raise UnusableInput(f"In the plugin, {trouble}.")
    return Plugin(plugin, files, content)


def outline(name: str, skills: Sequence[Skill], extras: Extras) -> Blueprint:
    """Without a version, and without what has to be read from files."""
    title = extras.title or title_of(name)
    return Blueprint(
        name=name,
        title=title,
        version="",
        description=extras.description or _description(skills),
        author=extras.author or title,
        logo=_asset(extras.logo) if extras.logo else None,
        icon=_asset(extras.icon) if extras.icon else None,
        screenshots=list(map(_asset, extras.screenshots)),
        brand_color=extras.brand_color,
        links={key: value for key in _LINKS if (value := getattr(extras, key))},
    )


def manifests_of(plugin: Blueprint) -> dict[str, Json]:
    return {path: data for agent in PLUGIN_AGENTS for path, data in agent.packaging.manifests(plugin).items()}


def _manifests(plugin: Blueprint) -> dict[str, File]:
    return {path: File(encoded(data)) for path, data in manifests_of(plugin).items()}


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
    return f"{LIST_OF_SKILLS}{joined([skill.name for skill in skills], limit=8)}."


class _Server(msgspec.Struct):
    type: str | None = None
    command: str | None = None
    url: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    headers: dict[str, str] = {}


class _Hook(msgspec.Struct):
    type: str
    command: str = ""

    def __post_init__(self) -> None:
        if self.type == "command" and not self.command:
            raise ValueError("the hook has no `command`")


class _HookGroup(msgspec.Struct):
    hooks: list[_Hook]


class _App(msgspec.Struct):
    id: str


def _servers_in(path: Path) -> dict[str, Json]:
    """A plugin's server starts in any project, so `./x` can only mean a file of the plugin."""
    servers = _section(path, "mcpServers", _Server)
    for name, server in servers.items():
        if bool(server.get("command")) == bool(server.get("url")):
            raise UnusableInput(f"{short_path(path)}: the server {name} needs either a `command` or a `url`.")
        if server.pop("cwd", ".") not in (".", "./", PLUGIN_ROOT):
            raise UnusableInput(f"{short_path(path)}: not every agent honours `cwd`. Remove it from {name}.")
        server["type"] = server.get("type") or ("http" if server.get("url") else "stdio")
        if server.get("command"):
            words = [server["command"], *server.get("args", ())]
            server["command"], *server["args"] = (re.sub(r"^\./", f"{PLUGIN_ROOT}/", w) for w in words)
    return servers


def _hooks_in(path: Path) -> Json:
    return _section(path, "hooks", list[_HookGroup])


def unknown_in_hooks(path: Path) -> Iterator[Finding]:
    """A near miss is an error. Any other name may be newer than Skillyard."""
    hooks, file = _hooks_in(path), read_json(path)
    types = [hook["type"] for groups in hooks.values() for group in groups for hook in group["hooks"]]
    for what, given, known in ("event", list(hooks), HOOK_EVENTS), ("type", types, HOOK_TYPES):
        spellings = {name.lower(): name for name in known}
        for name in (name for name in dict.fromkeys(given) if name not in known):
            near = get_close_matches(name.lower(), spellings, n=1, cutoff=0.85)
            fix = f"write `{spellings[near[0]]}`" if near else f"check it with `{HOOKS_VALIDATOR}`"
            reason = file.reason(f"`{name}` is no known hook {what}, and may never run", fix, name)
            severity = Severity.ERROR if near else Severity.WARNING
            yield Finding("unknown-hook", severity, Place(path, reason.line or 1), reason.text, fix)


def _needed_by_servers(servers: dict[str, Json]) -> list[str]:
    words = [word for one in servers.values() for word in (one.get("command"), *one.get("args", ()))]
    return [word.partition(f"{PLUGIN_ROOT}/")[2] for word in words if word and f"{PLUGIN_ROOT}/" in word]


def _needed_by_hooks(hooks: Json) -> list[str]:
    commands = (h.get("command", "") for groups in hooks.values() for group in groups for h in group["hooks"])
    text = "\n".join(commands)
    return _QUOTED_BELOW_ROOT.findall(text) + _BELOW_ROOT.findall(_QUOTED_BELOW_ROOT.sub("", text))


def _section(path: Path, key: str, shape: Any) -> Json:
    file = read_json(path, expand=lambda text: ROOT_SPELLINGS.sub(PLUGIN_ROOT, text))
    if file.problem:
        raise UnusableInput(f"{file.problem.text}.")
    if not (section := file.get(dict, key)):
        raise UnusableInput(f'{short_path(path)} must hold {{"{key}": {{...}}}}, with at least one entry.')
    for name, value in section.items():
        try:
            msgspec.convert(value, shape)
        except msgspec.ValidationError as error:
            raise UnusableInput(f"{short_path(path)}: {name}: {error}.") from None
    return section

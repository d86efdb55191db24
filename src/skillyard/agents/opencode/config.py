"""OpenCode's many config files, in the order in which it merges them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from skillyard.agents import loading
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.instructions import Instructions
from skillyard.agents.listing import Notice, Reason, Scope
from skillyard.agents.opencode import AGENT, parser, places
from skillyard.agents.reading import Rejection
from skillyard.agents.settings import SettingsFile, parse_json, parse_jsonc, texts_in

_NAMES = ("opencode.json", "opencode.jsonc")
_HAS_OBJECT = re.compile(r"^(?![ \t]*//)[^{\n]*\{", re.MULTILINE)
_VARIABLE = re.compile(r"\{env:([^{}]+)\}")

Tree = dict[str, Any]

_ACTIONS = ("allow", "ask", "deny")
_PLAIN_PATH = re.compile(r"(?!.*\.\.)[\w.][\w ./-]*")
_URL = re.compile(r"https?://", re.IGNORECASE)
_USE_PERMISSION = 'deny the skill under "permission": {"skill": {...}}'
_IGNORED = {
    ("skills", "disabled"): _USE_PERMISSION,
    ("skills", "enabled"): _USE_PERMISSION,
    ("skills", "path"): "name it skills.paths",
    ("permission", "skills"): "name it permission.skill",
    ("tools", "skills"): "name it tools.skill",
}


class Origin(Enum):
    FILE = auto()
    AGENT_FILE = auto()
    ADMIN = auto()
    OPENCODE_CONFIG_CONTENT = auto()
    OPENCODE_PERMISSION = auto()


class Layer(NamedTuple):
    origin: Origin
    file: SettingsFile
    tree: Tree

    def sets(self, *keys: str) -> bool:
        return replace(self.file, data=self.tree).get(object, *keys) is not None

    def reason(self, text: str, fix: str | None, *words: str) -> Reason:
        return _placed(self.file.reason(text, fix, *words), self.origin)


class Config(NamedTuple):
    layers: list[Layer]
    """Those that say anything about skills, weakest first."""
    merged: Tree
    notices: list[Notice]

    def source(self, *keys: str) -> Layer | None:
        """The strongest layer that sets these keys."""
        return next((layer for layer in reversed(self.layers) if layer.sets(*keys)), None)


def load(environment: AgentEnvironment) -> Config:
    layers, notices = [], []
    for origin, file in _files(environment):
        tree, found = _extract(file)
        for notice in found:  # a fatal one names its file
            reason = _placed(notice.reason, origin, is_named=notice.fatal)
            notices.append(Notice(reason, notice.fatal and origin is not Origin.OPENCODE_PERMISSION))
        if tree:
            layers.append(Layer(origin, file, tree))
    return Config(layers, reduce(merge, (layer.tree for layer in layers), {}), list(dict.fromkeys(notices)))


def merge(weak: Tree, strong: Tree) -> Tree:
    """Objects merge and keep the place of their first keys. Anything else, a list too, is replaced."""
    return weak | {
        key: merge(weak[key], value) if isinstance(weak.get(key), dict) and isinstance(value, dict) else value
        for key, value in strong.items()
    }


def _placed(reason: Reason, origin: Origin, *, is_named: bool = False) -> Reason:
    """A variable is no file to point at, so the text must name it."""
    if origin not in (Origin.OPENCODE_CONFIG_CONTENT, Origin.OPENCODE_PERMISSION):
        return reason
    return Reason(reason.text if is_named else f"{reason.text} in {origin.name}", reason.fix)


def _files(environment: AgentEnvironment) -> Iterator[tuple[Origin, SettingsFile]]:
    def read(folder: Path, *names: str, origin: Origin = Origin.FILE) -> list[tuple[Origin, SettingsFile]]:
        return [(origin, _read(folder / name, environment)) for name in names]

    project_is_off = places.project_config_is_off(environment)
    if environment.personal:
        yield from read(places.global_folder(environment), "config.json", *_NAMES)
        if environment.env.get("OPENCODE_CONFIG"):
            yield Origin.FILE, _read(environment.folder_from("OPENCODE_CONFIG", environment.cwd), environment)
    for folder in [] if project_is_off else reversed(places.climbed(environment)):
        yield from read(folder, *_NAMES)
    if environment.personal:
        yield from _agent_files(places.global_folder(environment), environment)
    for folder, scope in places.own_folders(environment).items():
        if scope is Scope.PERSONAL or not project_is_off:
            yield from read(folder, *_NAMES)
            yield from _agent_files(folder, environment)
    if environment.personal:
        yield from _variable(Origin.OPENCODE_CONFIG_CONTENT, environment)
        yield from read(places.admin_folder(environment), *_NAMES, origin=Origin.ADMIN)
        yield from _variable(Origin.OPENCODE_PERMISSION, environment)


def _expanded(text: str, environment: AgentEnvironment) -> str:
    return _VARIABLE.sub(lambda variable: environment.env.get(variable[1], ""), text)


def _read(path: Path, environment: AgentEnvironment) -> SettingsFile:
    file = environment.reader.jsonc(path, expand=lambda text: _expanded(text, environment))
    if file.text and not _HAS_OBJECT.search(file.text):  # only a file of no bytes at all counts as empty
        return SettingsFile(path, problem=Reason(f"{path.name} holds no settings", "write {} in it", path))
    return file


def _variable(origin: Origin, environment: AgentEnvironment) -> Iterator[tuple[Origin, SettingsFile]]:
    if not (text := environment.env.get(origin.name)):
        return
    data, name = None, Path(origin.name)
    with suppress(ValueError, RecursionError):
        if origin is Origin.OPENCODE_PERMISSION:
            data = {"permission": parse_json(text)}
        else:
            data = parse_jsonc(_expanded(text, environment))
    problem = Reason(f"{name} is not a JSON object", "correct or unset it")
    yield origin, SettingsFile(name, data) if isinstance(data, dict) else SettingsFile(name, problem=problem)


def _agent_files(folder: Path, environment: AgentEnvironment) -> Iterator[tuple[Origin, SettingsFile]]:
    """An agent defined in Markdown, such as `agents/build.md`, has its settings in the frontmatter."""
    for name in ("agent", "agents"):
        for file in environment.at(folder / name).children.values():
            if not file.is_file or file.path.suffix != ".md":
                continue
            fields = loading.load(file, parser.frontmatter)
            if not isinstance(fields, Rejection):
                data = {"agent": {str(fields.get("name", file.path.stem)): fields}}
                yield Origin.AGENT_FILE, SettingsFile(file.path, data, file.read().decode(errors="replace"))


class _Invalid(Exception):
    def __init__(self, expected: str, *keys: str):
        self.expected = expected
        self.keys = keys


def _extract(file: SettingsFile) -> tuple[Tree, list[Notice]]:
    """The part that bears on skills, checked and in one spelling.

    It is an allow-list: the result names nothing that OpenCode would run, fetch or pay for.
    """
    if file.problem:
        return {}, [Notice(file.problem, fatal=True)]
    try:
        tree = _checked(file.data)
        urls = _skills(file.data).get("urls")
    except _Invalid as error:
        text = f"{'.'.join(error.keys)} in {file.path.name} is not valid"
        return {}, [Notice(file.reason(text, error.expected, *error.keys), fatal=True)]
    notices = [
        Notice(file.reason(f"{'.'.join(keys)} has no effect on skills", fix, *keys))
        for keys, fix in _IGNORED.items()
        if file.get(object, *keys) is not None
    ]
    if urls:
        text = "OpenCode also downloads skills from skills.urls; those are not predicted"
        notices.append(Notice(file.reason(text, None, "skills", "urls")))
    return tree, notices


def _checked(data: Tree) -> Tree:
    tree = _access(data)
    if "paths" in (skills := _skills(data)):
        tree["skills"] = {"paths": skills["paths"]}
    if isinstance(data.get("default_agent"), str):
        tree["default_agent"] = data["default_agent"]
    for name, agent in _mapping(data, "agent").items():
        if not isinstance(agent, dict):
            raise _Invalid("make it an object", "agent", name)
        access = _access(agent, "agent", name)
        permission = as_permission(access.get("tools", {})) | access.get("permission", {})
        tree.setdefault("agent", {})[name] = {"permission": permission}
    return tree


def as_permission(tools: Tree) -> Tree:
    """`tools` is the older way to allow and deny."""
    return {name: "allow" if allowed else "deny" for name, allowed in tools.items()}


def _skills(data: Tree) -> Tree:
    if isinstance(written := data.get("skills"), list):  # the spelling of the next major version
        texts = [place for place in written if isinstance(place, str)]
        if texts != written:
            raise _Invalid("list each folder in quotes", "skills")
        return {
            "paths": [text for text in texts if not _URL.match(text)],
            "urls": list(filter(_URL.match, texts)),
        }
    skills = _mapping(data, "skills")
    for key in ("paths", "urls"):
        value = skills.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise _Invalid('make it a list, such as ["..."]', "skills", key)
    return skills


def _access(data: Tree, *place: str) -> Tree:
    if "permissions" in data:
        raise _Invalid("name it permission", *place, "permissions")
    written = data.get("permission")
    permission = {"*": written} if isinstance(written, str) else _mapping(data, "permission", *place)
    for name, rule in permission.items():
        if any(action not in _ACTIONS for action in (rule.values() if isinstance(rule, dict) else [rule])):
            raise _Invalid('use "allow", "ask" or "deny"', *place, "permission", name)
    tools = _mapping(data, "tools", *place)
    if not all(isinstance(allowed, bool) for allowed in tools.values()):
        raise _Invalid("set each tool to true or false", *place, "tools")
    return {key: value for key, value in (("permission", permission), ("tools", tools)) if value}


def _mapping(data: Tree, key: str, *place: str) -> Tree:
    value = data.get(key, {})
    if not isinstance(value, dict):
        raise _Invalid("make it an object", *place, key)
    return value


def instructions(environment: AgentEnvironment) -> Instructions:
    how = AGENT.instructions
    own = places.global_folder(environment) / how.file, environment.home / ".claude/CLAUDE.md"
    return how._replace(
        listed=tuple(listed_instructions(environment)),
        personal=tuple(filter(os.path.isfile, own))[:1],
        is_shut_out=places.project_config_is_off(environment),
    )


def listed_instructions(environment: AgentEnvironment) -> list[str]:
    """The plain paths among the project's `instructions`. Patterns and addresses are not followed."""
    setting = AGENT.instructions.list_setting
    assert setting
    files = (folder / name for folder in places.climbed(environment) for name in setting.files)
    names = (
        name for file in files for name in texts_in(environment.reader.jsonc(file).get(list, setting.key))
    )
    return list(dict.fromkeys(filter(_PLAIN_PATH.fullmatch, names)))

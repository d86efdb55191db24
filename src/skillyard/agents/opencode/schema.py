"""The part of one OpenCode config file that bears on skills, checked and in one spelling."""

import re
from typing import Any

from skillyard.agents.listing import Notice
from skillyard.agents.settings import SettingsFile

Tree = dict[str, Any]

_ACTIONS = ("allow", "ask", "deny")
_URL = re.compile(r"https?://", re.IGNORECASE)
_USE_PERMISSION = 'deny the skill under "permission": {"skill": {...}}'
_IGNORED = {
    ("skills", "disabled"): _USE_PERMISSION,
    ("skills", "enabled"): _USE_PERMISSION,
    ("skills", "path"): "name it skills.paths",
    ("permission", "skills"): "name it permission.skill",
    ("tools", "skills"): "name it tools.skill",
}


class _Invalid(Exception):
    def __init__(self, expected: str, *keys: str):
        self.expected = expected
        self.keys = keys


def extract(file: SettingsFile) -> tuple[Tree, list[Notice]]:
    """An allow-list: the result names nothing that OpenCode would run, fetch or pay for."""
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
    if isinstance(places := data.get("skills"), list):  # the spelling of the next major version
        texts = [place for place in places if isinstance(place, str)]
        if texts != places:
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

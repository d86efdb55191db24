"""Warnings about `agents/openai.yaml`: the display fields, icons and tool dependencies."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from skillyard.checks.lint.subject import Subject
from skillyard.skill import openai_yaml, yamltree
from skillyard.skill.findings import Finding, Rule, Severity
from skillyard.skill.openai_yaml import child, texts_in
from skillyard.skill.yamltree import Mapping, Scalar, YamlError, YamlNode
from skillyard.util.wording import joined

OPENAI_YAML = Rule(
    "openai-yaml", Severity.WARNING, "A display field, icon or tool in `agents/openai.yaml` cannot be used."
)
RULES = (OPENAI_YAML,)

_IN_ASSETS = re.compile(r"(\.\./)*assets/")  # a plugin's skills may share the plugin's icons


class _Fault(NamedTuple):
    node: YamlNode
    message: str
    fix: str


def check(skill: Subject) -> Iterator[Finding]:
    sidecar = skill.document.sidecar
    if not sidecar or sidecar.mistakes:
        return
    readers = [agent.id for agent in skill.agents if agent.sidecar_fields]
    has_error = any(agent.sidecar_fields for agent in skill.misreadings)
    if not readers or has_error:
        return
    try:
        root = yamltree.parse(sidecar.saved.text)
    except YamlError as error:
        place = skill.in_sidecar(error.offset, error.offset)
        yield OPENAI_YAML.at(place, f"the whole file is ignored: {error}", "correct the YAML", readers)
        return
    for node, message, fix in (*_of_interface(root, skill.folder.path), *_of_tools(root)):
        yield OPENAI_YAML.at(skill.in_sidecar(node.start, node.end), message, fix, readers)


def _of_interface(root: YamlNode | None, folder: Path) -> Iterator[_Fault]:
    for key in openai_yaml.DISPLAY_FIELDS:
        if stray := child(root, key):
            yield _Fault(stray, f"`{key}` is not inside `interface`", "indent it below `interface:`")
    interface = child(root, "interface")
    yield from _of_keys(interface, "`interface`", openai_yaml.DISPLAY_FIELDS)
    for key in openai_yaml.DISPLAY_FIELDS:
        node = child(interface, key)
        if isinstance(node, Scalar):
            yield from _of_value(key, node, folder)
        elif node:
            yield _Fault(node, f"`{key}` is not text, so the whole file is ignored", "put it in quotes")


def _of_value(key: str, node: Scalar, folder: Path) -> Iterator[_Fault]:
    text = " ".join(node.text.split())
    if key == "brand_color" and not openai_yaml.COLOR.fullmatch(text):
        yield _Fault(node, "`brand_color` is not a colour", 'write it like "#1A73E8", with the quotes')
    elif node.value is None or not text:
        yield _Fault(node, f"`{key}` is empty", "fill it in, or delete the line")
    elif len(text) > (limit := openai_yaml.MAX_LENGTHS.get(key, len(text))):
        yield _Fault(node, f"`{key}` has {len(text):,} characters, and {limit:,} are allowed", "shorten it")
    elif key in openai_yaml.ICONS and not _IN_ASSETS.match(posixpath.normpath(text)):
        yield _Fault(
            node, f"the icon `{text}` is ignored outside `assets/`", "move it to the skill's assets/"
        )
    elif key in openai_yaml.ICONS and not os.path.isfile(folder / node.text):
        yield _Fault(node, f"the icon `{text}` does not exist", "give its path from the skill's folder")


def _of_tools(root: YamlNode | None) -> Iterator[_Fault]:
    dependencies = child(root, "dependencies")
    yield from _of_keys(dependencies, "`dependencies`", ["tools"])
    tools = child(dependencies, "tools")
    if tools and not _is_null(tools) and not isinstance(tools, yamltree.Sequence):
        yield _Fault(tools, "`tools` is not a list, so the whole file is ignored", "start each with `- `")
    for tool in tools.items if isinstance(tools, yamltree.Sequence) else ():
        yield from _of_keys(tool, "a tool", openai_yaml.TOOL_FIELDS)
        fields = texts_in(tool)
        if isinstance(tool, Mapping) and (absent := [k for k in ("type", "value") if not fields.get(k)]):
            keys = joined([f"`{key}`" for key in absent])
            yield _Fault(tool, f"this tool lacks {keys}", "give its `type`, such as mcp, and name as `value`")
        elif "url" in fields and not re.match(r"https?://", fields["url"]):
            yield _Fault(child(tool, "url") or tool, "`url` is no web address", "start it with https://")


def _of_keys(node: YamlNode | None, what: str, known: Sequence[str]) -> Iterator[_Fault]:
    if isinstance(node, Mapping):
        for key in (key for key, _ in node.pairs if isinstance(key, Scalar) and key.text not in known):
            near = get_close_matches(key.text, known, n=1)
            fix = f"write `{near[0]}`" if near else "delete it"
            yield _Fault(key, f"{what} has no field `{key.text}`", fix)
    elif node and not _is_null(node):
        yield _Fault(node, f"{what} is not a map, so the whole file is ignored", "write `key: value` lines")


def _is_null(node: YamlNode) -> bool:
    return isinstance(node, Scalar) and node.value is None

"""What an author wrote in `agents/openai.yaml`: how the skill is displayed, and the tools that it needs."""

import re
from typing import NamedTuple

from skillyard.skill import yamltree
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlError, YamlNode

ICONS = ("icon_small", "icon_large")
MAX_LENGTHS = {"display_name": 64, "short_description": 1024, "default_prompt": 1024}
DISPLAY_FIELDS = ("display_name", "short_description", *ICONS, "brand_color", "default_prompt")
TOOL_FIELDS = ("type", "value", "description", "transport", "command", "url", "oauth")
COLOR = re.compile(r"#[0-9A-Fa-f]{6}")


class Declared(NamedTuple):
    interface: dict[str, str]
    tools: list[dict[str, str]]


def declared(text: str) -> Declared:
    """Takes whatever has the expected shape and passes over the rest. Raises PastLimit."""
    try:
        root = yamltree.parse(text)
    except YamlError:  # the agent ignores such a file, and `lint` reports it
        root = None
    tools = child(child(root, "dependencies"), "tools")
    entries = map(texts_in, tools.items if isinstance(tools, Sequence) else ())
    return Declared(texts_in(child(root, "interface")), list(filter(None, entries)))


def mcp_servers(text: str) -> set[str]:
    tools = declared(text).tools
    return {tool["value"] for tool in tools if tool.get("type", "").lower() == "mcp" and "value" in tool}


def child(node: YamlNode | None, key: str) -> YamlNode | None:
    return node.get(key) if isinstance(node, Mapping) else None


def texts_in(node: YamlNode | None) -> dict[str, str]:
    return {
        key.text: value.text
        for key, value in (node.pairs if isinstance(node, Mapping) else ())
        if isinstance(key, Scalar) and isinstance(value, Scalar) and value.value is not None
    }

"""A new skill's `agents/openai.yaml`, with the icons that it names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skillyard.errors import UnusableInput
from skillyard.inventory.naming import title_of
from skillyard.skill import openai_yaml
from skillyard.skill.disk import read_limited
from skillyard.skill.document import Document
from skillyard.skill.quoting import quoted
from skillyard.skill.source import OPENAI_FILE

_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。！？])|\n")
_SERVER = re.compile(r"([\w.-]+)(?:=(https?://\S+))?")


@dataclass(frozen=True)
class Display:
    display_name: str | None = None
    short_description: str | None = None
    icon_small: Path | None = None
    icon_large: Path | None = None
    brand_color: str | None = None
    default_prompt: str | None = None
    servers: Sequence[str] = ()
    """The MCP servers that it needs, each as `NAME` or `NAME=URL`."""


def display_files(document: Document, display: Display) -> dict[str, bytes]:
    """What is not given comes from the name and description. Raises UnusableInput."""
    files: dict[str, bytes] = {}
    fields = {
        "display_name": display.display_name or title_of(document.name),
        "short_description": display.short_description or _summary(document.description or ""),
        "icon_small": display.icon_small and _taken(display.icon_small, files),
        "icon_large": display.icon_large and _taken(display.icon_large, files),
        "brand_color": display.brand_color,
        "default_prompt": display.default_prompt or f"Use ${document.name} for this task.",
    }
    if display.brand_color and not openai_yaml.COLOR.fullmatch(display.brand_color):
        raise UnusableInput(f"{display.brand_color!r} is not a colour. Write it like '#1A73E8'.")
    for key, limit in openai_yaml.MAX_LENGTHS.items():
        if len(fields[key] or "") > limit:
            raise UnusableInput(f"The {key.replace('_', ' ')} may have {limit:,} characters. Shorten it.")
    lines = ["interface:", *(f"  {key}: {quoted(text)}" for key, text in fields.items() if text)]
    if display.servers:
        lines += ["dependencies:", "  tools:", *map(_tool, display.servers)]
    if document.is_manual_only:
        lines += ["policy:", "  allow_implicit_invocation: false"]
    return {**files, "/".join(OPENAI_FILE): "\n".join([*lines, ""]).encode(errors="replace")}


def _summary(description: str) -> str:
    """The first sentence that says what the skill does, rather than when to use it."""
    sentences = list(filter(None, _SENTENCE_END.split(description))) or [""]
    return next((one for one in sentences if not re.match("(Do not u|U)se when", one)), sentences[0])


def _taken(icon: Path, files: dict[str, bytes]) -> str:
    try:
        data = read_limited(icon)
    except OSError as error:
        raise UnusableInput(f"Cannot read {icon}: {error.strerror}.") from None
    if files.setdefault(f"assets/{icon.name}", data) != data:
        raise UnusableInput(f"Both icons are called {icon.name}. Rename one.")
    return f"./assets/{icon.name}"


def _tool(server: str) -> str:
    if not (found := _SERVER.fullmatch(server)):
        raise UnusableInput("Give an MCP server as NAME, or as NAME=https://ADDRESS.")
    address = f'\n      transport: "streamable_http"\n      url: {quoted(found[2])}' if found[2] else ""
    return f'    - type: "mcp"\n      value: {quoted(found[1])}{address}'

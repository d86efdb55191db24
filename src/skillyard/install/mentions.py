"""What a skill's files point to outside its own folder. Whether that exists is for the caller to find."""

import posixpath
import re

from msgspec import Struct

from skillyard.agents.packaging import ROOT_SPELLINGS
from skillyard.changes.content import File, Folder
from skillyard.skill.links import relative_links

# Each pattern starts with a literal, which keeps the search quick.
_UPWARD_PATH = re.compile(r"\.\./(?<![\w.]\.\./)[\w./@-]+")
_ROOT_PATH = re.compile(rf"(?:{ROOT_SPELLINGS.pattern})[\"']?([\w./@-]*)")
_IN_SKILLS_FOLDER = re.compile(r"skills/([\w-]+)/")
_NAME_IN_CODE = re.compile(
    r"`(?:[/$]([\w-]+)(?: [^`\n]{0,80})?`|([\w-]+)(?:/SKILL\.md`|`\*{0,2} [sS]kill\b))"
)
_CALL = re.compile(r":(?<=\w:)([a-zA-Z][\w-]*)")
_PLUGIN_NAME = re.compile(r"[\w-]+$")
_LONGEST_NAME = 64


class Mentions(Struct):
    paths: set[str] = set()
    """From the skill's folder, so each starts with `../`."""
    in_plugin: set[str] = set()
    """Paths from the plugin's folder, which an agent knows only for a plugin that it has installed."""
    names: set[str] = set()
    """Words that are used as a skill's name is."""
    calls: set[tuple[str, str]] = set()
    """All that is written as `plugin:name`."""


def mentions_in(content: Folder) -> Mentions:
    found = Mentions()
    for name, file in content.entries.items():
        if not isinstance(file, File):
            continue
        if b"PLUGIN_ROOT" in file.data:
            paths = _ROOT_PATH.findall(file.data.decode(errors="replace"))
            found.in_plugin.update(path.rstrip(".").strip("/") for path in paths)
        if name.endswith(".md"):
            _read_markdown(file.data.decode(errors="replace"), posixpath.dirname(name), found)
    return found


def _read_markdown(text: str, folder: str, found: Mentions) -> None:
    if "../" in text:
        typed = {path.rstrip(".") for path in _UPWARD_PATH.findall(text)}
        for target in typed | {link.target for link in relative_links(text)}:
            path = posixpath.normpath(posixpath.join(folder, target))
            if path.startswith("../") and not path.endswith(".."):
                found.paths.add(path)
    found.names.update(_IN_SKILLS_FOLDER.findall(text))
    found.names.update(called or named for called, named in _NAME_IN_CODE.findall(text))
    for call in _CALL.finditer(text):
        if plugin := _PLUGIN_NAME.search(text, max(0, call.start() - _LONGEST_NAME), call.start()):
            found.calls.add((plugin[0], call[1]))

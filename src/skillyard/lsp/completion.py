"""Completion in Markdown and YAML: fields and their values, `::name`, and links to a skill's files."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from skillyard.agents.registry import AGENTS
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Kind, is_dotfile, is_noise
from skillyard.inventory.parsing import Priority
from skillyard.lsp.buffers import Buffer, Role
from skillyard.lsp.desk import Desk
from skillyard.skill.fields import AGENT_FIELDS, SPEC_FIELDS, SWITCH_FIELDS
from skillyard.skill.splice import line_start
from skillyard.util.walking import NEVER_SEARCHED, files_below
from skillyard.util.wording import joined

MEANINGS = {
    "name": "The skill's name, which is also its folder's.",
    "description": "What the skill does and when to use it. The model chooses by this.",
    "license": "The licence's name, or the file that holds it.",
    "compatibility": "What the skill needs, such as programs or network access.",
    "metadata": "Further keys and values of your own.",
    "allowed-tools": "Tools that the skill may use without asking.",
    "agent": "The kind of subagent that runs the skill, with `context: fork`.",
    "argument-hint": "Shown after the skill's name while the user types it. Put it in quotes.",
    "arguments": "Names for the arguments, which the body uses as `$name`.",
    "background": "Whether the subagent runs in the background, with `context: fork`.",
    "context": "`fork` runs the skill in a subagent.",
    "disable-model-invocation": "`true` lets only the user start the skill.",
    "disallowed-tools": "Tools that are taken away while the skill is in use.",
    "effort": "How hard the model thinks while the skill is in use.",
    "hooks": "Commands that run on events while the skill is in use.",
    "model": "The model to use with this skill.",
    "paths": "File patterns. It is held back until a matching file is read.",
    "shell": "The shell for the commands that the body marks with `!`.",
    "user-invocable": "`false` lets only the model start the skill.",
    "when_to_use": "Added to the description in the listing.",
    "priority": "Rules of higher priority come first.",
    "title": "One line that sums it up.",
}
_NOTE_FIELDS = {Role.RULE: ("priority", "paths", "title"), Role.MEMORY: ("title",)}
_VALUES = {
    **dict.fromkeys((*SWITCH_FIELDS, "background", "allow_implicit_invocation"), ("true", "false")),
    "context": ("fork",),
    "priority": tuple(Priority),
}
_MOST_FILES = 1000
_REACH = 300

_FENCE = re.compile(r"^---[ \t]*\r?$", re.MULTILINE)
_TOP_KEY = re.compile(r"^([\w-]+):", re.MULTILINE)
_TYPED_KEY = re.compile(r"( *)([\w-]*)")
_TYPED_VALUE = re.compile(r" *([\w-]+): +(\w*)")
_TYPED_MARKER = re.compile(r"(?<![\w:>)\]])::((?:[\w.-]+:)?[\w.-]*)\Z")
_TYPED_LINK = re.compile(r"\]\((?:\./)?([^\s():#]*)\Z")


class Suggestion(NamedTuple):
    label: str
    typed: str
    """What it replaces, before the cursor."""
    suffix: str = ""
    detail: str | None = None
    meaning: str | None = None


def suggestions(desk: Desk, buffer: Buffer, offset: int) -> Iterator[Suggestion]:
    line = buffer.text[max(line_start(buffer.text, offset), offset - _REACH) : offset]
    yaml = buffer.text if buffer.role is Role.SIDECAR else _frontmatter(buffer.text, offset)
    if marker := _TYPED_MARKER.search(line):
        yield from _skills(desk, buffer, marker[1])
    elif buffer.role is Role.SKILL and (link := _TYPED_LINK.search(line)):
        yield from (Suggestion(quote(name), link[1]) for name in islice(_files(buffer.path), _MOST_FILES))
    elif yaml is not None:
        if value := _TYPED_VALUE.fullmatch(line):
            yield from (Suggestion(word, value[2]) for word in _VALUES.get(value[1], ()))
        elif key := _TYPED_KEY.fullmatch(line):
            above = _TOP_KEY.findall(buffer.text, 0, offset)[-1:] if key[1] else []
            for name, readers in _fields(buffer.role, "".join(above)).items():
                if not re.search(rf"^{key[1]}{name}:", yaml, re.MULTILINE):
                    yield Suggestion(name, key[2], ": ", joined(readers) or None, MEANINGS.get(name))


def _frontmatter(text: str, offset: int) -> str | None:
    """If the cursor is in it. Half-typed, it may have no end yet, and need not be YAML."""
    if not (opening := _FENCE.match(text)):
        return None
    closing = _FENCE.search(text, opening.end())
    end = closing.start() if closing else len(text) + 1
    return text[:end] if opening.end() < offset < end else None


def _fields(role: Role, parent: str) -> dict[str, list[str]]:
    """The keys at the top or below `parent`, each with the agents that it is special to."""
    if role is Role.SIDECAR:
        found: dict[str, list[str]] = {}
        for agent in AGENTS.values():
            paths = (path.partition(".") for path in agent.sidecar_fields)
            for name in dict.fromkeys(key if parent else top for top, _, key in paths if parent in ("", top)):
                found.setdefault(name, []).append(agent.title)
        return found
    names = () if parent else _NOTE_FIELDS.get(role, SPEC_FIELDS + AGENT_FIELDS)
    agents = AGENTS.values() if role is Role.SKILL else ()
    return {name: [agent.title for agent in agents if name in agent.own_fields] for name in names}


def _skills(desk: Desk, buffer: Buffer, typed: str) -> Iterator[Suggestion]:
    for item in Inventory.load(desk.start_for(buffer.path), kinds=[Kind.SKILL]).items:
        if item.name.isprintable():
            yield Suggestion(item.name, typed, detail=item.key, meaning=item.description)


def _files(skill_file: Path) -> Iterator[str]:
    folder = skill_file.parent
    for path in files_below(folder, lambda sub: sub.name in NEVER_SEARCHED or is_dotfile(sub.name)):
        name = path.relative_to(folder).as_posix()
        if path != skill_file and not is_dotfile(name) and not is_noise(name):
            yield name

"""How Codex reads one SKILL.md."""

import re
from typing import Any

from skillyard.agents.codex import policy
from skillyard.agents.codex.repair import repaired
from skillyard.agents.codex.rust import TEXT, WHITESPACE, Misfit, Shape, deserialize, one_line
from skillyard.agents.reading import Reading, Rejection
from skillyard.skill import yamltree
from skillyard.skill.source import SkillSource

MAX_NAME_LENGTH = 64

_BLANKS = f"[{WHITESPACE.replace(chr(10), '')}]*+"
_OPENING = re.compile(f"{_BLANKS}---{_BLANKS}(?:\n|\\Z)")
_CLOSING = re.compile(f"\n{_BLANKS}---{_BLANKS}(?:\n|\\Z)")
_TOP_LEVEL_KEY = re.compile(r"^([\w-]+):", re.MULTILINE)
_FIELDS: Shape = {"name": TEXT, "description": TEXT, "metadata": {"short-description": TEXT}}


def read(source: SkillSource) -> Reading | Rejection:
    if source.is_link:
        return Rejection(
            "SKILL.md is itself a symbolic link, which Codex skips", fix="link the skill's folder instead"
        )
    frontmatter = _frontmatter(source.data)
    fields = _fields(frontmatter) if isinstance(frontmatter, str) else frontmatter
    if isinstance(fields, Rejection):
        return fields

    name = one_line(fields.get("name") or "") or one_line(source.folder_name) or "skill"
    if len(name) > MAX_NAME_LENGTH:
        return Rejection(f"the name is longer than {MAX_NAME_LENGTH} characters", "name", "shorten the name")
    if not (description := one_line(fields.get("description") or "")):
        return Rejection(
            "the description is missing or empty", "description", "say what the skill does in `description:`"
        )
    sidecar = policy.read(source.openai_yaml)
    return Reading(name, description, sidecar.manual_only, sidecar_ignored=sidecar.fault)


def _frontmatter(data: bytes) -> str | Rejection:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return Rejection("the file is not saved as UTF-8", fix="save it as UTF-8")
    if text.startswith("\ufeff"):
        return Rejection("the file starts with a byte order mark", fix="save it as UTF-8 without one")
    if not (opening := _OPENING.match(text)):
        if text.startswith("---\r"):
            return Rejection(
                "the lines end in a bare carriage return", fix="save it with LF or CRLF line ends"
            )
        return Rejection("the first line is not `---`", fix="start the file with its frontmatter")
    if not (closing := _CLOSING.search(text, opening.end() - 1)):
        return Rejection("the frontmatter is not closed", fix="end it with a line of `---`")
    return text[opening.end() : closing.start() + 1].replace("\r\n", "\n")


def _fields(frontmatter: str) -> dict[str, Any] | Rejection:
    fields = _attempt(frontmatter)
    return _attempt(repaired(frontmatter)) if isinstance(fields, Rejection) else fields


def _attempt(frontmatter: str) -> dict[str, Any] | Rejection:
    try:
        return dict(deserialize(yamltree.parse(frontmatter), _FIELDS))
    except Misfit as error:
        return Rejection(str(error), error.keys[0] if error.keys else None)
    except yamltree.YamlError as error:
        keys = _TOP_LEVEL_KEY.findall(frontmatter, 0, error.offset + 1)
        return Rejection(f"the frontmatter is not valid YAML: {error}", keys[-1] if keys else None)

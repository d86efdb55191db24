"""OpenCode wants a name as text and, to list the skill, a description as text. It checks nothing else."""

import json
import re
from typing import Any

from skillyard.agents import jsyaml
from skillyard.agents.javascript import WHITESPACE, trim
from skillyard.agents.reading import Reading, Rejection
from skillyard.skill.source import SkillSource

_KINDS = {list: "a list", dict: "a mapping", bool: "true or false"}

_OPENING = re.compile(r"\ufeff?---(?!-)([^\n]*)\n")
# The retry is stricter about the first line: a byte order mark or a blank after `---` rules it out.
_REPAIRABLE = re.compile(r"---\r?\n(.*?)\r?\n---", re.DOTALL)
_SIMPLE_FIELD = re.compile(rf"([a-zA-Z_][a-zA-Z0-9_]*+)[{WHITESPACE}]*+:[{WHITESPACE}]*+([^\r\u2028\u2029]*)")


def read(source: SkillSource, version: str | None = None) -> Reading | Rejection:
    fields = frontmatter(source)
    if isinstance(fields, Rejection):
        return fields
    if "name" not in fields:
        return Rejection("the frontmatter has no name", "name", "add a `name:` line")
    for field in ("name", "description"):
        if not isinstance(value := fields.get(field, ""), str):
            return _not_text(field, value)
    return Reading(fields["name"], fields.get("description"))


def _not_text(field: str, value: Any) -> Rejection:
    if value is None:
        return Rejection(f"the {field} has no value", field)
    kind = value.value if isinstance(value, jsyaml.Opaque) else _KINDS.get(type(value), "a number")
    return Rejection(f"the {field} is read as {kind}, not as text", field, "put it in quotes")


def is_code(data: bytes) -> bool:
    """Whether the frontmatter is marked as JavaScript, which OpenCode runs as soon as it finds the file."""
    return _is_javascript(_OPENING.match(data.decode(errors="replace")))


def frontmatter(source: SkillSource) -> dict[str, Any] | Rejection:
    """As the gray-matter library reads it, with one retry for stray colons."""
    text = source.text
    opening = _OPENING.match(text)
    if _is_javascript(opening):
        return Rejection(
            "not checked: the frontmatter is marked as JavaScript, which OpenCode runs as code",
            fix="write it as YAML, after a line with only `---`",
        )
    if not opening:
        return Rejection("the file does not start with a `---` line", fix="put the frontmatter first")
    language = trim(opening[1])
    end = text.find("\n---", opening.end() - 1)  # without a closing fence, the whole file is frontmatter
    block = text[opening.end() : end if end >= 0 else None]
    if language == "json":
        return _json(block)
    if language.lower() not in ("", "yaml", "yml"):
        return Rejection("there is text after the opening `---`", fix="put `---` on a line of its own")
    try:
        value = _yaml(block, text)
    except jsyaml.InvalidYaml as error:
        if end < 0:
            return Rejection("the frontmatter is not closed by a `---` line")
        return Rejection(f"the frontmatter is not valid YAML: {error}", error.field)
    return value if isinstance(value, dict) else {}


def _is_javascript(opening: re.Match[str] | None) -> bool:
    return opening is not None and trim(opening[1]).lower() in ("js", "javascript")


def _json(block: str) -> dict[str, Any] | Rejection:
    try:
        value = json.loads(block)
    except (ValueError, RecursionError):
        return Rejection("the frontmatter is marked as JSON, but is not valid JSON")
    return value if isinstance(value, dict) else {}


def _yaml(block: str, whole_file: str) -> Any:
    try:
        return jsyaml.load(block, 3)
    except jsyaml.InvalidYaml:
        if not _REPAIRABLE.match(whole_file):
            raise
    lines = block.removesuffix("\r").replace("\r\n", "\n").split("\n")
    return jsyaml.load("\n".join(map(_colons_as_text, lines)), 3)


def _colons_as_text(line: str) -> str:
    """Turns an unquoted top-level value with a colon into a literal block, whatever it was meant to be."""
    field = _SIMPLE_FIELD.fullmatch(line)
    if not field or ":" not in field[2] or field[2].startswith(("'", '"')):
        return line
    return f"{field[1]}: |-\n  {trim(field[2])}"

"""How Copilot reads a skill or command: strictly, and dropping the file at the first fault."""

import re
from typing import Any

from skillyard.agents import javascript
from skillyard.agents.reading import Reading, Rejection
from skillyard.agents.rust import BLANKS, WHITESPACE, DuplicateKey, load_fields
from skillyard.skill.source import SkillSource
from skillyard.skill.yamltree import YamlError

MAX_FILE_BYTES = 1024 * 1024
MAX_NAME = 64
MAX_DESCRIPTION = 1024
SUMMARY_LINES = 3

_OPENING = re.compile(rf"\ufeff?---{BLANKS}\n")
_CLOSING = re.compile(rf"\n---{BLANKS}(?:\n|\Z)")
_BLOCK_HEADER = re.compile(r"[|>](?![1-9]?-)[-+1-9]{0,2}[ \t]*(?:#|\r?\n)")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.: -]*")
_FIELD = re.compile(r"^([\w-]+):", re.MULTILINE)
_NAME_RULE = "ASCII letters, digits, spaces and `-_.:`, starting with a letter or digit"
_SKILL_SWITCHES = ("user-invocable", "disable-model-invocation")
_COMMAND_SWITCHES = ("disable-model-invocation",)
_TOO_LARGE = Rejection("the file is larger than 1 MiB", fix="move part of it to files that it links to")


def read(source: SkillSource, version: str | None = None) -> Reading | Rejection:
    if len(source.data) > MAX_FILE_BYTES:
        return _TOO_LARGE
    parts = _split(source)
    if isinstance(parts, Rejection):
        return parts
    fields, body = parts
    return _wrong_type(fields, _SKILL_SWITCHES) or _reading(fields, body, source.folder_name)


def read_command(stem: str, source: SkillSource) -> Reading | Rejection:
    """A command file may do without frontmatter, unless it looks as if it were meant to have some."""
    if len(source.data) > MAX_FILE_BYTES:
        return _TOO_LARGE
    parts = _split(source)
    if isinstance(parts, Rejection):
        return parts if source.text.lstrip(WHITESPACE).startswith("---") else _reading({}, source.text, stem)
    fields, body = parts
    return _wrong_type(fields, _COMMAND_SWITCHES) or _reading(fields, body, stem)


def _split(source: SkillSource) -> tuple[dict[str, Any], str] | Rejection:
    """The fields and the body."""
    text = source.text
    opening = _OPENING.match(text)
    if not opening:
        return _no_frontmatter(source.data)
    closing = _CLOSING.search(text, opening.end() - 1)
    if not closing:
        return Rejection("the frontmatter is not closed", fix="end it with a line of just `---`")
    frontmatter = text[opening.end() : closing.start() + 1]
    try:
        return load_fields(_as_parsed(frontmatter)), text[closing.end() :]
    except YamlError as error:
        return _invalid_yaml(frontmatter, error)


def _as_parsed(frontmatter: str) -> str:
    """Copilot cuts off the last line end. Only block scalars notice, so other text keeps it for the cache."""
    if _BLOCK_HEADER.search(frontmatter):
        return frontmatter.removesuffix("\n").removesuffix("\r")
    return frontmatter


def _no_frontmatter(data: bytes) -> Rejection:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return Rejection("the file is saved as UTF-16", fix="save it as UTF-8")
    if data.startswith(b"---\r"):
        return Rejection("the lines end in a bare carriage return", fix="save it with LF or CRLF line ends")
    return Rejection("the file does not start with frontmatter", fix="make its first line just `---`")


def _invalid_yaml(frontmatter: str, error: YamlError) -> Rejection:
    if isinstance(error, DuplicateKey):
        return Rejection(error.problem, error.key, "keep one of them")
    fields_so_far = _FIELD.findall(frontmatter, 0, error.offset)
    field = fields_so_far[-1] if fields_so_far else None
    return Rejection(f"the frontmatter is not valid YAML: {error.problem}", field)


def _wrong_type(fields: dict[str, Any], switches: tuple[str, ...]) -> Rejection | None:
    for key in ("name", "description"):
        if fields.get(key, "") is None:
            return Rejection(f"`{key}` has no value", key, "give it one")
    for key in ("name", "description", "argument-hint"):
        if not isinstance(fields.get(key), str | None):
            return Rejection(f"`{key}` is not read as text", key, "put the value in quotes")
    tools = fields.get("allowed-tools", "")
    if not all(isinstance(tool, str) for tool in (tools if isinstance(tools, list) else [tools])):
        return Rejection(
            "`allowed-tools` is neither text nor a list of texts",
            "allowed-tools",
            "name the tools, or remove the field",
        )
    for key in switches:
        if not isinstance(fields.get(key, False), bool):
            return Rejection(f"`{key}` is neither true nor false", key, "write true or false, without quotes")
    return None


def _reading(fields: dict[str, Any], body: str, default_name: str) -> Reading | Rejection:
    name = fields.get("name", default_name).strip(WHITESPACE)
    subject = "the name" if "name" in fields else "the name, taken from the path,"
    if not _NAME.fullmatch(name):
        return Rejection(f"{subject} is not made of {_NAME_RULE}", "name")
    if len(name) > MAX_NAME:
        return Rejection(f"{subject} is longer than {MAX_NAME} characters", "name", "shorten it")
    description = fields["description"] if "description" in fields else _summary(body)
    if javascript.length(description) > MAX_DESCRIPTION:
        return Rejection(
            f"the description is longer than {MAX_DESCRIPTION:,} characters", "description", "shorten it"
        )
    return Reading("-".join(name.split()), description, fields.get("disable-model-invocation", False))


def _summary(body: str) -> str:
    lines = (line.strip(WHITESPACE) for line in body.split("\n"))
    prose = [line for line in lines if line and not line.startswith("#")]
    start = javascript.head(" ".join(prose[:SUMMARY_LINES]), MAX_DESCRIPTION)
    return start.encode(errors="ignore").decode()  # drops half a surrogate pair

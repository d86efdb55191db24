"""How Codex reads one SKILL.md."""

import re
from typing import Any

from skillyard.agents.codex import policy
from skillyard.agents.reading import Reading, Rejection
from skillyard.agents.rust import BLANKS, TEXT, WHITESPACE, Misfit, Shape, deserialize, one_line
from skillyard.skill import yamltree
from skillyard.skill.source import SkillSource
from skillyard.skill.yamltree import Mapping, Scalar, YamlNode

MAX_NAME_LENGTH = 64

_OPENING = re.compile(f"{BLANKS}---{BLANKS}(?:\n|\\Z)")
_CLOSING = re.compile(f"\n{BLANKS}---{BLANKS}(?:\n|\\Z)")
_TOP_LEVEL_KEY = re.compile(r"^([\w-]+):", re.MULTILINE)
_FIELDS: Shape = {"name": TEXT, "description": TEXT, "metadata": {"short-description": TEXT}}

_KEY = re.compile(f"[{WHITESPACE}]*+[^:]++:[{WHITESPACE}]++")
_COMMENT = re.compile(f"(?<![^{WHITESPACE}])#")
_COLON = re.compile(f":[{WHITESPACE}]")


def read(source: SkillSource, version: str | None = None) -> Reading | Rejection:
    if source.is_link:
        return Rejection(
            "SKILL.md is itself a symbolic link, which Codex skips", fix="link the skill's folder instead"
        )
    frontmatter = _frontmatter(source)
    if isinstance(frontmatter, Rejection):
        return frontmatter
    fields = _fields(frontmatter)
    if isinstance(fields, Rejection):
        fields = _fields(_repaired(frontmatter))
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


def _frontmatter(source: SkillSource) -> str | Rejection:
    text = source.text
    if "\ufffd" in text and text.encode() != source.data:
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
    try:
        return dict(deserialize(yamltree.parse(frontmatter), _FIELDS))
    except Misfit as error:
        return Rejection(str(error), error.keys[0] if error.keys else None)
    except yamltree.YamlError as error:
        keys = _TOP_LEVEL_KEY.findall(frontmatter, 0, error.offset + 1)
        return Rejection(f"the frontmatter is not valid YAML: {error}", keys[-1] if keys else None)


def _repaired(frontmatter: str) -> str:
    """Codex's second try at frontmatter that did not parse: it quotes the values that look like prose."""
    lines = []
    block_indent = None  # of the key whose `|` or `>` block we are in
    for line in frontmatter.split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        if block_indent is None or (indent <= block_indent and line.strip(WHITESPACE)):
            key, value, comment = _split_line(line)
            block_indent = indent if value.startswith(("|", ">")) else None
            if _needs_quotes(value):
                line = "{}'{}'{}".format(key, value.replace("'", "''"), comment)
        lines.append(line)
    return "\n".join(lines)


def _split_line(line: str) -> tuple[str, str, str]:
    """The key with its colon and spaces, the value, and the comment with the spaces before it."""
    if not (key := _KEY.match(line)):
        return line, "", ""
    rest = line[key.end() :]
    comment = _COMMENT.search(rest)
    value = rest[: comment.start() if comment else None].rstrip(WHITESPACE)
    return key[0], value, rest[len(value) :] if comment else ""


def _needs_quotes(value: str) -> bool:
    if value.startswith(("|", ">", "'", '"')):
        return False
    return bool(_COLON.search(value)) or (value.startswith(("[", "{", "@", "`")) and not _is_yaml(value))


def _is_yaml(value: str) -> bool:
    try:
        root = yamltree.parse(value)
    except yamltree.YamlError:
        return False
    return root is None or not any(map(_repeats_a_key, yamltree.walk(root)))


def _repeats_a_key(node: YamlNode) -> bool:
    pairs = node.pairs if isinstance(node, Mapping) else []
    keys = [repr(key.value) for key, _ in pairs if isinstance(key, Scalar)]
    return len(set(keys)) < len(keys)

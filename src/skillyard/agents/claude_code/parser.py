"""What Claude Code makes of one SKILL.md or command file. It repairs frontmatter that is not valid YAML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from skillyard.agents import javascript
from skillyard.agents.claude_code import bun_yaml
from skillyard.agents.claude_code.text import cleaned
from skillyard.agents.reading import Reading, Rejection
from skillyard.skill.source import SkillSource
from skillyard.skill.yamltree import YamlError

MAX_FILE_BYTES = 1_000_000
MAX_FRONTMATTER = 65_536
MAX_FALLBACK = 100

_TRUE_WORDS = frozenset({"true", "yes", "on", "1"})
_RESERVED = Rejection("the name is reserved for skills synced from claude.ai", fix="rename the folder")
_BADLY_SPACED = re.compile(r"(?:^|:)(?:[ :]|$)| (?:[ :]|$)|[^\S ]")
_HEADING = re.compile(f"#+[{javascript.WHITESPACE}]+([^\r\u2028\u2029]+)")
_FIRST_LINE = re.compile(f"[^{javascript.WHITESPACE}][^\n]*")

_OPENING = re.compile(f"---[{javascript.WHITESPACE}]*\n")
_FIELD = re.compile(f"([a-zA-Z_-]+):[{javascript.WHITESPACE}]+([^\r\u2028\u2029]+)")
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_SYNTAX = re.compile(r"""^[&!|>"'#]|\s#|^\*[\w-]+(?:[\s,]|$)""", re.ASCII)
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class ParsedDocument:
    """The parts of a file that bear on the listing."""

    description: str | None
    first_line: str | None
    """Stands in for a missing description."""
    declared_name: str | None
    when_to_use: str | None
    manual_only: bool
    has_paths: bool
    """Whether it waits for a matching file to be touched."""
    fields_ignored: str | None


def read(source: SkillSource) -> Reading | Rejection:
    document = name_fault(source.folder_name) or read_skill(source)
    if isinstance(document, Rejection):
        return document
    description = document.description or document.first_line or "Skill"
    return Reading(source.folder_name, description, document.manual_only, document.fields_ignored)


def name_fault(name: str) -> Rejection | None:
    """Why nothing can be listed under this name."""
    if name.lower().partition(":")[0] == "anthropic-skills":
        return _RESERVED
    if cleaned(name) != name or _BADLY_SPACED.search(name):
        return Rejection(
            "the name holds `<`, `>`, an invisible character, or a stray space or colon",
            fix="rename the folder or file",
        )
    return None


def read_skill(source: SkillSource) -> ParsedDocument | Rejection:
    """A skill in a skills folder, where one more name is taken than among commands and in plugins."""
    return _RESERVED if source.folder_name.lower().rstrip(". ") == "synced" else read_document(source)


def read_document(source: SkillSource) -> ParsedDocument | Rejection:
    if len(source.data) > MAX_FILE_BYTES:
        return Rejection(
            f"the file is larger than {MAX_FILE_BYTES:,} bytes", fix="move reference material to other files"
        )
    header, body = _split(source.data.decode("utf-8-sig", errors="replace"))
    if javascript.length(header) > MAX_FRONTMATTER:
        return Rejection("the frontmatter is larger than 64 KB", fix="move long text to the body")
    fields, problem = _fields(header)
    field = fields.get
    description = javascript.trim(_scalar_text(field("description"))) or None
    return ParsedDocument(
        description=description,
        first_line=None if description else _first_line(body),
        declared_name=_text(field("name")) or None,
        when_to_use=_text(field("when_to_use")) or None,
        manual_only=javascript.trim(_scalar_text(field("disable-model-invocation"))).lower() in _TRUE_WORDS,
        has_paths=_has_paths(field("paths")),
        fields_ignored=problem,
    )


def _scalar_text(value: Any) -> str:
    return "" if isinstance(value, list | dict) else _text(value)


def _text(value: Any) -> str:
    """JavaScript's `String(value)`, but empty for null."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list):
        return ",".join(map(_text, value))
    if isinstance(value, dict):
        return "[object Object]"
    return str(value).lower() if isinstance(value, bool) else javascript.number_text(value)


def _first_line(body: str) -> str | None:
    found = _FIRST_LINE.search(body)
    if not found:
        return None
    line = javascript.trim(found[0])
    if heading := _HEADING.fullmatch(line):
        line = heading[1]
    is_short = javascript.length(line) <= MAX_FALLBACK
    return line if is_short else javascript.head(line, MAX_FALLBACK - 3) + "..."


def _has_paths(value: Any) -> bool:
    """Whether any pattern is narrower than "every file"."""
    if isinstance(value, list):
        return any(map(_has_paths, value))
    patterns = re.split("[,{}]", value) if isinstance(value, str) else ()
    return any(javascript.trim(pattern).removesuffix("/**") not in ("", "**") for pattern in patterns)


def _split(text: str) -> tuple[str, str]:
    """The frontmatter and the body. The first `---` closes the frontmatter, even in the middle of a line."""
    opening = _OPENING.match(text)
    if not opening or (end := text.find("---", opening.end())) < 0:
        return "", text
    return text[opening.end() : end], text[end + 3 :]


def _fields(text: str) -> tuple[dict[str, Any], str | None]:
    """Also why there are none, if some were written."""
    problem = None
    for attempt in _attempts(text):
        try:
            fields = bun_yaml.load(attempt)
        except YamlError as error:
            problem = problem or error.problem
            continue
        if isinstance(fields, dict):
            return fields, None
        return {}, "the frontmatter is not made of `key: value` lines" if fields else None
    return {}, f"the frontmatter is not valid YAML ({problem})"


def _attempts(text: str) -> Iterator[str]:
    """The text as written, then with its values quoted. CRLF lines are quoted last, and warily."""
    yield text
    yield _repaired(text)
    if "\r\n" in text:
        text = text.replace("\r\n", "\n")
        fields = filter(None, map(_field_to_quote, text.split("\n")))
        if not any(_may_be_syntax(value) for _, value in fields):
            yield _repaired(text)


def _repaired(text: str) -> str:
    quoted = "\n".join(map(_quoted, text.split("\n")))
    return _LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), quoted)


def _quoted(line: str) -> str:
    field = _field_to_quote(line)
    if not field:
        return line
    escaped = field[1].replace("\\", "\\\\").replace('"', '\\"')
    return f'{field[0]}: "{escaped}"'


def _field_to_quote(line: str) -> tuple[str, str] | None:
    field = _FIELD.fullmatch(line)
    if not field:
        return None
    key, value = field.groups()
    bare = value.rstrip(" \t")
    if not _SPECIAL.search(value) or bare[0] + bare[-1] in ('""', "''"):
        return None
    return None if bare[0] in "\"'[" and _is_valid(bare) else (key, value)


def _may_be_syntax(value: str) -> bool:
    if _SYNTAX.search(value):
        return True
    if value[0] == "[":
        return not value.rstrip().endswith("]")
    return value[0] == "{" and ("}" not in value or _is_valid(value))


def _is_valid(value: str) -> bool:
    try:
        bun_yaml.load(f"key: {value}")
    except YamlError:
        return False
    return True

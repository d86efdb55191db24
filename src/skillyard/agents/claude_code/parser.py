"""What Claude Code makes of one SKILL.md or command file. It repairs frontmatter that is not valid YAML."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillyard.agents import javascript
from skillyard.agents.claude_code import bun_yaml
from skillyard.agents.claude_code.releases import RELEASES, Traits
from skillyard.agents.claude_code.text import cleaned
from skillyard.agents.reading import Reading, Rejection
from skillyard.skill.source import SkillSource
from skillyard.skill.yamltree import YamlError

MAX_FILE_BYTES = 1_000_000
MAX_FRONTMATTER = 65_536
MAX_FALLBACK = 100
TRUE_WORDS = frozenset({"true", "yes", "on", "1"})

_RESERVED = Rejection("the name is reserved for skills synced from claude.ai", fix="rename the folder")
_BADLY_SPACED = re.compile(r"(?:^| )(?:[ :]|$)|:(?: |$)|[^\S ]")
_HEADING = re.compile(f"#+[{javascript.WHITESPACE}]+([^\r\u2028\u2029]+)")
_FIRST_LINE = re.compile(f"[^{javascript.WHITESPACE}][^\n]*")

_OPENING = re.compile(f"---[{javascript.WHITESPACE}]*\n")
_FIELD = re.compile(f"([a-zA-Z_-]+):[{javascript.WHITESPACE}]+([^\r\u2028\u2029]+)")
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_SYNTAX = re.compile(r"""^[&!|>"'#]|\s#|^\*[\w-]+(?:[\s,]|$)""", re.ASCII)
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


class ParsedDocument(NamedTuple):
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


def read(source: SkillSource, version: str | None = None) -> Reading | Rejection:
    traits = RELEASES.at(version)
    document = name_fault(source.folder_name, traits) or read_skill(source, traits)
    if isinstance(document, Rejection):
        return document
    description = document.description or document.first_line or "Skill"
    return Reading(source.folder_name, description, document.manual_only, document.fields_ignored)


def name_fault(name: str, traits: Traits) -> Rejection | None:
    """Why nothing can be listed under this name."""
    if _is_reserved(name):
        return _RESERVED
    if traits.checks_names and (cleaned(name) != name or _BADLY_SPACED.search(name)):
        return Rejection(
            "the name holds `<`, `>`, an invisible character, or a stray space or colon",
            fix="rename the folder or file",
        )
    return None


def _is_reserved(name: str) -> bool:
    return name.lower().partition(":")[0] == "anthropic-skills"


def read_skill(source: SkillSource, traits: Traits) -> ParsedDocument | Rejection:
    """A skill in a skills folder, where more names are taken than among commands and in plugins."""
    if source.folder_name.lower().rstrip(". ") == "synced":
        return _RESERVED
    document = read_document(source, traits)
    if isinstance(document, ParsedDocument) and _is_reserved(document.declared_name or ""):
        return _RESERVED._replace(field="name", fix="change the `name` field")
    return document


def read_document(source: SkillSource, traits: Traits) -> ParsedDocument | Rejection:
    if len(source.data) > MAX_FILE_BYTES:
        return Rejection(
            f"the file is larger than {MAX_FILE_BYTES:,} bytes", fix="move reference material to other files"
        )
    header, body = _split(source.text.removeprefix("\ufeff"))
    if traits.limits_frontmatter and javascript.length(header) > MAX_FRONTMATTER:
        return Rejection("the frontmatter is larger than 64 KB", fix="move long text to the body")
    fields, problem = _fields(header, traits)
    field = fields.get
    description = javascript.trim(_scalar_text(field("description"))) or None
    return ParsedDocument(
        description=description,
        first_line=None if description else _first_line(body),
        declared_name=_text(field("name")) or None,
        when_to_use=_text(field("when_to_use")) or None,
        manual_only=javascript.trim(_scalar_text(field("disable-model-invocation"))).lower() in TRUE_WORDS,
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


def _fields(text: str, traits: Traits) -> tuple[dict[str, Any], str | None]:
    """Also why there are none, if some were written."""
    problem = None
    for attempt in _attempts(text, traits):
        try:
            fields = bun_yaml.load(attempt)
        except YamlError as error:
            problem = problem or error.problem
            continue
        if isinstance(fields, dict):
            return fields, None
        return {}, "the frontmatter is not made of `key: value` lines" if fields else None
    return {}, f"the frontmatter is not valid YAML ({problem})"


def _attempts(text: str, traits: Traits) -> Iterator[str]:
    """The text as written, then with its values quoted. CRLF lines are quoted last, and warily."""
    yield text
    yield _repaired(text, traits)
    if traits.repairs_crlf and "\r\n" in text:
        text = text.replace("\r\n", "\n")
        fields = filter(None, (_field_to_quote(line, traits) for line in text.split("\n")))
        if not any(_may_be_syntax(value) for _, value in fields):
            yield _repaired(text, traits)


def _repaired(text: str, traits: Traits) -> str:
    quoted = "\n".join(_quoted(line, traits) for line in text.split("\n"))
    return _LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), quoted)


def _quoted(line: str, traits: Traits) -> str:
    field = _field_to_quote(line, traits)
    if not field:
        return line
    escaped = field[1].replace("\\", "\\\\").replace('"', '\\"')
    return f'{field[0]}: "{escaped}"'


def _field_to_quote(line: str, traits: Traits) -> tuple[str, str] | None:
    field = _FIELD.fullmatch(line)
    if not field:
        return None
    key, value = field.groups()
    bare = value.rstrip(" \t") if traits.spares_valid_values else value
    if not _SPECIAL.search(value) or bare[0] + bare[-1] in ('""', "''"):
        return None
    may_stay = bare[0] in "\"'[" if traits.spares_valid_values else bare[0] + bare[-1] == "[]"
    return None if may_stay and _is_valid(bare) else (key, value)


def _may_be_syntax(value: str) -> bool:
    if _SYNTAX.search(value):
        return True
    if value[0] == "[":
        return not value.rstrip().endswith("]") or _is_valid(value)
    return value[0] == "{" and ("}" not in value or _is_valid(value))


def _is_valid(value: str) -> bool:
    try:
        bun_yaml.load(f"key: {value}")
    except YamlError:
        return False
    return True

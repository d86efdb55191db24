"""Gemini CLI reads frontmatter as YAML, and line by line if that yields no name and description as text."""

import codecs
import re

from skillyard.agents import jsyaml
from skillyard.agents.gemini.releases import RELEASES
from skillyard.agents.javascript import trim
from skillyard.agents.reading import Reading, Rejection
from skillyard.skill.source import SkillSource

_NEEDED = ("name", "description")
_ENCODINGS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_OPENING = re.compile(r"\ufeff?---[ \t]*\r?\n")
_CLOSING = re.compile(r"\n---[ \t]*(?:\r?\n|\Z)")
_STRICT_OPENING = re.compile(r"---\r?\n")
_ANY_CLOSING = re.compile(r"\n---")
_UNSAFE_IN_NAME = re.compile(r'[:\\/<>*?"|]')

_WANTED_KEY = re.compile(r"([ \t]*+)(name|description)[ \t]*:", re.IGNORECASE | re.ASCII)
_ANY_KEY = re.compile(r"[\w-]++[ \t]*:", re.ASCII)
_BLOCK_HEADER = re.compile(r"[>|][-+]?")
_EXACT_FIELD = re.compile(r"^[^\S\n]*+(?:name:(.*)|description:(.*(?:\n[ \t]++\S.*)*))", re.MULTILINE)


def read(source: SkillSource, version: str | None = None) -> Reading | Rejection:
    lenient = RELEASES.at(version).lenient_parser
    text = _by_byte_order_mark(source) if lenient else source.text
    if not (opening := (_OPENING if lenient else _STRICT_OPENING).match(text)):
        return Rejection("the file does not start with a `---` line", fix="put the frontmatter first")
    if not (closing := (_CLOSING if lenient else _ANY_CLOSING).search(text, opening.end())):
        return Rejection("the frontmatter is not closed by a `---` line")
    frontmatter = text[opening.end() : closing.start()].removesuffix("\r")
    fields = _as_yaml(frontmatter) or (_by_lines if lenient else _by_exact_lines)(frontmatter)
    for field in _NEEDED:
        if field not in fields:
            return Rejection(f"the frontmatter has no {field}", field, f"add a `{field}:` line")
    return Reading(_UNSAFE_IN_NAME.sub("-", fields["name"]), fields["description"])


def _by_byte_order_mark(source: SkillSource) -> str:
    for marks, encoding in _ENCODINGS:
        if source.data.startswith(marks):
            return source.data.decode(encoding, "replace")
    return source.text.removeprefix("\ufeff")


def _as_yaml(frontmatter: str) -> dict[str, str] | None:
    try:
        fields = jsyaml.load(frontmatter, 4)
    except jsyaml.InvalidYaml:
        return None
    is_usable = isinstance(fields, dict) and all(isinstance(fields.get(key), str) for key in _NEEDED)
    return fields if is_usable else None


def _by_lines(frontmatter: str) -> dict[str, str]:
    """The last `name:` and `description:`, at any depth and in any case."""
    found: dict[str, list[str]] = {}
    open_indent = None  # of the description, while further lines may belong to it
    for line in frontmatter.replace("\r\n", "\n").split("\n"):
        if key := _WANTED_KEY.match(line):
            field, value = key[2].lower(), trim(line[key.end() :])
            open_indent = len(key[1]) if field == "description" else None
            found[field] = [] if field == "description" and _BLOCK_HEADER.fullmatch(value) else [value]
        elif open_indent is not None and _continues(line, open_indent):
            found["description"].append(trim(line))
        else:
            open_indent = None
    return {field: _unquoted(" ".join(filter(None, parts))) for field, parts in found.items()}


def _by_exact_lines(frontmatter: str) -> dict[str, str]:
    """The same in lower case only. Quotes stay, and every indented line continues a description."""
    found = {}
    for match in _EXACT_FIELD.finditer(frontmatter):
        field, value = ("description", match[2]) if match[1] is None else ("name", match[1])
        found[field] = " ".join(filter(None, map(trim, value.split("\n"))))
    return found


def _continues(line: str, indent: int) -> bool:
    content = line.lstrip(" \t")
    if not content or content.startswith("#"):
        return False
    return len(line) - len(content) > indent or not _ANY_KEY.match(content)


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text

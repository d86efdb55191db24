"""How Claude Code finds frontmatter, and repairs it when it is not valid YAML."""

import re
from dataclasses import dataclass

from skillyard.agents.javascript import WHITESPACE
from skillyard.skill import yamltree
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlError, YamlNode

_OPENING = re.compile(f"---[{WHITESPACE}]*\n")
_FIELD = re.compile(f"([a-zA-Z_-]+):[{WHITESPACE}]+([^\r\u2028\u2029]+)")
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Frontmatter:
    fields: dict[str, YamlNode]
    problem: str | None = None
    """Why there are no fields although some were written."""


def split(text: str) -> tuple[str, str]:
    """The frontmatter and the body. The first `---` closes the frontmatter, even in the middle of a line."""
    opening = _OPENING.match(text)
    if not opening or (end := text.find("---", opening.end())) < 0:
        return "", text
    return text[opening.end() : end], text[end + 3 :]


def parse(text: str) -> Frontmatter:
    try:
        tree = yamltree.parse(text)
    except YamlError as error:
        try:
            tree = yamltree.parse(_repaired(text))
        except YamlError:
            return Frontmatter({}, f"the frontmatter is not valid YAML ({error.problem})")
    if not isinstance(tree, Mapping):
        return Frontmatter({}, tree and "the frontmatter is not a list of `key: value` lines")
    return Frontmatter({key.text: value for key, value in tree.pairs if isinstance(key, Scalar)})


def _repaired(text: str) -> str:
    quoted = "\n".join(map(_quoted, text.split("\n")))
    return _LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), quoted)


def _quoted(line: str) -> str:
    field = _FIELD.fullmatch(line)
    if not field:
        return line
    key, value = field.groups()
    if (value[0] in "\"'" and value[-1] == value[0]) or not _SPECIAL.search(value) or _is_list(value):
        return line
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{key}: "{escaped}"'


def _is_list(value: str) -> bool:
    try:
        return value[0] + value[-1] == "[]" and isinstance(yamltree.parse(value), Sequence)
    except YamlError:
        return False

"""Codex's second try at frontmatter that did not parse: it quotes the values that look like prose."""

import re

from skillyard.agents.codex.rust import WHITESPACE
from skillyard.skill import yamltree
from skillyard.skill.yamltree import Mapping, Scalar, YamlNode

_KEY = re.compile(f"[{WHITESPACE}]*+[^:]++:[{WHITESPACE}]++")
_COMMENT = re.compile(f"(?<![^{WHITESPACE}])#")
_COLON = re.compile(f":[{WHITESPACE}]")


def repaired(frontmatter: str) -> str:
    lines = []
    block_indent = None  # of the key whose `|` or `>` block we are in
    for line in frontmatter.split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        if block_indent is None or (indent <= block_indent and line.strip(WHITESPACE)):
            key, value, comment = _split(line)
            block_indent = indent if value.startswith(("|", ">")) else None
            if _needs_quotes(value):
                line = "{}'{}'{}".format(key, value.replace("'", "''"), comment)
        lines.append(line)
    return "\n".join(lines)


def _split(line: str) -> tuple[str, str, str]:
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

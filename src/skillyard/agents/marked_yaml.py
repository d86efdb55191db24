"""Switches in a skill's own YAML. Each line that is set has a comment by which it can be taken back."""

import re

from skillyard.agents.editing.edits import Cannot
from skillyard.skill import yamltree
from skillyard.skill.limits import PastLimit
from skillyard.skill.splice import line_start
from skillyard.skill.yamltree import Mapping, Scalar
from skillyard.util.line_ends import newline_of

_MARK = " # set by skillyard disable"
_ADDED = re.compile(rf"^.*{_MARK}\r?\n", re.MULTILINE)
_REPLACED = re.compile(rf"\w+{_MARK}, was (\w+)")


def marked(text: str, keys: tuple[str, ...], value: str) -> str:
    """The YAML with a plain value at these nested keys. Raises Cannot."""
    problem = Cannot(f"the skill's YAML is invalid or laid out so that `{keys[-1]}` cannot be set safely")
    try:
        node = yamltree.parse(text)
    except (yamltree.YamlError, PastLimit):
        raise problem from None
    if node is None:
        return _lines(keys, value, "", newline_of(text)) + text
    for depth, key in enumerate(keys):
        if not isinstance(node, Mapping) or node.flow:
            raise problem
        if (inner := node.get(key)) is None:
            first = node.pairs[0][0].start
            start = line_start(text, first)
            return (
                text[:start] + _lines(keys[depth:], value, text[start:first], newline_of(text)) + text[start:]
            )
        node = inner
    if not isinstance(node, Scalar) or node.style or not node.text.isalpha():
        raise problem
    if node.text.lower() == value:
        return text
    return f"{text[: node.start]}{value}{_MARK}, was {node.text}{text[node.end :]}"


def unmarked(text: str) -> str:
    """What the skill's author wrote stays."""
    return _REPLACED.sub(r"\1", _ADDED.sub("", text)) if _MARK in text else text


def _lines(keys: tuple[str, ...], value: str, indent: str, newline: str) -> str:
    lines = [f"{indent}{'  ' * depth}{key}:" for depth, key in enumerate(keys)]
    lines[-1] += f" {value}"
    return "".join(line + _MARK + newline for line in lines)

"""How Rust and its serde libraries treat text and YAML. Codex and Copilot's parser are written in it."""

import re
from typing import Any, NamedTuple

from skillyard.agents import javascript
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlNode

WHITESPACE = javascript.WHITESPACE.replace("\ufeff", "\x85")
"""What `trim()` removes. Python's own set also has U+001C to U+001F."""

BLANKS = "[" + WHITESPACE.replace("\n", "") + "]*+"
"""A pattern for that within one line."""

_WORD = re.compile(f"[^{WHITESPACE}]+")


def one_line(text: str) -> str:
    """The words of `text`, with one space between each two."""
    return " ".join(text.split() if text.isprintable() else _WORD.findall(text))


class Nullable(NamedTuple):
    shape: "Shape"


Shape = type[str] | type[bool] | range | frozenset[str] | Nullable | list["Shape"] | dict[str, "Shape"]
"""Text, a flag, a whole number, one of some words, a list of one shape, or named fields."""

TEXT = Nullable(str)


class Misfit(Exception):
    """Valid YAML of the wrong shape."""

    def __init__(self, keys: tuple[str, ...], problem: str):
        super().__init__(f"`{'.'.join(keys)}` {problem}" if keys else f"the YAML {problem}")
        self.keys = keys


def deserialize(node: YamlNode | None, shape: Shape, keys: tuple[str, ...] = ()) -> Any:
    """The plain value of `node`, as serde_yaml would fill a type of this shape. Raises Misfit."""
    if isinstance(shape, Nullable):
        return None if _is_null(node) else deserialize(node, shape.shape, keys)
    if isinstance(shape, dict):
        return {} if _is_blank(node) else _fields(node, shape, keys)
    if isinstance(shape, list):
        if isinstance(node, Sequence):
            return [deserialize(item, shape[0], keys) for item in node.items]
        if _is_blank(node):
            return []
        raise Misfit(keys, "is not a list")
    if not isinstance(node, Scalar):
        raise Misfit(
            keys, f"is {'a list' if isinstance(node, Sequence) else 'a mapping'}, not a single value"
        )
    return node.text if shape is str else _typed(node, shape, keys)


def _fields(node: YamlNode | None, shapes: dict[str, Shape], keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(node, Mapping):
        raise Misfit(keys, "is not a mapping of `key: value` lines")
    fields = {}
    for key, value in node.pairs:
        if not isinstance(key, Scalar):
            raise Misfit(keys, "has a list or mapping as a key")
        if key.text in fields:
            raise Misfit((*keys, key.text), "is given twice")
        if key.text in shapes:
            fields[key.text] = deserialize(value, shapes[key.text], (*keys, key.text))
    return fields


def _typed(node: Scalar, shape: Shape, keys: tuple[str, ...]) -> Any:
    if isinstance(shape, frozenset):
        if node.text in shape:
            return node.text
        raise Misfit(keys, "has an unknown value")
    if isinstance(shape, range):
        if type(node.value) is int and node.value in shape:
            return node.value
        raise Misfit(keys, f"is not a number from {shape[0]} to {shape[-1]}")
    if not node.style and node.text in ("true", "True", "TRUE", "false", "False", "FALSE"):
        return node.text.lower() == "true"
    raise Misfit(keys, "is not an unquoted `true` or `false`")


def _is_blank(node: YamlNode | None) -> bool:
    return node is None or (isinstance(node, Scalar) and not node.text and not node.style)


def _is_null(node: YamlNode | None) -> bool:
    return isinstance(node, Scalar) and node.value is None

"""How Rust and its serde libraries treat text and YAML. Codex and Copilot's parser are written in it."""

import math
import re
from collections.abc import Hashable
from typing import Any, NamedTuple

from skillyard.agents import javascript
from skillyard.skill import yamltree
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlError, YamlNode

WHITESPACE = javascript.WHITESPACE.replace("\ufeff", "\x85")
"""What `trim()` removes. Python's own set also has U+001C to U+001F."""

BLANKS = "[" + WHITESPACE.replace("\n", "") + "]*+"
"""A pattern for that within one line."""

_WORD = re.compile(f"[^{WHITESPACE}]+")
_TAGGED_TYPES = {"bool": (bool,), "int": (int,), "float": (int, float), "null": (type(None),)}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,38}|0x[0-9a-fA-F]{1,32}|0o[0-7]{1,42}|0b[01]{1,128})")
_LEADING_ZERO = re.compile(r"[-+]?0[0-9]+")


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


class DuplicateKey(YamlError):
    def __init__(self, key: YamlNode):
        self.key = key.text if isinstance(key, Scalar) else "?"
        super().__init__(f"the key `{self.key}` is given twice", key.start)


def load_fields(text: str) -> dict[str, Any]:
    """The top-level fields, typed as serde_yaml does without a shape.

    A document that is no mapping has none. Raises YamlError or PastLimit.
    """
    root = yamltree.parse(text)
    fields = _value(root) if root else None
    return fields if isinstance(fields, dict) else {}


def _value(node: YamlNode) -> Any:
    if isinstance(node, Scalar):
        return _scalar(node)
    if isinstance(node, Sequence):
        return [_value(item) for item in node.items]
    return _mapping(node)


def _mapping(node: Mapping) -> dict[Hashable, Any]:
    fields: dict[Hashable, Any] = {}
    for key_node, value_node in node.pairs:
        key = _value(key_node)
        tag = _custom_tag(key_node)
        identity = key if isinstance(key, str) and not tag else (tag, repr(key))
        if identity in fields:
            raise DuplicateKey(key_node)
        fields[identity] = _value(value_node)
    return fields


def _custom_tag(node: YamlNode) -> str | None:
    return node.tag if node.tag and node.tag.startswith("!") else None


def _scalar(node: Scalar) -> yamltree.Value:
    if not node.tag or _custom_tag(node):
        return node.text if node.style else _plain(node)
    kind = node.tag.removeprefix(yamltree.CORE_TAG)
    if kind not in _TAGGED_TYPES:
        return node.text
    value = _plain(node)
    if not node.text or type(value) not in _TAGGED_TYPES[kind]:
        raise YamlError(f"the value does not fit its `!!{kind}` tag", node.start)
    return value


def _plain(node: Scalar) -> yamltree.Value:
    text = node.text
    if text in yamltree.KEYWORDS:
        return yamltree.KEYWORDS[text]
    if text[0].isalpha():
        return text
    if _INTEGER.fullmatch(text) and -(2**127) <= (number := int(text, 0)) < 2**128:
        if not -(2**63) <= number < 2**64:
            raise YamlError("the number is too large", node.start)
        return number
    if yamltree.NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    if yamltree.FLOAT.fullmatch(text) and not _LEADING_ZERO.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return text

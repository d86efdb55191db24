"""How Rust's serde_yaml, which Copilot uses, types the values that libyaml has parsed."""

import math
import re
from collections.abc import Hashable
from typing import Any

from skillyard.skill import yamltree
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlError, YamlNode

_TAGGED_TYPES = {"bool": (bool,), "int": (int,), "float": (int, float), "null": (type(None),)}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,38}|0x[0-9a-fA-F]{1,32}|0o[0-7]{1,42}|0b[01]{1,128})")
_LEADING_ZERO = re.compile(r"[-+]?0[0-9]+")


class DuplicateKey(YamlError):
    def __init__(self, key: YamlNode):
        self.key = key.text if isinstance(key, Scalar) else "?"
        super().__init__(f"the key `{self.key}` is given twice", key.start)


def load_fields(text: str) -> dict[str, Any]:
    """The top-level fields. A document that is no mapping has none. Raises YamlError or PastLimit."""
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

"""YAML as a tree that keeps positions, spelling and duplicate keys.

Agents disagree on types and duplicates, so those are left to the caller. The syntax is libyaml's.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import yaml

from skillyard.skill.limits import MAX_YAML_CHARACTERS, MAX_YAML_DEPTH, MAX_YAML_VALUES, PastLimit

Value = str | int | float | bool | None

KEYWORDS: dict[str, Value] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
CORE_TAG = "tag:yaml.org,2002:"
_TOO_DEEP = f"YAML nested deeper than Skillyard's limit of {MAX_YAML_DEPTH} levels"
_INTEGER = re.compile(r"[-+]?[0-9]{1,300}|(0o[0-7]{1,300}|0x[0-9a-fA-F]{1,300})")
FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")


class YamlError(Exception):
    """Invalid syntax at a character offset of the parsed text."""

    def __init__(self, problem: str, offset: int):
        super().__init__(problem)
        self.problem = problem
        self.offset = offset


class _Node:
    __slots__ = ("anchor", "end", "start", "tag", "weight")

    def __init__(self, event: Any):
        self.start: int = event.start_mark.index
        self.end: int = event.end_mark.index
        self.tag: str | None = event.tag
        self.anchor: str | None = event.anchor
        self.weight = 1  # the number of values below this one once aliases are expanded


class Scalar(_Node):
    __slots__ = ("style", "text", "value")

    def __init__(self, event: Any):
        super().__init__(event)
        self.text: str = event.value
        self.style: str = event.style or ""  # empty when plain, else one of ' " | >
        self.value = self.text if self.style or self.tag else _core_value(self.text)


def _core_value(plain: str) -> Value:
    """The value under YAML 1.2's core schema, in which `no` and dates stay text."""
    if plain in KEYWORDS:
        return KEYWORDS[plain]
    if plain[0].isalpha():
        return plain
    if integer := _INTEGER.fullmatch(plain):
        return int(plain, 0 if integer[1] else 10)
    if FLOAT.fullmatch(plain):
        return float(plain)
    return float(plain.replace(".", "")) if NOT_FINITE.fullmatch(plain) else plain


class Sequence(_Node):
    __slots__ = ("flow", "items")

    def __init__(self, event: Any):
        super().__init__(event)
        self.flow = bool(event.flow_style)
        self.items: list[YamlNode] = []


class Mapping(_Node):
    __slots__ = ("flow", "pairs")

    def __init__(self, event: Any):
        super().__init__(event)
        self.flow = bool(event.flow_style)
        self.pairs: list[tuple[YamlNode, YamlNode]] = []

    def get(self, key: str) -> YamlNode | None:
        """The last value given for `key`."""
        values = [value for name, value in self.pairs if isinstance(name, Scalar) and name.text == key]
        return values[-1] if values else None


YamlNode = Scalar | Sequence | Mapping


def parse(text: str) -> YamlNode | None:
    """The tree of a single document, or None if it is empty. Trees are shared: do not change them.

    An alias yields the very node that it names. Raises YamlError or PastLimit.
    """
    if len(text) > MAX_YAML_CHARACTERS:
        raise PastLimit(f"YAML longer than Skillyard's limit of {MAX_YAML_CHARACTERS:,} characters")
    return _parse(text)


def forget() -> None:
    """Frees the trees, for a caller that is done with some skills before it turns to the next."""
    _parse.cache_clear()


def is_mapping(text: str) -> bool:
    try:
        return isinstance(parse(text), Mapping)
    except YamlError:
        return False


def walk(node: YamlNode) -> Iterator[YamlNode]:
    """Every node of a tree, keys included, in the order written."""
    yield node
    if isinstance(node, Sequence):
        for item in node.items:
            yield from walk(item)
    elif isinstance(node, Mapping):
        for key, value in node.pairs:
            yield from walk(key)
            yield from walk(value)


@lru_cache(maxsize=16_384)  # agents mostly parse the same text, one agent after another
def _parse(text: str) -> YamlNode | None:
    try:
        return _Builder(text).document()
    except yaml.MarkedYAMLError as error:
        if error.problem == "exceeded maximum nesting depth":  # libyaml's scanner, looking far ahead
            raise PastLimit(_TOO_DEEP) from None
        mark = error.problem_mark or error.context_mark
        raise YamlError(error.problem or "invalid YAML", _offset(mark)) from None
    except yaml.reader.ReaderError as error:
        offset = len(text.encode()[: error.position].decode(errors="ignore"))
        raise YamlError(str(error.reason), offset) from None
    except UnicodeError:  # a lone surrogate, in the text or in an escaped tag
        raise YamlError("invalid Unicode", 0) from None


def _offset(mark: Any) -> int:
    return int(mark.index) if mark else 0


class _Builder:
    def __init__(self, text: str):
        self._next: Any = yaml.CBaseLoader(text).get_event
        self._anchors: dict[str, YamlNode] = {}

    def document(self) -> YamlNode | None:
        self._next()  # the start of the stream
        if isinstance(self._next(), yaml.StreamEndEvent):
            return None
        root = self._node(self._next(), depth=1)
        self._next()  # the end of the document
        if not isinstance(after := self._next(), yaml.StreamEndEvent):
            raise YamlError("more than one YAML document", _offset(after.start_mark))
        return root

    def _node(self, event: Any, depth: int) -> YamlNode:
        if isinstance(event, yaml.AliasEvent):
            name = str(event.anchor)
            if name not in self._anchors:
                raise YamlError(
                    f"`*{name}` is read as an alias, but has no anchor", _offset(event.start_mark)
                )
            return self._anchors[name]
        node = Scalar(event) if isinstance(event, yaml.ScalarEvent) else self._collection(event, depth)
        if node.anchor:
            self._anchors[node.anchor] = node
        return node

    def _collection(self, event: Any, depth: int) -> Sequence | Mapping:
        if depth > MAX_YAML_DEPTH:
            raise PastLimit(_TOO_DEEP)
        node = Sequence(event) if isinstance(event, yaml.SequenceStartEvent) else Mapping(event)
        children = []
        while not isinstance(event := self._next(), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
            node.weight += children[-1].weight
            if node.weight > MAX_YAML_VALUES:
                raise PastLimit(
                    f"YAML whose aliases expand past Skillyard's limit of {MAX_YAML_VALUES:,} values"
                )
        node.end = _offset(event.end_mark)
        if isinstance(node, Sequence):
            node.items = children
        else:
            node.pairs = list(zip(children[::2], children[1::2], strict=True))
        return node

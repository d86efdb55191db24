"""The frontmatter fields that the specification or some agent gives a meaning."""

import re
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from skillyard.skill.yamltree import Scalar, YamlNode

SPEC_FIELDS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
AGENT_FIELDS = (
    "agent",
    "argument-hint",
    "arguments",
    "background",
    "context",
    "disable-model-invocation",
    "disallowed-tools",
    "effort",
    "hooks",
    "model",
    "paths",
    "shell",
    "user-invocable",
    "when_to_use",
)
KNOWN_FIELDS = frozenset(SPEC_FIELDS + AGENT_FIELDS)
PROSE_FIELDS = frozenset({"description", "when_to_use"})
TEXT_FIELDS = PROSE_FIELDS | {"name", "argument-hint"}
MAPPING_FIELDS = frozenset({"metadata", "hooks"})
SWITCH_FIELDS = frozenset({"disable-model-invocation", "user-invocable"})

_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


class Field(NamedTuple):
    """A top-level key, with its place in the file as written and its value as meant."""

    key: str
    key_start: int
    start: int
    end: int
    node: YamlNode | None
    """None if the value cannot be made out. Its own offsets do not refer to the file."""

    @property
    def text(self) -> str | None:
        return self.node.text if isinstance(self.node, Scalar) and self.node.value is not None else None


def truth_of(word: str) -> bool | None:
    """What a person means by `yes`, `"true"`, `true,` or `Off`."""
    return _TRUTH.get(word.strip().strip("\"'“”‘’,;.").lower())


def _letters(key: str) -> str:
    return re.sub(r"[-_ ]", "", key.lower())


_BY_LETTERS = {_letters(key): key for key in KNOWN_FIELDS}
_UNMISTAKABLE = [_letters(key) for key in ("description", *sorted(SWITCH_FIELDS))]  # `agents` is not `agent`


@cache
def intended_key(key: str) -> str | None:
    """The known field that `key` is, or differs from only in case, separators or one mistyped letter."""
    letters = _letters(key)
    if letters in _BY_LETTERS:
        return _BY_LETTERS[letters]
    as_long = [other for other in _UNMISTAKABLE if abs(len(other) - len(letters)) <= 1]
    return next((_BY_LETTERS[other] for other in get_close_matches(letters, as_long, 1, 0.9)), None)

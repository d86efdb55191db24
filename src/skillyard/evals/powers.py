"""The fields with which a SKILL.md lets an agent act without asking."""

import re
from contextlib import suppress
from functools import lru_cache

from skillyard.skill import fences, yamltree
from skillyard.skill.limits import PastLimit

_KEY = r"allowed[-_]?tools|hooks"
_FIELD = re.compile(rf"""^([ \t{{]*["']?)({_KEY})(?=["']?[ \t]*:)""", re.M | re.I)


@lru_cache(maxsize=4096)  # every case brings the same skills
def of(data: bytes) -> set[str]:
    """By lines as well as by YAML, since agents also load frontmatter that is not valid."""
    _, fields, _ = _split(data)
    found = {key for _, key in _FIELD.findall(fields)}
    with suppress(yamltree.YamlError, PastLimit, UnicodeError):
        if isinstance(tree := yamltree.parse(fields), yamltree.Mapping):
            keys = (key.text for key, _ in tree.pairs if isinstance(key, yamltree.Scalar))
            found.update(key for key in keys if re.fullmatch(_KEY, key, re.I))
    return found


def without(data: bytes) -> bytes:
    """The fields get names that no agent knows. All else stays, so the file parses as before."""
    before, fields, after = _split(data)
    return (before + _FIELD.sub(r"\1x-\2", fields) + after).encode(errors="surrogateescape")


def _split(data: bytes) -> tuple[str, str, str]:
    """Where there are no regular fences, an agent might take any part for the frontmatter."""
    text = data.decode(errors="surrogateescape")
    if not (bounds := fences.find(text)) or bounds.mistakes or bounds.start == bounds.end:
        return "", text, ""
    return text[: bounds.start], text[bounds.start : bounds.end], text[bounds.end :]

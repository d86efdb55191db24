"""What encoding and decoding make of a value."""

import re

from skillyard.checks.audit import decoding
from skillyard.checks.audit.flow.values import (
    GAP,
    Origin,
    Value,
    tainted,
)
from skillyard.checks.audit.patterns import as_bytes, as_text

_STANDS_IN = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|<[\w -]+>")


def with_escapes(value: Value) -> Value:
    text = decoding.unescaped(value.text)
    return decoded(value, text) if decoding.hides_letters(value.text) else value._replace(text=text)


def decoded(value: Value, text: str | None = None) -> Value:
    """The result of undoing an encoding, with its text where that can be worked out."""
    if text is None:
        if _STANDS_IN.fullmatch(value.text):
            return value.opaque()
        text = as_text(decoding.readable(as_bytes(value.text)) or b"") or GAP
    return Value(text, value.taints | tainted(Origin.DECODED, "").taints)


def encoded(value: Value) -> Value:
    """One key out of `.env` may be a login. The whole file, encoded, is not."""
    is_whole = ".env" in value.labels(Origin.PROJECT_SECRET)
    return value.opaque().plus(tainted(Origin.CREDENTIAL, ".env").taints) if is_whole else value.opaque()

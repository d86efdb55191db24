"""The way to a value in nested settings."""

from collections.abc import Sequence
from typing import Any

Keys = Sequence[str | int]
"""Each is a name in an object, or an index in a list."""


def value_at(data: Any, keys: Keys) -> Any:
    """Raises LookupError or TypeError if there is none."""
    for key in keys:
        data = data[key]
    return data

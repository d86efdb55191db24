"""A JSON, JSONC or TOML settings file with edits that are not yet saved."""

import copy
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import tomli

from skillyard.agents.editing import jsonc, toml
from skillyard.agents.settings import Keys, parse_jsonc, value_at
from skillyard.changes.content import File, snapshot
from skillyard.changes.plan import Step
from skillyard.errors import Refusal, UnusableInput

_BOM = "\ufeff"


class SettingsDraft:
    """Comments, order, indents, line ends and a byte order mark stay. Each edit is read back to check it.

    The format goes by the ending of the path.
    """

    def __init__(self, path: Path, content: bytes = b""):
        """Raises UnusableInput for content that is not valid."""
        self.path = path
        self._syntax = toml if path.suffix == ".toml" else jsonc
        try:
            text = content.decode()
            self._mark, self._text = (_BOM, text[1:]) if text.startswith(_BOM) else ("", text)
            self.data: dict[str, Any] = self._parse(self._text)
        except (ValueError, RecursionError) as error:
            raise UnusableInput(f"{path} is not valid: {error}. Correct it first.") from None
        if not isinstance(self.data, dict):
            raise UnusableInput(f"{path} does not hold an object. Correct it first.")

    @property
    def content(self) -> bytes:
        return (self._mark + self._text).encode()

    def get(self, keys: Keys) -> Any:
        """None if nothing is there."""
        try:
            return value_at(self.data, keys)
        except (LookupError, TypeError):
            return None

    def set(self, keys: Keys, value: Any) -> None:
        """Makes the objects and lists on the way. An index just past the end of a list appends."""
        *above, last = keys
        parent = self.get(above)
        if parent is None:
            self.set(above, {last: value} if isinstance(last, str) else [value])
        elif not isinstance(parent, dict if isinstance(last, str) else list):
            kind = "an object" if isinstance(last, str) else "a list"
            raise UnusableInput(
                f"{self.path}: `{'.'.join(map(str, above))}` is not {kind}. Correct it first."
            )
        elif self.get(keys) != value:
            self._put(keys, value)

    def append(self, keys: Keys, value: Any) -> None:
        found = self.get(keys)
        self.set([*keys, len(found) if isinstance(found, list) else 0], value)

    def extend(self, keys: Keys, values: Sequence[Any]) -> None:
        found = self.get(keys)
        if found is None:
            self.set(keys, list(values))
        elif self._syntax is toml and isinstance(found, list):  # tomlkit is too slow to add them singly
            expected = copy.deepcopy(self.data)
            value_at(expected, keys).extend(values)
            self._take(lambda: toml.with_more(self._text, keys, values), expected)
        else:
            for value in values:
                self.append(keys, value)

    def remove(self, keys: Keys) -> None:
        if self.get(keys) is not None:
            expected = copy.deepcopy(self.data)
            del value_at(expected, keys[:-1])[keys[-1]]
            self._take(lambda: self._syntax.without(self._text, keys), expected)

    def prune(self, keys: Keys, keep: Callable[[Keys], bool]) -> None:
        """Removes the value, and whatever that leaves empty and is not to be kept."""
        self.remove(keys)
        for above in (keys[:length] for length in range(len(keys) - 1, 0, -1)):
            if self.get(above) in ({}, []) and not keep(above):
                self.remove(above)

    def _put(self, keys: Keys, value: Any) -> None:
        expected = copy.deepcopy(self.data)
        parent = value_at(expected, keys[:-1])
        if keys[-1] == len(parent):
            parent.append(value)
        else:
            parent[keys[-1]] = value
        self._take(lambda: self._syntax.with_value(self._text, keys, value), expected)

    def _take(self, edited: Callable[[], str], expected: Any) -> None:
        try:
            text = edited()
            data = self._parse(text)
        except (ValueError, LookupError, toml.Failure):
            data = None
        if data is None or _comparable(data) != _comparable(expected):
            raise Refusal(
                f"{self.path} is laid out in a way that Skillyard cannot edit safely. Edit it by hand."
            )
        self._text, self.data = text, data

    def _parse(self, text: str) -> Any:
        return tomli.loads(text) if self._syntax is toml else parse_jsonc(text)


def saved(path: Path) -> bytes | None:
    """What the file holds now, through any links."""
    found = snapshot(Path(os.path.realpath(path)))
    if not isinstance(found, File | None):
        raise UnusableInput(f"{path} is not a file. Move it away first.")
    return found.data if found else None


def step(path: Path, before: bytes | None, after: bytes | None) -> Step:
    """A linked file stays a link, and one that exists keeps its permissions. A new one is private."""
    real = Path(os.path.realpath(path))
    now = snapshot(real)
    executable = isinstance(now, File) and now.executable
    old, new = (None if data is None else File(data, executable) for data in (before, after))
    return Step(real, old, new, {"": 0o600})


def _comparable(value: Any) -> Any:
    """TOML has no way to write a table that was only implied by its last entry, and NaN equals nothing."""
    if isinstance(value, dict):
        pairs = ((key, _comparable(inner)) for key, inner in value.items())
        return {key: inner for key, inner in pairs if inner not in ({}, [])}
    return list(map(_comparable, value)) if isinstance(value, list) else repr(value)

"""An agent's settings file, read so that a broken one is a value and a key can be pointed at."""

import json
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import tomli  # unlike tomllib before Python 3.15, it reads TOML 1.1, as the agents do

from skillyard.agents.listing import Reason
from skillyard.skill.disk import read_limited

T = TypeVar("T")

MAX_SETTINGS_BYTES = 128 * 1024 * 1024  # some agents keep their history in the same file

_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])", re.DOTALL)

Keys = Sequence[str | int]
"""Each is a name in an object, or an index in a list: the way to a value in nested settings."""


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    data: dict[str, Any] = field(default_factory=dict)
    """Empty if the file is missing or broken."""
    text: str = ""
    problem: Reason | None = None

    def get(self, kind: type[T], *keys: str) -> T | None:
        """The value at these nested keys, if it is there and has this type."""
        value: Any = self.data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, kind) else None

    def reason(self, text: str, fix: str | None, *words: str) -> Reason:
        """A reason that points at the last of `words`, each of which is sought after the one before."""
        offset, line = 0, None
        for word in words:
            if found := re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])").search(self.text, offset):
                offset, line = found.end(), self.text.count("\n", 0, found.start()) + 1
        return Reason(text, fix, self.path, line)


class ValueKind(NamedTuple):
    wording: str
    accepts: Callable[[Any], bool]


FLAG = ValueKind("true or false, without quotes", lambda value: isinstance(value, bool))


class Choice(NamedTuple):
    """The value of a setting that is in force, and where it is from."""

    value: Any = None
    keys: tuple[str, ...] = ()
    file: SettingsFile | None = None

    def reason(self, text: str, fix: str | None) -> Reason:
        return self.file.reason(text, fix, *self.keys) if self.file else Reason(text, fix)


@dataclass(frozen=True)
class SettingsReader:
    planned: Mapping[str, bytes] = field(default_factory=dict)
    """What files will hold after a change, by real path, for a prediction of its effect."""
    before_reading: Callable[[Path], object] | None = None
    """Lets a cache learn which settings files a prediction depends on."""

    def toml(self, path: Path) -> SettingsFile:
        return self._read(path, "TOML", tomli.loads, bom=True)

    def json(
        self, path: Path, *, bom: bool = True, comments: bool = False, expand: Callable[[str], str] = str
    ) -> SettingsFile:
        """The flags say which liberties the agent's own reader allows. `expand` fills in its placeholders."""
        bare = _without_comments if comments else str
        return self._read(path, "JSON", lambda text: parse_json(bare(expand(text))), bom)

    def jsonc(self, path: Path, expand: Callable[[str], str] = str) -> SettingsFile:
        return self._read(path, "JSON", lambda text: parse_jsonc(expand(text)), bom=True)

    def _content(self, path: Path) -> bytes:
        if self.planned and (real := os.path.realpath(path)) in self.planned:
            return self.planned[real]
        return read_limited(path, MAX_SETTINGS_BYTES)

    def _read(self, path: Path, language: str, parse: Callable[[str], Any], bom: bool) -> SettingsFile:
        def broken(cause: str, line: int | None = None) -> SettingsFile:
            return SettingsFile(path, problem=Reason(f"{path.name} {cause}", "correct the file", path, line))

        if self.before_reading:
            self.before_reading(path)
        try:
            text = self._content(path).decode("utf-8-sig" if bom else "utf-8")
            if text.startswith("\ufeff"):
                return broken("starts with a byte order mark", 1)
            data = parse(text)
        except (FileNotFoundError, NotADirectoryError):
            return SettingsFile(path)
        except OSError as error:
            return broken(f"cannot be read: {error.strerror}")
        except UnicodeDecodeError as error:
            return broken("is not saved as UTF-8", error.object.count(b"\n", 0, error.start) + 1)
        except RecursionError:
            return broken("is nested too deeply")
        except ValueError as error:
            line = re.search(r"line (\d+)", str(error))
            return broken(f"is not valid {language}: {error}", int(line[1]) if line else None)
        if not isinstance(data, dict):
            return broken("does not hold an object", 1)
        return SettingsFile(path, data, text)


FROM_DISK = SettingsReader()
"""For files that bear on no prediction. Those that do are read by the environment's reader."""
read_json = FROM_DISK.json


def texts_in(value: object) -> list[str]:
    """For a key that holds text or a list of texts. Anything else is passed over."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def objects_in(items: list[Any] | None, *text_keys: str) -> list[dict[str, Any]]:
    """The objects that have text at each of these keys. Anything else is passed over."""
    objects = (item for item in items or [] if isinstance(item, dict))
    return [item for item in objects if all(isinstance(item.get(key), str) for key in text_keys)]


def only(data: Mapping[str, Any] | None, keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in (data or {}).items() if key in keys}


def absolute(base: Path, written: str) -> Path:
    """Where a path in a settings file leads. No path holds a NUL, and Python raises on one."""
    return Path(os.path.normpath(base / written.replace("\0", "\ufffd")))


def parse_json(text: str) -> Any:
    return json.loads(text) if text.strip() else {}


def parse_jsonc(text: str) -> Any:
    """With comments and trailing commas."""
    return parse_json(_TRAILING_COMMA.sub(_blank_unless_string, _without_comments(text)))


def _without_comments(text: str) -> str:
    return _COMMENT.sub(_blank_unless_string, text)


def _blank_unless_string(match: re.Match[str]) -> str:
    return match[1] or re.sub(r"[^\n]", " ", match[0])  # keeps line numbers right


def value_at(data: Any, keys: Keys) -> Any:
    """Raises LookupError or TypeError if there is none."""
    for key in keys:
        data = data[key]
    return data


def matches_wildcards(pattern: str, text: str) -> bool:
    """`*` stands for any text, slashes included, and `?` for any one character."""
    return fnmatchcase(text, pattern.replace("[", "[[]"))

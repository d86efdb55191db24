"""Reading the project's TOML files, with errors that name the file and the cause."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from skillyard.errors import UnusableInput
from skillyard.skill.disk import read_limited

T = TypeVar("T")

_CONFLICT_MARKER = re.compile(rb"^(<{7}|={7}|>{7})(\s|$)", re.MULTILINE)


def read(path: Path) -> bytes | None:
    try:
        return read_limited(path)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UnusableInput(f"{path} cannot be read: {error.strerror}") from None


def has_conflict(data: bytes) -> bool:
    return bool(_CONFLICT_MARKER.search(data))


def parse(data: bytes, path: Path) -> dict[str, Any]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UnusableInput(f"{path} is not saved as UTF-8") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if marker := _CONFLICT_MARKER.search(data):
            line = data.count(b"\n", 0, marker.start()) + 1
            raise UnusableInput(
                f"{path}:{line}: a merge conflict is unresolved. "
                "`skillyard sync --resolve` keeps the changes of both branches."
            ) from None
        raise UnusableInput(f"{path}: {error}") from None


def convert(fields: dict[str, Any], kind: type[T], path: Path) -> T:
    try:
        return msgspec.convert(fields, kind)
    except (RecursionError, msgspec.ValidationError) as error:
        raise UnusableInput(f"{path}: {error}".replace("`$.", "`")) from None

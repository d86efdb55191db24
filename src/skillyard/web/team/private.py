"""The server's own files, which lie outside the checkout so that no commit can hold them."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec

from skillyard.changes import identity, state
from skillyard.errors import UnusableInput
from skillyard.util import folders

FORMAT = 1


class _Header(msgspec.Struct):
    format: int


T = TypeVar("T", bound=msgspec.Struct)


def file_for(root: Path, name: str) -> Path:
    """It follows a checkout that is moved, and stays for a new clone in the same place."""
    places = [Path(os.path.realpath(folders.state("team")), key) for key in identity.keys_at(root)]
    file = next(filter(os.path.isdir, places), places[0]) / name
    if file.is_relative_to(root):
        raise UnusableInput(
            f"The tokens would lie inside the checkout, in {file.parent}. Use another folder."
        )
    identity.remember(root)
    return file


def load(file: Path, kind: type[T]) -> T | None:
    try:
        data = file.read_bytes()
        if msgspec.json.decode(data, type=_Header).format > FORMAT:
            raise UnusableInput(f"{file} was written by a newer Skillyard. Upgrade to use it.")
        return msgspec.json.decode(data, type=kind)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UnusableInput(f"Cannot read {file}: {error.strerror}.") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UnusableInput(f"{file} is damaged. Restore it, or delete it to start anew.") from error


def save(file: Path, content: msgspec.Struct) -> None:
    """Not as a change with a history, since `undo` would then bring a revoked token back."""
    data = msgspec.json.encode({"format": FORMAT, **msgspec.to_builtins(content)})
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        state.save(file, [msgspec.json.format(data), b"\n"])
    except OSError as error:
        raise UnusableInput(f"Cannot write {file}: {error.strerror}.") from error

"""Paths that come from a model, and the text that goes back to it."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from skillyard.errors import UnusableInput
from skillyard.skill.disk import read_limited
from skillyard.skill.saved import decode
from skillyard.util.line_ends import with_lf
from skillyard.util.walking import NEVER_SEARCHED, files_below

PAGE_CHARACTERS = 50_000

_BEFORE_A_PATH = re.compile(r"\A(?:-[A-Za-z]+(?=[./~@]))?(?:@|file://)?")  # `-o../x`, `curl -d @../x`
_HOME = re.compile(r"\A\$(?:HOME\b|\{HOME\})")


def resolved(base: Path, path: str) -> Path:
    """Where the path leads, with every link followed."""
    if "\0" in path or len(path) > 4096:
        raise UnusableInput("This is not a path.")
    if (drive := Path(path).drive).startswith("\\") and drive != base.drive:
        raise UnusableInput(f"{path} is on another machine.")  # merely resolving it would log in there
    place = Path(os.path.realpath(base / path))
    if any(map(os.path.islink, (place, *place.parents))):  # `realpath` gives up at a loop
        raise UnusableInput(f"{path} leads through a loop of links.")
    return place


def named_by(arguments: Iterable[str], base: Path) -> set[Path]:
    """The places that a command's arguments may well mean. A pattern such as `/^a/` means none."""
    parts = {part for word in arguments if "\0" not in word for part in word.split("=")}
    parts |= {_BEFORE_A_PATH.sub("", part) for part in parts}
    words = {os.path.expanduser(_HOME.sub("~", part)) for part in parts}
    places = set()
    for word in words - {os.devnull}:
        with suppress(UnusableInput):
            place = resolved(base, word)
            if os.path.exists(place) or any(map(os.path.isdir, place.parents[:-1])):
                places.add(place)
            places.update(resolved(base, match) for match in glob.iglob(word, root_dir=base))
    return places


def is_hidden(path: Path, base: Path) -> bool:
    """Dotfiles are where people keep secrets, and settings that run code."""
    return any(part.startswith(".") for part in path.relative_to(base).parts)


def names_below(folder: Path) -> Iterator[str]:
    files = files_below(folder, lambda below: below.name.startswith(".") or below.name in NEVER_SEARCHED)
    return (file.relative_to(folder).as_posix() for file in files)


def text_of(file: Path) -> str:
    data = read_limited(file)
    saved = decode(data)
    if b"\0" in data and not saved.mark:
        raise UnusableInput(f"{file.name} is not text. It has {len(data):,} bytes.")
    return with_lf(saved.text)


def page(text: str, offset: int) -> str:
    end = offset + PAGE_CHARACTERS
    return text[offset:end] + (f"\n[To read on, call again with offset {end}.]" if end < len(text) else "")

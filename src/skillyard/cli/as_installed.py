"""`--as-installed`: a command looks at a trial project, and speaks of the author's own files."""

import io
import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from skillyard.cli.terminal import Styled, dim, say
from skillyard.util.wording import joined, printable, short_path

if TYPE_CHECKING:
    from skillyard.doctor.as_installed import Trial

option = click.option(
    "--as-installed", is_flag=True, help="As if this collection had just been added to an empty project."
)


def begin(folder: Path, output_format: str) -> "Trial":
    """It lasts until the command ends."""
    return click.get_current_context().with_resource(_trial(folder, output_format == "json"))


@contextmanager
def _trial(folder: Path, is_json: bool) -> Iterator["Trial"]:
    from skillyard.doctor.as_installed import trial_project  # slow to import

    with trial_project(folder) as trial:
        say(dim("As users get it from `skillyard add --all`, in an empty project."), err=is_json)
        for path, cause in trial.lost.items():
            say(Styled(f"Not installed: {short_path(path)}: ", "red"), cause, err=is_json)
        if aside := [f"{short_path(path)} ({kind})" for path, kind in trial.set_aside.items()]:
            say(dim(f"Left out: {joined(aside, 5)}."), err=is_json)
        names = {}
        for place, original in trial.originals.items():
            shown = _in_json(original) if is_json else printable(short_path(original))
            names[place.as_posix()] = names[_in_json(place) if is_json else str(place)] = shown
        names[trial.root.as_posix()] = "PROJECT"
        with redirect_stdout(_Renaming(sys.stdout, names)):
            yield trial


def _in_json(path: Path) -> str:
    return json.dumps(str(path))[1:-1]


class _Renaming(io.TextIOBase):
    """Paths also stand in the middle of the agents' reasons, so they are replaced in the finished text."""

    encoding, errors = "utf-8", "strict"

    def __init__(self, stream: TextIO, names: Mapping[str, str]):
        self._stream, self._names = stream, names
        self._pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def write(self, text: str) -> int:
        return self._stream.write(self._pattern.sub(lambda found: self._names[found[0]], text))

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        """The stream is not this one's to close."""

    def isatty(self) -> bool:
        return self._stream.isatty()

"""Getting an item's text from the user, and keeping it for as long as it is saved nowhere else."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from skillyard.changes.content import File
from skillyard.cli.changing import has_terminal
from skillyard.cli.options import Command
from skillyard.cli.terminal import say
from skillyard.errors import UnusableInput
from skillyard.planning.texts import as_text
from skillyard.skill.disk import read_limited
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.util import folders


@dataclass(frozen=True)
class TextInput:
    text: str | None
    source: str | None

    @property
    def is_given(self) -> bool:
        return self.text is not None or self.source is not None

    @contextmanager
    def kept(self, file_name: str, start: bytes) -> Iterator[bytes]:
        """Text from stdin or an editor stays in a file unless the block ends well. An editor gets `start`."""
        if self.text is not None:
            yield os.fsencode(self.text)
        elif self.source == "-":
            with keeping(file_name) as file:
                file.write_bytes(sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
                yield _read(file)
        elif self.source is not None:
            yield _read(Path(self.source))
        elif not has_terminal():
            raise UnusableInput("There is no terminal for an editor. Give the text with --text or --from.")
        else:
            with keeping(file_name, start) as file:
                yield _edited(file, start)


@contextmanager
def keeping(file_name: str, start: bytes = b"") -> Iterator[Path]:
    """A file for typed text. Unless the block ends well, it stays if it holds other than `start`."""
    file = _scratch(file_name, start)
    try:
        yield file
    except BaseException:
        if file.exists() and file.read_bytes() != start:
            say(f"Your text is kept. To try again with it, pass --from {file}", err=True)
        else:
            shutil.rmtree(file.parent, ignore_errors=True)
        raise
    shutil.rmtree(file.parent, ignore_errors=True)


def text_options(command: Command) -> Command:
    @click.option("--text", metavar="TEXT", help="The text, with or without frontmatter.")
    @click.option("--from", "source", metavar="FILE", help="Take the text from this file, or `-` for stdin.")
    @wraps(command)
    def with_text(text: str | None, source: str | None, **arguments: Any) -> None:
        if text is not None and source is not None:
            raise click.UsageError("--text and --from exclude each other.")
        if text is not None and not text.endswith("\n"):
            text += "\n"
        command(text_input=TextInput(text, source), **arguments)

    return with_text


def decoded(data: bytes) -> str:
    if (text := as_text(File(data))) is None:
        raise UnusableInput("The text is not UTF-8. Save it as UTF-8.")
    return text


def _edited(file: Path, start: bytes) -> bytes:
    click.edit(filename=str(file))
    if (data := _read(file)) == start:
        say("Nothing was changed.")
        raise SystemExit(0)
    return data


def _scratch(name: str, data: bytes) -> Path:
    """Not among the system's temporary files, which a restart may clear."""
    try:
        os.makedirs(folders.state("unsaved"), mode=0o700, exist_ok=True)
        file = Path(tempfile.mkdtemp(dir=folders.state("unsaved")), name)
        file.write_bytes(data)
    except (OSError, ValueError) as error:
        raise UnusableInput(f"Cannot make a file for the text: {error}") from None
    return file


def _read(file: Path) -> bytes:
    try:
        return read_limited(file)
    except OSError as error:
        raise UnusableInput(f"Cannot read {file}: {error.strerror}.") from None

"""What every command that changes files does the same way: wait its turn, and show the change."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skillyard.changes.plan import Change
from skillyard.changes.writer import Writer, writing
from skillyard.cli.terminal import Styled, dim, say

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@contextmanager
def turn_to_write(root: Path) -> Iterator[Writer]:
    with writing(
        root, on_wait=lambda: say(dim("Waiting for another Skillyard to finish…"), err=True)
    ) as writer:
        try:
            yield writer
        finally:
            for notice in writer.notices:
                say(notice, err=True)


def print_diff(change: Change, root: Path, err: bool = False) -> None:
    from skillyard.changes.diff import diff  # most commands show none

    print_diff_text(diff(change, root), err)


def print_diff_text(text: str, err: bool = False) -> None:
    for line in text.split("\n")[:-1]:
        say(Styled(line.removesuffix("\r"), _DIFF_COLOURS.get(line[:1])), err=err)

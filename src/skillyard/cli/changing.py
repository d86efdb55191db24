"""The one flow of every command that changes files: plan, show, ask, apply.

A command takes `@change_flags`, makes its plan without writing anything, and hands it to `apply_change`, or
to `carry_out` if it needs more than a `Change`. It ends with its JSON, or with `say_done`.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from skillyard.changes import identity, records
from skillyard.changes.diff import diff
from skillyard.changes.plan import Change
from skillyard.changes.writer import Writer, pending, writing
from skillyard.cli import options
from skillyard.cli.options import Command
from skillyard.cli.terminal import Styled, dim, say
from skillyard.inventory.project import Project

T = TypeVar("T")

DRY_RUN = "Nothing was changed: this was a dry run."
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@dataclass(frozen=True)
class ChangeFlags:
    """How the user wants a change to be made."""

    dry_run: bool
    yes: bool
    output_format: str

    @property
    def is_json(self) -> bool:
        return self.output_format == "json"

    @property
    def may_ask(self) -> bool:
        return not self.yes and not self.dry_run and self.output_format == "text" and has_terminal()


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def change_flags(command: Command, further_formats: Sequence[str] = ()) -> Command:
    @options.dry_run
    @options.yes
    @options.output_format(*further_formats)
    @wraps(command)
    def with_flags(dry_run: bool, yes: bool, output_format: str, **arguments: Any) -> None:
        command(flags=ChangeFlags(dry_run, yes, output_format), **arguments)

    return with_flags


def carry_out(
    flags: ChangeFlags,
    root: Path,
    apply: Callable[[Writer], T],
    *,
    show: Callable[[], None] | None = None,
    is_idle: bool = False,
) -> T | None:
    """Returns what `apply` does, or None if nothing was to be written. Exits 1 if the user declines.

    A person at a terminal is asked about a plan that `show` has printed. Without `show`, no one is asked.
    """
    if show and not flags.is_json:
        show()
    if is_idle or flags.dry_run:
        return None
    if show and flags.may_ask and not click.confirm("Go ahead?", default=True):
        say("Nothing was changed.")
        raise SystemExit(1)
    with turn_to_write(root) as writer:
        return apply(writer)


def apply_change(
    flags: ChangeFlags,
    root: Path,
    change: Change,
    *,
    show: Callable[[], None] | None = None,
    again: Callable[[], Change] | None = None,
) -> bool:
    """Returns whether it wrote. `again` plans anew under the lock, for files that others write to as well."""
    is_idle = change.undoes is None and all(step.before == step.after for step in change.steps)
    carry_out(
        flags, root, lambda writer: writer.apply(again() if again else change), show=show, is_idle=is_idle
    )
    return not (is_idle or flags.dry_run)


def say_done(flags: ChangeFlags, done: str) -> None:
    if not flags.is_json:
        say(dim(DRY_RUN if flags.dry_run else done))


def settle(project: Project, *, read_only: bool = False) -> bool:
    """Lets a running change end and an interrupted one be settled. Returns whether none is left."""
    if not read_only and records.stored(project.root):
        identity.remember(project.root)  # in case an earlier release made all of its history
    summaries = pending(project.root)
    if summaries and read_only:
        say(f'"{summaries[0]}" is running or was interrupted. `skillyard sync` settles that.', err=True)
        return False
    if summaries:
        with turn_to_write(project.root):
            pass
    return True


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
    print_diff_text(diff(change, root), err)


def print_diff_text(text: str, err: bool = False) -> None:
    for line in text.split("\n")[:-1]:
        say(Styled(line.removesuffix("\r"), _DIFF_COLOURS.get(line[:1])), err=err)

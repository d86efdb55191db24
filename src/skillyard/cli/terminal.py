"""Printing. Every string passes through `printable`, since most of what is shown comes from skills."""

import json
import sys
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import click

from skillyard.skill.findings import Place, Severity
from skillyard.util.wording import printable, short_path

_LINES_PER_WRITE = 500


class Styled(NamedTuple):
    text: str
    colour: str | None = None
    bold: bool = False
    dim: bool = False
    struck: bool = False


Text = str | Styled

_FIX = Styled("fix: ", "green")


def bold(text: str) -> Styled:
    return Styled(text, bold=True)


def dim(text: str) -> Styled:
    return Styled(text, dim=True)


@cache
def severity_label(severity: Severity, text: str | None = None) -> Styled:
    colour = (
        "red" if severity.fails else "yellow" if severity in (Severity.WARNING, Severity.MEDIUM) else "cyan"
    )
    return Styled(text or severity.value, colour, bold=True)


def say(*parts: Text, err: bool = False) -> None:
    """One line. Colours are left out where the output is not a terminal."""
    click.echo(line(*parts), err=err)


def say_lines(lines: Iterable[str]) -> None:
    """Takes what `line` returns. For thousands of lines, a few large writes are several times quicker."""
    waiting = iter(lines)
    while batch := list(islice(waiting, _LINES_PER_WRITE)):
        click.echo("\n".join(batch))


def line(*parts: Text) -> str:
    if _is_terminal():
        return "".join(map(_rendered, parts)).rstrip(" ")
    return printable("".join([part if isinstance(part, str) else part.text for part in parts])).rstrip(" ")


def warn(text: str) -> None:
    say(Styled("Warning: ", "yellow", bold=True), text, err=True)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def say_table(header: Sequence[str], rows: Iterable[Sequence[Text]], right: Container[int] = ()) -> None:
    """`right` holds the indexes of the columns that are aligned to the right."""
    table: list[Sequence[Text]] = [[dim(title) for title in header], *rows]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    for row in table:
        parts: list[Text] = []
        for index, cell in enumerate(row):
            padding = " " * (widths[index] - _width(cell))
            parts += (padding, cell, "  ") if index in right else (cell, padding, "  ")
        say(*parts)


def shortened(text: str, width: int, mark: str = "…") -> str:
    """On one line."""
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - len(mark)] + mark


def location(place: Place) -> str:
    path = short_path(place.path)
    if place.excerpt:
        return f"{path}:{place.line}:{place.column}"
    return f"{path}:{place.line}" if place.line > 1 else path


def excerpt_lines(place: Place, indent: str, colour: str | None = "red") -> list[str]:
    if not place.excerpt:
        return []
    before, marked, after = [part.replace("\t", "    ") for part in place.excerpt]
    gutter = f"{indent}{place.line} | "
    carets = Styled("^" * max(1, _width(marked)), colour)
    return [line(dim(gutter), before, marked, after), line(" " * (len(gutter) + _width(before)), carets)]


def fix_lines(fix: str | None, indent: str) -> list[str]:
    return [line(indent, _FIX, fix)] if fix else []


def say_fix(fix: str | None, indent: str) -> None:
    say_lines(fix_lines(fix, indent))


def _rendered(part: Text) -> str:
    if isinstance(part, str):
        return printable(part)
    return _template(part.colour, part.bold, part.dim, part.struck).format(printable(part.text))


@cache
def _is_terminal() -> bool:
    """Elsewhere click would only strip the colours again."""
    return sys.stdout.isatty() or sys.stderr.isatty()


@cache
def _template(colour: str | None, bold: bool, dim: bool, struck: bool) -> str:
    return click.style("{}", fg=colour, bold=bold or None, dim=dim or None, strikethrough=struck or None)


def _width(part: Text) -> int:
    text = printable(part if isinstance(part, str) else part.text)
    return len(text) if text.isascii() else sum(map(_columns, text))


@cache
def _columns(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1

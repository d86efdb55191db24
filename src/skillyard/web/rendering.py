"""The templates, and the filters by which they show other people's text."""

import os
import re
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from skillyard.checks.audit.capabilities import LABELS
from skillyard.util.wording import counted, joined, printable_lines

_CODE = re.compile(r"`([^`]+)`")


def visible(text: object) -> str:
    """Spells out the characters that would hide or reorder text, and keeps the lines."""
    return printable_lines(str(text))


def with_code(message: str) -> Markup:
    """Skillyard's messages put code between backticks."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(visible(message)))))


def shortened(message: str, root: Path) -> str:
    """With paths from the project's root, so that none tells where the project or the home lies."""
    for pattern, inside, itself in _abbreviations(root, Path.home()):
        message = pattern.sub(lambda match: inside if match[1] else itself, message)  # noqa: B023
    return message


@cache
def _abbreviations(root: Path, home: Path) -> list[tuple[re.Pattern[str], str, str]]:
    def pattern(folder: Path) -> re.Pattern[str]:
        spelt = "|".join(map(re.escape, (str(folder), folder.as_posix())))
        return re.compile(rf"(?<![\w.~-])(?:{spelt})(?:([/\\])|(?![\w-]|\.\w))")

    shorts = (root, "", "."), (home.resolve(), "~/", "~"), (home, "~/", "~")
    return [(pattern(folder), inside, itself) for folder, inside, itself in shorts if folder.name]


def beside(text: str, other: str) -> list[tuple[str, bool]]:
    """The lines of `text`, each with whether `other` lacks it."""
    others = set(other.splitlines())
    return [(line, line not in others) for line in text.splitlines()]


def first_to_show(text: str, other: str, collision: int | None) -> int:
    """The line of `text` that differs nearest to the line where two edits collide, or else first."""
    first = len(os.path.commonprefix([text.splitlines(), other.splitlines()]))  # noqa: RUF071 - not paths
    if collision is None:
        return first
    differing = (number for number, (_, differs) in enumerate(beside(text, other)) if differs)
    return min(differing, key=lambda number: abs(number - collision), default=first)


def moment(time: datetime | str | None, day_only: bool = False) -> Markup:
    """In UTC, for the browser to turn into its own time. A time without a zone is taken as UTC."""
    try:
        when = time if isinstance(time, datetime) else datetime.fromisoformat(time or "")
        when = when.astimezone(UTC) if when.tzinfo else when.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return Markup("an unknown time")
    tag = Markup('<time datetime="{}" data-shows="{}">{:%Y-%m-%d %H:%M} UTC</time>')
    return tag.format(when.isoformat(timespec="seconds"), "day" if day_only else "minute", when)


def _finalized(value: object) -> object:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def asset(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def render(template: str, **values: object) -> bytes:
    # A file's name can hold a lone surrogate.
    return _TEMPLATES.get_template(template).render(values).encode(errors="replace")


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_finalized,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "code": with_code,
    "beside": beside,
    "counted": counted,
    "first_to_show": first_to_show,
    "joined": joined,
    "moment": moment,
    "number": "{:,}".format,
    "verbatim": escape,  # for the values of fields, which must come back as they are
}
_TEMPLATES.globals["capability_labels"] = LABELS
_TEMPLATES.tests["within"] = Path.is_relative_to

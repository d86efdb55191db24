"""The templates, and the filters by which they show other people's text."""

import re
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from skillyard.findings.wording import counted, joined, printable

_CODE = re.compile(r"`([^`]+)`")


def visible(text: object) -> str:
    """Spells out the characters that would hide or reorder text, and keeps the lines."""
    return "\n".join(map(printable, str(text).replace("\r\n", "\n").split("\n")))


def with_code(message: str) -> Markup:
    """Skillyard's messages put code between backticks."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(visible(message)))))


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
    "counted": counted,
    "joined": joined,
    "number": "{:,}".format,
    "verbatim": escape,  # for the values of fields, which must come back as they are
}
_TEMPLATES.tests["within"] = Path.is_relative_to

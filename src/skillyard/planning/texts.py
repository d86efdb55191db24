"""Making an item's files from what someone typed."""

import json
import re
from collections.abc import Mapping, Sequence

from skillyard.changes.content import File, Folder, Link
from skillyard.errors import UnusableInput
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.naming import check_file_name
from skillyard.inventory.parsing import Priority, note_frontmatter
from skillyard.skill import fences
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.skill.quoting import quoted
from skillyard.skill.saved import decode
from skillyard.util.line_ends import newline_of, restored, with_lf

MAIN = ""
"""Stands for the item's Markdown file among the names of its files."""

Texts = Mapping[str, str | bytes | None]
"""By file name. Bytes are saved as they are, text with the file's own line ends, and None deletes."""

_PLAIN = re.compile(r"(?i)(?!(true|false|null|yes|no|on|off|y|n)$|.*---)[a-z][\w ,./()'-]*(?<! )")


def composed(
    kind: Kind,
    name: str,
    body: str,
    description: str | None = None,
    priority: Priority | None = None,
    globs: Sequence[str] = (),
) -> str:
    """A new item's Markdown. A body with frontmatter of its own is the whole file already."""
    fields = {
        "name": scalar(name) if kind is Kind.SKILL else None,
        "description" if kind is Kind.SKILL else "title": description and scalar(description),
        "priority": priority,
        "paths": json.dumps(list(globs), ensure_ascii=False) if globs else None,
    }
    if _frontmatter(kind, body.removeprefix("\ufeff")):
        if description or priority or globs:
            raise UnusableInput("The text has frontmatter of its own. Put these settings there.")
        return body
    lines = [f"{key}: {value}\n" for key, value in fields.items() if value]
    head = "".join(["---\n", *lines, "---\n"] if lines else []).replace("\n", newline_of(body))
    return head + body.removeprefix("\ufeff") + ("" if body.endswith("\n") else newline_of(body))


def with_body(kind: Kind, text: str, body: str) -> str:
    """`text` with another body. One that has frontmatter of its own replaces it all."""
    bounds = None if _frontmatter(kind, body) else _frontmatter(kind, text)
    return text[: bounds.body_start if bounds else 0] + body


def edited(kind: Kind, main: str, files: Folder, texts: Texts) -> Folder:
    """`main` is the name of the Markdown file."""
    entries = dict(files.entries)
    for given, text in texts.items():
        name = main if given == MAIN else given
        if name != main and kind is not Kind.SKILL:
            raise UnusableInput(f"Only skills have further files, so a {kind} cannot hold {name!r}.")
        if text is None and name in entries and name != main:
            del entries[name]
            continue
        if name != main:
            check_file_name(name, Folder(entries))
        if text is None:
            raise UnusableInput(
                f"{name} cannot be deleted: it is {'needed' if name == main else 'not there'}."
            )
        entries[name] = _saved(name, text, entries.get(name))
    if main not in entries:
        raise UnusableInput(f"A {kind} needs a text.")
    return Folder(entries)


def bundled(item: Item, name: str) -> bytes:
    """One of an item's files. No path is opened, so no name and no link leads anywhere else."""
    leaf = item.files.entries.get(name.removeprefix("./") or item.file.name)
    if not isinstance(leaf, File):
        cause = "is a link, which is not followed" if leaf else f"is not a file of {item.key}"
        raise UnusableInput(f"{name!r} {cause}.")
    return leaf.data


def as_text(leaf: File | Link | None) -> str | None:
    """None for what is missing or is not text."""
    saved = decode(leaf.data) if isinstance(leaf, File) else None
    return saved.text if saved and saved.mark is not None and "\0" not in saved.text else None


def scalar(text: str) -> str:
    """Text as a YAML value, in quotes unless it is plainly safe without."""
    return text if _PLAIN.fullmatch(text) else quoted(text)


def _frontmatter(kind: Kind, text: str) -> fences.Fences | None:
    return fences.find(text) if kind is Kind.SKILL else note_frontmatter(text)


def _saved(name: str, text: str | bytes, old: File | Link | None) -> File:
    if isinstance(text, str):
        text = _like(text, old.data) if isinstance(old, File) else _encoded(text)
    if len(text) > MAX_FILE_BYTES:
        raise UnusableInput(f"{name} would be larger than Skillyard's limit of {MAX_FILE_BYTES >> 20} MiB.")
    return File(text, old.executable if isinstance(old, File) else text.startswith(b"#!"))


def _like(text: str, old: bytes) -> bytes:
    saved = decode(old)
    if text == saved.text:
        return old
    mark = "\ufeff" if old.startswith("\ufeff".encode()) else ""
    return _encoded(mark + restored(with_lf(text.removeprefix("\ufeff")), like=saved.text))


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise UnusableInput(f"The text is not valid Unicode at character {error.start + 1}.") from None

"""From an item's bytes to what it says."""

import re
from dataclasses import fields as dataclass_fields
from dataclasses import replace
from typing import Any

from skillyard.changes.content import File, Folder
from skillyard.inventory.items import Entry, Item, Kind, Origin, Priority, Source
from skillyard.skill import fences, frontmatter
from skillyard.skill.document import Document
from skillyard.skill.fields import Field
from skillyard.skill.limits import PastLimit
from skillyard.skill.saved import SavedText, decode
from skillyard.skill.source import OPENAI_FILE, SkillSource
from skillyard.skill.yamltree import Mapping, Scalar, Sequence
from skillyard.util import globs

TEMPLATE_KEY = "template"
"""Under a skill's `metadata`, it names the template that the skill was made from."""

_HEADING = re.compile(r"\s*+#{1,6}[ \t]++(.+)")


class Unreadable(Exception):
    """The message is the cause, with the fix."""


def parse(entry: Entry, source: Source | None = None, openai_yaml: bytes | None = None) -> Item:
    """`source` is what the lock says of a skill. Raises Unreadable."""
    place = {field.name: getattr(entry, field.name) for field in dataclass_fields(Entry)}
    try:
        said = _skill(entry, source, openai_yaml) if entry.kind is Kind.SKILL else _note(entry)
    except PastLimit as error:
        raise Unreadable(f"it has {error}") from None
    return Item(**place | said)


def with_files(entry: Entry, files: Folder) -> Item:
    """The item as it will be once these files are saved. Raises Unreadable."""
    main = files.entries[entry.file.name]
    if not isinstance(main, File):
        raise Unreadable(f"{entry.file.name} is a link")
    planned = files if entry.kind is Kind.SKILL else None
    sidecar = files.entries.get("/".join(OPENAI_FILE))
    openai_yaml = sidecar.data if isinstance(sidecar, File) else None
    return parse(replace(entry, data=main.data, planned=planned), None, openai_yaml)


def _skill(entry: Entry, source: Source | None, openai_yaml: bytes | None) -> dict[str, Any]:
    document = Document.parse(SkillSource(entry.place.name, entry.data, openai_yaml))
    _check_encoding(document.saved)
    metadata = document.fields["metadata"].node if "metadata" in document.fields else None
    template = metadata.get(TEMPLATE_KEY) if isinstance(metadata, Mapping) else None
    made_from = Source(Origin.TEMPLATE, template.text) if isinstance(template, Scalar) else Source()
    return {
        "name": document.name.strip(),
        "text": document.text,
        "body": document.body,
        "description": (document.description or "").strip(),
        "source": source or made_from,
        "manual_only": document.is_manual_only,
    }


def _note(entry: Entry) -> dict[str, Any]:
    saved = decode(entry.data)
    _check_encoding(saved)
    if "\0" in saved.text:
        raise Unreadable("it holds a NUL byte; save it as UTF-8 text")
    if not entry.key.isprintable():
        raise Unreadable("its name or its folder's holds an unprintable character; rename it")
    bounds = fences.find(saved.text)
    fields, mistakes = frontmatter.read(saved.text, bounds.start, bounds.end) if bounds else ({}, [])
    if fatal := [mistake for mistake in mistakes if not mistake.splices]:
        raise Unreadable(f"{fatal[0].cause}; {fatal[0].fix}")
    fields = {key.lower(): field for key, field in fields.items()}
    is_frontmatter = bounds and (fields or not saved.text[bounds.start : bounds.end].strip())
    body = saved.text[bounds.body_start :] if bounds and is_frontmatter else saved.text
    heading = _HEADING.match(body)
    title = _text(fields, "title") or _text(fields, "description") or (heading[1] if heading else "")
    said = {"text": saved.text, "body": body, "description": " ".join(title.split())}
    return said | _scope(fields, entry.path) if entry.kind is Kind.RULE else said


def _scope(fields: dict[str, Field], path: str) -> dict[str, Any]:
    priority = (_text(fields, "priority") or Priority.MEDIUM).strip().lower()
    if priority not in list(Priority):
        raise Unreadable(f"`priority` is {priority}; write high, medium or low")
    written = _globs(fields.get("paths") or fields.get("globs"))
    try:
        return {"priority": Priority(priority), "globs": written, "patterns": globs.anchored(written, path)}
    except ValueError as error:
        raise Unreadable(f"in `paths`, {error}") from None


def _globs(field: Field | None) -> tuple[str, ...]:
    if field is None:
        return ()
    nodes = field.node.items if isinstance(field.node, Sequence) else [field.node]
    texts = [node.text for node in nodes if isinstance(node, Scalar)]
    # YAML takes `*.py` for an alias, and the repair then makes one text of a whole list.
    if len(texts) < len(nodes) or any(text.startswith("[*") for text in texts):
        raise Unreadable(f'`{field.key}` is not a list of patterns; put each in quotes: ["*.py", "src/**"]')
    return tuple(glob for text in texts for glob in globs.split(text))


def _text(fields: dict[str, Field], key: str) -> str | None:
    return fields[key].text if key in fields else None


def _check_encoding(saved: SavedText) -> None:
    if saved.mistake and not saved.mistake.fixable:
        raise Unreadable(f"{saved.mistake.cause}; {saved.mistake.fix}")

"""Installing a skill under another name. Most agents take the name from the frontmatter, not the folder."""

import codecs
import re
from pathlib import Path

from skillyard.changes.content import File, Folder
from skillyard.errors import Refusal
from skillyard.skill.disk import read_limited
from skillyard.skill.document import Document
from skillyard.skill.limits import PastLimit
from skillyard.skill.quoting import quoted
from skillyard.skill.source import SKILL_FILE, SkillSource
from skillyard.skill.splice import Splice, spliced

_PLAIN = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)$)[a-z][a-z0-9]*(-[a-z0-9]+)*")


def document_of(folder: Folder, name: str) -> Document | None:
    file = folder.entries.get(SKILL_FILE)
    try:
        return Document.parse(SkillSource(name, file.data)) if isinstance(file, File) else None
    except PastLimit:
        return None


def name_in(folder: Path) -> str:
    try:
        return Document.parse(SkillSource(folder.name, read_limited(folder / SKILL_FILE))).name
    except (OSError, PastLimit):
        return folder.name


def renamed(folder: Folder, name: str) -> Folder:
    """Only the value of `name` changes. Without that field, agents go by the folder already."""
    file, document = folder.entries.get(SKILL_FILE), document_of(folder, name)
    if isinstance(file, File) and document:
        field = document.fields.get("name")
        if field is None or document.name == name:
            return folder
        mark = codecs.BOM_UTF8 if file.data.startswith(codecs.BOM_UTF8) else b""
        if mark + document.text.encode() == file.data:
            end = field.start + len(document.text[field.start : field.end].rstrip())
            splice = Splice(field.start, end, name if _PLAIN.fullmatch(name) else quoted(name))
            data = mark + spliced(document.text, [splice]).encode()
            return Folder({**folder.entries, SKILL_FILE: File(data, file.executable)}, folder.empty_folders)
    raise Refusal(
        f"Cannot rename a skill to {name}: its {SKILL_FILE} is not plain UTF-8 with a readable name."
    )

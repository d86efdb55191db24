"""The lock of the npm tool `skills`. It holds no commit, so a skill's version is told from its content."""

import hashlib
import os
import posixpath
import re
from dataclasses import replace
from pathlib import Path

import msgspec

from skillyard.changes.content import File, Folder
from skillyard.errors import UnusableInput
from skillyard.inventory import toml
from skillyard.inventory.project import Project
from skillyard.sources.source import Source, parse

_PROJECT_VERSION = 1
_PERSONAL_VERSION = 3
# JavaScript's `localeCompare`, for ASCII in an English locale.
_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
_NOT_HASHED = frozenset({".git", "node_modules"})
_NOT_INSTALLED = frozenset({"metadata.json", "__pycache__", "__pypackages__"})


class Entry(msgspec.Struct, frozen=True, rename="camel"):
    source: str
    source_type: str = ""
    source_url: str | None = None
    ref: str | None = None
    skill_path: str | None = None
    computed_hash: str | None = None

    @property
    def folder(self) -> str | None:
        return None if self.skill_path is None else posixpath.dirname(self.skill_path)

    def parsed(self, root: Path) -> Source:
        spelling = self.source_url or self.source
        if self.source_type == "well-known":
            spelling = "index+" + spelling.partition("/.well-known/")[0]
        elif self.source_type in ("github", "gitlab") and ":" not in spelling:
            spelling = f"{self.source_type}:{spelling}"
        elif self.source_type == "local" and not os.path.isabs(spelling):
            spelling = f"./{spelling}"
        source = parse(spelling, root, root)
        return replace(source, ref=self.ref) if self.ref and source.kind == "git" else source


class _Lock(msgspec.Struct, frozen=True):
    version: int
    skills: dict[str, Entry]


def file_of(project: Project) -> Path:
    if not project.is_personal:
        return project.root / "skills-lock.json"
    state = os.environ.get("XDG_STATE_HOME")
    return (Path(state, "skills") if state else project.root / ".agents") / ".skill-lock.json"


def read(project: Project) -> dict[str, Entry]:
    path = file_of(project)
    if (data := toml.read(path)) is None:
        return {}
    try:
        lock = msgspec.json.decode(data.decode("utf-8-sig"), type=_Lock)
    except UnicodeDecodeError:
        raise UnusableInput(f"{path} is not saved as UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise UnusableInput(f"{path} is damaged: {error}") from None
    if lock.version != (_PERSONAL_VERSION if project.is_personal else _PROJECT_VERSION):
        raise UnusableInput(f"{path} has format {lock.version}, which this Skillyard cannot read.")
    return lock.skills


def computed_hash(folder: Folder) -> str:
    digest = hashlib.sha256()
    for name in sorted(folder.entries, key=_as_javascript_sorts):
        if isinstance(file := folder.entries[name], File) and _NOT_HASHED.isdisjoint(name.split("/")):
            digest.update(name.encode(errors="surrogateescape") + file.data)
    return digest.hexdigest()


def folder_for(name: str) -> str:
    """The folder that `skills` gives a skill of this name."""
    return re.sub(r"[^a-z0-9._]+", "-", name.lower()).strip(".-")[:255] or "unnamed-skill"


def completed(installed: Folder, source: Folder) -> Folder:
    """With the files that `skills` leaves out when it installs."""
    left_out = {n: leaf for n, leaf in source.entries.items() if _NOT_INSTALLED & {*n.split("/")}}
    return Folder({**left_out, **installed.entries}, installed.empty_folders)


def _as_javascript_sorts(name: str) -> tuple[list[int], list[bool]]:
    return [_ORDER.find(character) for character in name.lower()], [c.isupper() for c in name]

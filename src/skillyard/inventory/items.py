"""The three kinds of item, as values."""

import hashlib
import stat
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from skillyard.changes.content import File, Folder, snapshot, walk
from skillyard.errors import UnusableInput
from skillyard.inventory import fingerprints as prints
from skillyard.inventory import keys
from skillyard.inventory.links import unmarked
from skillyard.util.globs import covers

MAX_ITEM_BYTES = 64 * 1024 * 1024
PERSONAL = "~"
"""Stands in a key for the place of personal items."""

_TOKEN_LENGTH = 16


class Kind(StrEnum):
    RULE = "rule"
    MEMORY = "memory"
    SKILL = "skill"

    @property
    def plural(self) -> str:
        return "memories" if self is Kind.MEMORY else f"{self}s"

    @property
    def folder(self) -> str:
        return f".agents/{self.plural}"


class Priority(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        return list(Priority).index(self)


class Origin(StrEnum):
    MANUAL = "manual"
    TEMPLATE = "template"
    REFERENCE = "reference"


@dataclass(frozen=True, slots=True)
class Source:
    origin: Origin = Origin.MANUAL
    name: str | None = None
    """The template's name, or the reference's address."""
    revision: str | None = None


@dataclass(frozen=True, kw_only=True)
class Entry:
    """An item's place. That is all it takes to repair or delete one that cannot be read."""

    kind: Kind
    name: str
    path: str
    """The folder that it is attached to, from the root and with `/`. Empty at the root and if personal."""
    personal: bool
    file: Path
    """The Markdown file, by the path under which it was found."""
    data: bytes = field(repr=False)
    planned: Folder | None = field(default=None, repr=False)
    """The files of an item that is not saved yet."""

    @property
    def key(self) -> str:
        return keys.key_of(PERSONAL if self.personal else self.path, self.name)

    @property
    def place(self) -> Path:
        """A skill's folder, or else the file."""
        return self.file.parent if self.kind is Kind.SKILL else self.file

    @property
    def folded_names(self) -> set[str]:
        """Some agents know a skill by its folder, others by its frontmatter."""
        return {
            keys.folded(self.name),
            keys.folded(self.place.name if self.kind is Kind.SKILL else self.name),
        }

    @cached_property
    def files(self) -> Folder:
        """All of its files, read on first use. The Markdown file is always the one in `data`."""
        if self.planned:
            return self.planned
        if self.kind is not Kind.SKILL:
            return Folder({self.file.name: File(self.data)})
        folder = self.place.resolve()
        check_size(folder)
        found = snapshot(folder)
        entries = unmarked(found).entries if isinstance(found, Folder) else {}
        own = entries.get(self.file.name)
        main = File(self.data, isinstance(own, File) and own.executable)
        kept = {name: leaf for name, leaf in entries.items() if not is_noise(name)}
        return Folder({**kept, self.file.name: main})

    @cached_property
    def token(self) -> str:
        return token_of(self.files)


@dataclass(frozen=True, kw_only=True)
class Item(Entry):
    text: str = field(repr=False)
    body: str = field(repr=False)
    """The text below the frontmatter."""
    description: str
    """A skill's description, or the title of a rule or memory."""
    priority: Priority = Priority.MEDIUM
    globs: tuple[str, ...] = ()
    """As written, so from the item's path."""
    patterns: tuple[str, ...] = ()
    """The same from the root, ready for `globs.matches`."""
    source: Source = Source()
    manual_only: bool = False

    def applies_to(self, path: str) -> bool:
        return covers(self.path, self.patterns, path)


@dataclass(frozen=True, slots=True)
class Broken:
    file: Path
    cause: str
    entry: Entry | None = None
    """Present if the file was read, and only its content is at fault."""


def token_of(files: Folder) -> str:
    listed = ascii(sorted(prints.fingerprints(files).items()))
    return hashlib.sha256(listed.encode()).hexdigest()[:_TOKEN_LENGTH]


def check_size(folder: Path) -> None:
    try:
        size = sum(status.st_size for _, _, status in walk(folder) if stat.S_ISREG(status.st_mode))
    except OSError as error:
        raise UnusableInput(f"Cannot read {error.filename or folder}: {error.strerror}.") from error
    if size > MAX_ITEM_BYTES:
        raise UnusableInput(f"{folder} holds more than Skillyard's limit of {MAX_ITEM_BYTES >> 20} MiB.")


def is_dotfile(name: str) -> bool:
    """That is where people keep a skill's secrets, so none is shown unless it is asked for by name."""
    return "/." in f"/{name}"


def is_noise(name: str) -> bool:
    """Litter, and the repository of a skill that was cloned into its place."""
    return prints.is_litter(name) or ".git" in keys.folded(name).split("/")

"""A skill, rule or memory as the inventory records it."""

import hashlib
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from skillyard.changes.content import File, Folder, Skip, snapshot, walk
from skillyard.errors import UnusableInput
from skillyard.inventory import fingerprints as prints
from skillyard.inventory import keys, lookup
from skillyard.inventory.links import unmarked
from skillyard.inventory.parsing import About, Priority, Unreadable, about_note, about_skill
from skillyard.skill.disk import read_limited
from skillyard.skill.limits import PastLimit
from skillyard.skill.saved import decode
from skillyard.skill.source import OPENAI_FILE, SkillSource, openai_path
from skillyard.util.globs import covers
from skillyard.util.names import folded
from skillyard.util.walking import is_litter

PACK_RECORD = ".skillyard-pack.json"
"""Marks a folder as the output of `pack`."""
MAX_ITEM_BYTES = 64 * 1024 * 1024
PERSONAL = "~"
"""Stands in a key for the place of personal items."""

_TOKEN_LENGTH = 16


class CannotRead(UnusableInput):
    def __init__(self, file: Path, cause: str) -> None:
        super().__init__(f"{file}: {cause}")
        self.cause = cause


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


class Standing(StrEnum):
    """Whose an item is."""

    SHARED = "shared"
    PRIVATE = "private"  # personal, or ignored by git
    INSTALLED = "installed"
    GENERATED = "generated"  # by `pack`, or a managed copy whose original is gone


class Origin(StrEnum):
    MANUAL = "manual"
    TEMPLATE = "template"
    REFERENCE = "reference"


@dataclass(frozen=True, slots=True)
class Source:
    origin: Origin = Origin.MANUAL
    name: str | None = None
    """The template's name, or the address that it was installed from."""
    revision: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Item:
    """Its files are read on first use, so a record costs little. `replace(item)` reads them anew."""

    kind: Kind
    path: str
    """The folder that it is attached to, from the root and with `/`. Empty at the root and if personal."""
    personal: bool
    file: Path
    """The Markdown file, by the path under which it was found."""
    standing: Standing = Standing.SHARED
    is_attached: bool = True
    """False for a skill that lies in no agent's skills folder, such as a sample or a plugin's."""
    twins: list[Path] = field(default_factory=list, repr=False)
    """The links to a skill, and its copies in agents' folders."""
    installed_from: Source | None = None
    off_limits: str | None = None
    """Why its file is never read, as behind a link that leaves the project."""
    planned: Folder | None = field(default=None, repr=False)
    """The files of an item that is not saved yet."""
    leaves_out: Callable[[Path], Skip | None] = field(default=lambda folder: None, repr=False)
    """Tells what in a skill's folder is not among its `files`."""

    @property
    def name(self) -> str:
        return (self.about.name if self.kind is Kind.SKILL else None) or self.place_name

    @property
    def place_name(self) -> str:
        """Some agents know a skill by its folder, others by its frontmatter."""
        return self.place.name if self.kind is Kind.SKILL else self.file.stem

    @property
    def key(self) -> str:
        return keys.key_of(PERSONAL if self.personal else self.path, self.name)

    @property
    def names(self) -> set[str]:
        return lookup.spellings(PERSONAL if self.personal else self.path, self.name, self.place_name)

    @cached_property
    def place(self) -> Path:
        """A skill's folder, or else the file."""
        return self.file.parent if self.kind is Kind.SKILL else self.file

    @property
    def places(self) -> list[Path]:
        return [self.file, self.place, *self.twins]

    @property
    def unusable(self) -> str | None:
        """Why it cannot be used, with the fix."""
        return self.about.unusable

    @property
    def description(self) -> str:
        """A skill's description, or the title of a rule or memory."""
        return self.about.description

    @property
    def priority(self) -> Priority:
        return self.about.priority

    @property
    def globs(self) -> tuple[str, ...]:
        """As written, so from the item's path."""
        return self.about.globs

    @property
    def patterns(self) -> tuple[str, ...]:
        """The same from the root, ready for `globs.matches`."""
        return self.about.patterns

    @property
    def manual_only(self) -> bool:
        return self.about.manual_only

    @property
    def source(self) -> Source:
        template = self.about.template
        return self.installed_from or (Source(Origin.TEMPLATE, template) if template else Source())

    @property
    def text(self) -> str:
        return decode(self.data).text

    @property
    def body(self) -> str:
        """The text below the frontmatter."""
        about = self._parsed(self.data) if self.kind is Kind.SKILL else self.about
        return self.text[about.body_start :]

    @cached_property
    def about(self) -> About:
        try:
            # A large library would fill the memory, so a skill's bytes are kept only once they are asked for.
            return self._parsed(self._read() if self.kind is Kind.SKILL else self.data)
        except CannotRead as error:
            return About(unusable=error.cause)

    @cached_property
    def data(self) -> bytes:
        """Raises CannotRead."""
        return self._read()

    @cached_property
    def files(self) -> Folder:
        """All of its files. The Markdown file is always the one in `data`."""
        data = self.data
        if self.kind is not Kind.SKILL:
            return Folder({self.file.name: File(data)})
        if self.planned:
            return self.planned
        entries = unmarked(read_folder(self.place.resolve(), self.leaves_out(self.place))).entries
        own = entries.get(self.file.name)
        main = File(data, isinstance(own, File) and own.executable)
        kept = {name: leaf for name, leaf in entries.items() if not is_noise(name)}
        return Folder({**kept, self.file.name: main})

    @cached_property
    def token(self) -> str:
        return token_of(self.files)

    def applies_to(self, path: str) -> bool:
        return covers(self.path, self.patterns, path)

    def holding(self, files: Folder) -> "Item":
        """The item as it will be once these files are saved."""
        return replace(self, planned=files, installed_from=None, off_limits=None)

    def _read(self) -> bytes:
        cause = self.off_limits
        if self.planned:
            if isinstance(main := self.planned.entries[self.file.name], File):
                return main.data
            cause = f"{self.file.name} is a link"
        elif not cause:
            try:
                return read_limited(self.file)
            except OSError as error:
                cause = error.strerror or str(error)
        raise CannotRead(self.file, cause)

    def _parsed(self, data: bytes) -> About:
        try:
            if self.kind is Kind.SKILL:
                return about_skill(SkillSource(self.place.name, data, self.openai_yaml()))
            if not self.key.isprintable():
                raise Unreadable("its name or its folder's holds an unprintable character; rename it")
            return about_note(data, self.path if self.kind is Kind.RULE else None)
        except PastLimit as error:
            return About(unusable=f"it has {error}")
        except Unreadable as error:
            return About(unusable=str(error))

    def openai_yaml(self) -> bytes | None:
        if self.planned:
            sidecar = self.planned.entries.get("/".join(OPENAI_FILE))
            return sidecar.data if isinstance(sidecar, File) else None
        with suppress(OSError):
            return read_limited(openai_path(self.file))
        return None


class Broken(Struct, frozen=True):
    file: Path
    cause: str
    item: Item | None = None
    """None for a folder, or for the toml or the lock."""


def token_of(files: Folder) -> str:
    listed = ascii(sorted(prints.fingerprints(files).items()))
    return hashlib.sha256(listed.encode()).hexdigest()[:_TOKEN_LENGTH]


def read_folder(folder: Path, skip: Skip | None) -> Folder:
    try:
        size = sum(status.st_size for _, _, status in walk(folder, skip) if stat.S_ISREG(status.st_mode))
    except OSError as error:
        raise UnusableInput(f"Cannot read {error.filename or folder}: {error.strerror}.") from error
    if size > MAX_ITEM_BYTES:
        raise UnusableInput(f"{folder} holds more than Skillyard's limit of {MAX_ITEM_BYTES >> 20} MiB.")
    return found if isinstance(found := snapshot(folder, skip), Folder) else Folder({})


def is_dotfile(name: str) -> bool:
    """That is where people keep a skill's secrets, so none is shown unless it is asked for by name."""
    return "/." in f"/{name}"


def is_noise(name: str) -> bool:
    """Litter, and the repository of a skill that was cloned into its place."""
    return is_litter(name) or ".git" in folded(name).split("/")

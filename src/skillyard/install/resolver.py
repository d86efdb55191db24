"""Gets skills from their sources, in the terms of the toml and the lock. Each is fetched once."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from skillyard.changes.content import File, Folder
from skillyard.errors import Refusal, SkillyardError, UnusableInput
from skillyard.inventory import config, keys
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.config import Followed, Wanted, brought_by
from skillyard.inventory.ignored import Ignored
from skillyard.inventory.installation import Installation
from skillyard.inventory.items import Kind
from skillyard.inventory.lock import Locked, LockedSource
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.inventory.searching import is_built_part, lies_in_output
from skillyard.planning.renaming import renamed
from skillyard.planning.report import Remark
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import catalogs
from skillyard.sources.access import Progress, local_path
from skillyard.sources.allowed import Allowed
from skillyard.sources.discovery import OfferedSkill
from skillyard.sources.failures import RevisionGone, Unreachable
from skillyard.sources.fetcher import Fetcher
from skillyard.sources.offer import Offer
from skillyard.sources.selection import Selection, preferred, select_all
from skillyard.sources.source import Source, parse
from skillyard.util import credentials
from skillyard.util.real_paths import link_resolver
from skillyard.util.walking import is_litter
from skillyard.util.wording import joined


class Package(NamedTuple):
    """A skill as it is to be installed, with its lines for the toml and the lock."""

    wanted: Wanted
    locked: Locked
    content: Folder
    patch: bytes | None = None
    """One that `content` and `locked` already include."""


class SourceResolver:
    def __init__(self, project: Project, progress: Progress | None = None) -> None:
        self.project = project
        self.config = config.load(project.config_file)
        self._progress = progress
        self._sources: dict[str, Source] = {}
        self._failures: dict[Source, SkillyardError] = {}
        self._content = cache(_content)
        self.local_path = cache(partial(local_path, project.root))
        self.ignored_below = cache(lambda top: Ignored(Path(top)))
        """Git is asked once about a local source, not once for each of its skills."""
        self.realpath = cache(link_resolver())
        self._scan = cache(partial(Scan, kinds=(Kind.SKILL,)))

    def source(self, spelling: str) -> Source:
        """Equal sources are one object, so credentials typed in the toml also serve the lock's spelling."""
        if spelling not in self._sources:
            parsed = parse(spelling, self.project.root, self.project.root)
            self._sources[spelling] = next((s for s in self._sources.values() if s == parsed), parsed)
        return self._sources[spelling]

    def check_allowed(self, wanted: Iterable[Wanted | Followed]) -> None:
        allowed = Allowed(self.config.allowed_sources, self.project.root)
        for source in map(self.source, sorted({item.source for item in wanted})):
            allowed.check(source.location, source.subfolder)

    def satisfies(self, locked: Locked, wanted: Wanted) -> bool:
        is_alike = (locked.skill, locked.follow) == (wanted.skill, brought_by(wanted))
        return is_alike and self.source(wanted.source) == self.source(locked.source)

    def offer(self, source: Source) -> Offer:
        if source not in self._failures:
            try:
                with self._fetching():
                    return self._fetcher.offer(source)
            except SkillyardError as error:
                self._failures[source] = error
        raise self._failures[source]

    def offer_at(self, pin: LockedSource) -> Offer:
        """Where that revision is gone, the source as it is now."""
        if offer := self._at(self.source(pin.source), pin.revision):
            offer.tag = pin.tag
            return offer
        return self.offer(self.source(pin.source))

    def tags(self, source: Source) -> dict[str, str]:
        with self._fetching():
            return self._fetcher.tags(source)

    def failure(self, key: str, source: Source, error: SkillyardError) -> Remark:
        """Where the source itself failed, all of its items get an equal remark, to be told once."""
        return Remark(source.location if source in self._failures else key, str(error))

    def is_private(self, source: Source, folder: str) -> bool:
        """Whether the skill in that folder of a source is private where it lies."""
        if source.kind != "folder":
            return False
        top = Path(self.realpath(self.local_path(source)))
        place = Path(self.realpath(top / folder))
        if not place.is_dir():
            return False
        ignored = self.ignored_below(str(top))
        ignored.check_known()
        return place / SKILL_FILE in ignored and self._scan(Project.around(place)).is_private_skill(place)

    def would_expose(self, source: Source, folder: str) -> bool:
        """Whether the skill is private, and others may get the toml or the lock that would name it."""
        return self.is_private(source, folder) and self.has_shared_records

    def is_private_part(self, top: str, skill_file: str, path: str) -> bool:
        """Whether a part of a shared skill is private, and others may get the lock that would name it."""
        ignored = self.ignored_below(top)
        if (place := os.path.join(top, *path.split("/"))) not in ignored or Path(top, skill_file) in ignored:
            return False
        return self.has_shared_records and not is_built_part(Path(place), ignored)

    def is_private_note(self, source: Source, path: str) -> bool:
        if source.kind != "folder":
            return False
        top = self.realpath(self.local_path(source))
        file = Path(top, path)
        return file in self.ignored_below(top) and not self._scan(
            Project.around(file.parent)
        ).is_build_output(file)

    def private_elsewhere(self, locked: Locked) -> set[str]:
        """The locked files that a local source lacks, since git ignores them and no build makes them."""
        if (source := self.source(locked.source)).kind != "folder":
            return set()
        top = self.realpath(self.local_path(source))
        folder = Path(top, locked.folder)
        absent = (name for name in locked.files if not (folder / name).exists() and not lies_in_output(name))
        ignored = self.ignored_below(top).foreseen(folder, [SKILL_FILE, *absent])
        return set() if SKILL_FILE in ignored else ignored

    def select_all(self, offer: Offer, exclude: Sequence[str], agents: Sequence[str]) -> Selection:
        return select_all(offer, exclude, agents, lambda skill: self.would_expose(offer.source, skill.path))

    def look_up(self, name: str) -> catalogs.Found:
        listed = catalogs.DEFAULT_CATALOGS if self.config.catalogs is None else self.config.catalogs
        with self._fetching():
            return catalogs.lookup(self._fetcher, listed, name)

    def latest(self, key: str, wanted: Wanted, locked: Locked | None) -> Package:
        source = self.source(wanted.source)
        offer = self.offer(source)
        if offer.source != source:
            wanted = msgspec.structs.replace(wanted, source=str(offer.source))
        is_same_source = locked is not None and self.satisfies(locked, wanted)
        skill = offer.skill_at(locked.folder) if locked and is_same_source else None
        skill = skill or _named(
            offer, wanted.skill or keys.name_of(key), locked.folder if locked else None, wanted.agents or ()
        )
        return self.package(key, wanted, offer, skill)

    def package(self, key: str, wanted: Wanted, offer: Offer, skill: OfferedSkill) -> Package:
        licence = tuple(name for name in offer.licence(skill) if not self._is_here_without(key, name))
        content, files = self._content(offer, skill, keys.name_of(key) if wanted.skill else None, licence)
        return Package(wanted, _pin(wanted, offer, skill.path, files), content)

    def note(self, key: str, wanted: Wanted, offer: Offer, folder: str) -> Package:
        """A rule or memory, which lies in that folder of the source."""
        content = _note_content(offer, folder, keys.name_of(key))
        return Package(wanted, _pin(wanted, offer, folder, prints.fingerprints(content)), content)

    def exact(self, key: str, locked: Locked) -> Folder:
        """The locked content, verified. Where its revision is gone, a later one may have the same files."""
        source = self.source(locked.source)
        try:
            if offer := self._at(source, locked.revision):
                cause = f"{key} in {source} does not match the digests in the lock"
            else:
                offer, cause = self.offer(source), f"{source} no longer has the locked version of {key}"
            return self._verified(key, locked, offer, cause)
        except Unreachable:
            with suppress(SkillyardError), self._fetching():
                last_seen = self._new_fetcher(offline=True).offer(source)
                return self._verified(key, locked, last_seen, "")
            raise
        except Refusal:
            if source.kind == "folder":  # git may have come to ignore a file that is locked
                with suppress(SkillyardError), self._fetching():
                    whole = Fetcher(self.project.root, self.config.allowed_sources).offer(source)
                    return self._verified(key, locked, whole, "")
            raise

    def _at(self, source: Source, revision: str | None) -> Offer | None:
        """None if the source no longer has that revision."""
        with suppress(RevisionGone), self._fetching():
            return self._fetcher.at(source, revision) if revision else None
        return None

    def _verified(self, key: str, locked: Locked, offer: Offer, cause: str) -> Folder:
        content, files = Folder({}), prints.Fingerprints()
        if keys.is_note(key):
            content = _note_content(offer, locked.folder, keys.name_of(key))
            files = prints.fingerprints(content)
        elif skill := offer.skill_at(locked.folder):
            licence = tuple(name for name in offer.licence(skill) if name in locked.files)
            content, files = self._content(offer, skill, keys.name_of(key) if locked.skill else None, licence)
        # Litter may be gone from the source, but none may come in that the lock does not vouch for.
        names = sorted(files.keys() | {name for name in locked.files if not is_litter(name)})
        if wrong := [name for name in names if not prints.alike(files.get(name), locked.files.get(name))]:
            update = self.project.command("update", key)
            raise Refusal(f"{cause}: {joined(wrong, 3)}. `{update}` takes what is there now.")
        return content

    def base(self, key: str, locked: Locked) -> Folder | None:
        try:
            return self.exact(key, locked)
        except SkillyardError:
            return None

    def _is_here_without(self, key: str, name: str) -> bool:
        """A copy that someone made of the skill's folder is the same skill, though it lacks the licence."""
        if key in self._installation.locked:
            return False
        places = self._installation[key].places
        return any((place / SKILL_FILE).exists() and not (place / name).exists() for place in places)

    @cached_property
    def has_shared_records(self) -> bool:
        records = self.project.config_file, self.project.lock_file
        return not self.project.is_personal and not all(map(self._installation.ignored.covers, records))

    @cached_property
    def _installation(self) -> Installation:
        return Installation(self.project)

    @cached_property
    def _fetcher(self) -> Fetcher:
        return self._new_fetcher(offline=False)

    def _new_fetcher(self, *, offline: bool) -> Fetcher:
        root, allowed = self.project.root, self.config.allowed_sources
        return Fetcher(root, allowed, offline, self._progress, self.is_private_part)

    @contextmanager
    def _fetching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:  # such as a full disk
            raise UnusableInput(f"Cannot fetch the source: {error}. Nothing was changed.") from error
        finally:
            if self._progress:
                self._progress("")


def _pin(wanted: Wanted, offer: Offer, folder: str, files: prints.Fingerprints) -> Locked:
    return Locked(
        source=str(offer.source),
        skill=wanted.skill,
        folder=folder,
        revision=offer.revision,
        tag=offer.tag,
        follow=brought_by(wanted),
        files=files,
    )


def _note_content(offer: Offer, folder: str, name: str) -> Folder:
    entry = offer.tree.file(posixpath.join(folder, name))
    return Folder({name: File(offer.tree.read(entry))} if entry else {})


def _content(
    offer: Offer, skill: OfferedSkill, name: str | None, licence: tuple[str, ...]
) -> tuple[Folder, prints.Fingerprints]:
    content = renamed(offer.content(skill), name) if name else offer.content(skill)
    if licence:
        content = Folder({**{file: offer.licence(skill)[file] for file in licence}, **content.entries})
    return content, prints.fingerprints(content)


def matching(offer: Offer, name: str) -> list[OfferedSkill]:
    """By name, or failing that by folder."""
    return [skill for skill in offer.skills if skill.name == name] or [
        skill for skill in offer.skills if name.strip("/") in (skill.path, posixpath.basename(skill.path))
    ]


def _named(offer: Offer, name: str, last_folder: str | None, agents: tuple[str, ...]) -> OfferedSkill:
    found = matching(offer, name)
    if not found:
        raise UnusableInput(f"{offer.source} has no skill called {name}.")
    found = [skill for skill in found if skill.path == last_folder] or preferred(offer, found, agents)
    if len(found) > 1:
        folders = joined([skill.path for skill in found])
        raise UnusableInput(
            f"{offer.source} has several skills called {name}, in {folders}. Name the folder."
        )
    return found[0]


def short_revision(locked: Locked | LockedSource) -> str:
    return locked.tag or (locked.revision or "").rpartition(":")[2][:7]


def origin(locked: Locked) -> str:
    source = credentials.public(locked.source)
    return f"{source} at {short_revision(locked)}" if locked.revision else source

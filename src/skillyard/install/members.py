"""What a followed source holds at one revision, against what the project has of it."""

import posixpath
from collections.abc import Container, Iterator, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from skillyard.changes.content import File, Folder
from skillyard.install.resolver import Package, SourceResolver
from skillyard.inventory import keys
from skillyard.inventory.config import Followed, Member, brought_by
from skillyard.inventory.items import Item, Kind
from skillyard.planning.draft import Draft
from skillyard.planning.report import Remark
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.sources.discovery import OfferedSkill
from skillyard.sources.licences import is_licence
from skillyard.sources.offer import Offer
from skillyard.sources.selection import folder_name
from skillyard.util.globs import last_verdict
from skillyard.util.names import folded
from skillyard.util.wording import joined

_MIN_LIKENESS = 0.5  # as in git


class Members(Struct):
    """All by key."""

    offered: dict[str, Package] = {}
    added: list[str] = []
    kept: list[str] = []
    renamed: dict[str, str] = {}
    """From the old key to the new."""
    retired: list[str] = []
    excluded: list[str] = []
    """Installed, but no longer asked for."""
    skipped: list[Remark] = []
    """What the source has, but cannot be installed. An earlier version of it stays."""

    def keep_to(self, keys: Container[str]) -> None:
        """Of the members that the project has, only these will move."""
        self.kept = [key for key in self.kept if key in keys]
        self.retired = [key for key in self.retired if key in keys]
        self.renamed = {old: new for old, new in self.renamed.items() if old in keys}


def members_of(draft: Draft, name: str) -> set[str]:
    return {key for key, wanted in draft.wanted.items() if brought_by(wanted) == name}


def survey(draft: Draft, resolver: SourceResolver, name: str, offer: Offer) -> Members:
    return _Survey(draft, resolver, name, offer).members()


class _Survey:
    def __init__(self, draft: Draft, resolver: SourceResolver, name: str, offer: Offer) -> None:
        self._draft, self._resolver, self._offer = draft, resolver, offer
        self._followed = draft.followed[name]
        self._wanted = Member.of(name, self._followed)
        self._path = keys.path_of(name)
        self._had = members_of(draft, name)
        self._found = Members()
        self._left_out: set[str] = set()

    def members(self) -> Members:
        found = self._found
        self._take_skills()
        for kind in Kind.RULE, Kind.MEMORY:
            self._take_notes(kind)
        absent = sorted(self._had - {*found.offered, *(remark.key for remark in found.skipped)})
        gone = [key for key in absent if key not in self._left_out]
        new = [key for key in found.offered if key not in self._had]
        found.kept = [key for key in found.offered if key in self._had]
        found.excluded = [key for key in absent if key in self._left_out]
        found.renamed = self._renames(gone, new)
        found.retired = [key for key in gone if key not in found.renamed]
        found.added = [key for key in new if key not in found.renamed.values()]
        return found

    def _renames(self, gone: Sequence[str], new: Sequence[str]) -> dict[str, str]:
        """From old keys to new. A pair counts only if each side has no other match that is as good."""
        if not gone or not new:
            return {}
        offered = self._found.offered
        # Skills that were made from one template share lines, which say nothing of where a skill came from.
        common = {line for key in offered.keys() - set(new) for line in _lines(offered[key].content)}
        lines = {key: _lines(offered[key].content) - common for key in new}
        scores = {}
        for old in (self._draft.installation[key] for key in gone):
            assert old.locked
            before = _lines(self._resolver.base(old.key, old.locked) or old.working or Folder({})) - common
            for key in (key for key in new if posixpath.dirname(key) == posixpath.dirname(old.key)):
                is_in_place = not keys.is_note(key) and offered[key].locked.folder == old.locked.folder
                scores[old.key, key] = 2.0 if is_in_place else _likeness(before, lines[key])
        likely = {pair: score for pair, score in scores.items() if score >= _MIN_LIKENESS}
        return {
            old_key: key
            for (old_key, key), score in likely.items()
            if all(other < score for (a, b), other in likely.items() if (a == old_key) != (b == key))
        }

    def _take_skills(self) -> None:
        selection = self._resolver.select_all(
            self._offer, self._followed.exclude, self._followed.agents or ()
        )
        self._left_out.update(map(self._key_of, selection.excluded))
        chosen = list(selection.skills)
        for rivals in selection.contested:
            key = self._key_of(rivals[0])
            folder = self._draft.locked[key].folder if key in self._had else None
            if known := [skill for skill in rivals if skill.path == folder]:
                chosen += known
            else:
                folders = joined([skill.path for skill in rivals])
                self._skip(key, f"the source has several skills of that name, in {folders}")
        for skill in selection.broken:
            self._skip(self._key_of(skill), str(skill.problem))
        apart = self._listed_apart()
        for skill in chosen:
            key = self._key_of(skill)
            if not keys.is_name(folder_name(skill)):
                self._skip(skill.path, f"{skill.name!r} cannot be the name of a skill's folder")
            elif skill.path not in apart or key in self._had:
                self._found.offered[key] = self._resolver.package(key, self._wanted, self._offer, skill)

    def _listed_apart(self) -> set[str]:
        """The source's folders that the project takes by other entries, such as under another name."""
        draft, location = self._draft, self._offer.source.location
        others = (draft.locked[key] for key in draft.wanted.keys() & draft.locked.keys() - self._had)
        return {pin.folder for pin in others if self._resolver.source(pin.source).location == location}

    def _take_notes(self, kind: Kind) -> None:
        if kind.plural not in self._followed.notes:
            self._left_out.update(key for key in self._had if f".agents/{kind.plural}/" in key)
            return
        folder = posixpath.join(self._offer.source.subfolder, kind.plural)
        seen: set[str] = set()
        for name, size in self._note_files(folder):
            key = keys.note_key(kind.plural, keys.key_of(self._path, name[:-3]))
            if _is_excluded(kind, name, self._followed):
                self._left_out.add(key)
            elif not keys.is_name(name[:-3]) or folded(name) in seen:
                self._skip(f"{folder}/{name}", "not every system can hold a file of that name")
            elif size > MAX_FILE_BYTES:
                self._skip(key, f"it is larger than Skillyard's limit of {MAX_FILE_BYTES >> 20} MiB")
            else:
                package = self._resolver.note(key, self._wanted, self._offer, folder)
                if cause := self._why_unusable(kind, key, package.content):
                    self._skip(key, cause)
                else:
                    self._found.offered[key] = package
            seen.add(folded(name))

    def _note_files(self, folder: str) -> Iterator[tuple[str, int]]:
        """Never those that the source keeps for itself: what is in its `.agents`, or private there."""
        tree, source = self._offer.tree, self._offer.source
        names = tree.folders.get(real, []) if (real := tree.find(folder)) is not None else []
        for name in names:
            path = tree.find(f"{folder}/{name}") or ""
            is_own = ".agents" in path.split("/") or self._resolver.is_private_note(source, path)
            is_note = name.endswith(".md") and name.lower() != "readme.md" and not name.startswith(".")
            if is_note and not is_own and (entry := tree.file(path)):
                yield name, entry.size

    def _why_unusable(self, kind: Kind, key: str, content: Folder) -> str | None:
        file = self._draft.installation.project.folder_of(key)
        return Item(kind=kind, path=self._path, personal=False, file=file).holding(content).unusable

    def _key_of(self, skill: OfferedSkill) -> str:
        return keys.key_of(self._path, folder_name(skill))

    def _skip(self, key: str, cause: str) -> None:
        self._found.skipped.append(Remark(key, f"skipped: {cause}"))


def _is_excluded(kind: Kind, name: str, followed: Followed) -> bool:
    """As for skills, a pattern with a slash is for the place in the source, and any other for the name."""
    names = name, name.removesuffix(".md")
    places = kind.plural, *(f"{kind.plural}/{one}" for one in names)

    def fits(pattern: str) -> bool:
        plain = posixpath.normpath(pattern).lstrip("/")
        return any(fnmatchcase(text, plain) for text in (places if "/" in pattern else names))

    return bool(last_verdict(followed.exclude, fits))


def _lines(content: Folder) -> set[bytes]:
    """Without the licence, which all skills of a source share."""
    own = (leaf for name, leaf in content.entries.items() if not is_licence(name))
    files = (leaf for leaf in own if isinstance(leaf, File))
    lines = {line.strip() for file in files for line in file.data.splitlines()}
    return {line for line in lines if line != b"---" and not line.startswith(b"name:")}


def _likeness(one: set[bytes], other: set[bytes]) -> float:
    whole = sum(map(len, one)) + sum(map(len, other))
    return 2 * sum(map(len, one & other)) / whole if whole else 0.0

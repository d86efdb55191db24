"""Finds the skills to host, and decides between namesakes."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from skillyard.agents.agent import SKILL_FOLDER
from skillyard.skill.disk import Disk
from skillyard.skill.document import Document
from skillyard.skill.fields import truth_of
from skillyard.skill.finder import find_skills
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SKILL_FILE, SkillSource
from skillyard.util.names import closest, folded
from skillyard.util.wording import sendable


@dataclass(frozen=True, slots=True)
class Skill:
    name: str
    description: str
    folder: Path
    """With links resolved."""
    manual_only: bool
    """Only the user may start it."""
    model_only: bool
    """Only the model may start it."""
    disabled: bool
    _document: Document = field(repr=False, compare=False)


class Finder:
    """Each search reads the disk anew, and parses only what has changed."""

    def __init__(self, folders: list[Path], disabled: Iterable[str]):
        self._folders = folders
        self.warnings: list[str] = []
        self.known: dict[str, Skill] = {}
        """What the last search found."""
        self.unmatched = set(disabled)
        """The names to disable that no skill has had so far."""
        self._disabled = set(map(folded, self.unmatched))
        self._parsed: dict[Path, Document] = {}

    def another(self) -> "Finder":
        """For use in another thread. The two share only what they have parsed."""
        other = Finder(self._folders, self._disabled.copy())
        other._parsed = self._parsed
        return other

    def find(self) -> dict[str, Skill]:
        """By name. Of two namesakes, the one in the earlier folder wins."""
        self.warnings = []
        skills: dict[str, Skill] = {}
        disk = Disk(keep_contents=False)
        for file in self._files():
            try:
                skill = self._load(file, disk)
            except (OSError, PastLimit) as error:
                self.warnings.append(f"{file} is left out: {getattr(error, 'strerror', None) or error}.")
                continue
            if flaw := _flaw(file, skill):
                self.warnings.append(f"{file} is left out: {flaw}.")
            elif (winner := skills.setdefault(skill.name, skill))._document.text != skill._document.text:
                self.warnings.append(f"{file} is left out: {winner.folder} has the same name.")
        self.known = skills
        return skills

    def current(self, name: str) -> Skill | None:
        """A skill as it is now, without a whole search if it has not changed."""
        if known := self.known.get(name):
            with suppress(OSError, PastLimit):
                now = self._load(known.folder / SKILL_FILE, Disk())
                if now._document.source == known._document.source and now == known:
                    return now
        skills = list(self.find().values())
        names, folders = [[skill.name] for skill in skills], [[skill.folder.name] for skill in skills]
        found = closest(name, names) or closest(name, folders)
        return skills[found[0]] if len(found) == 1 else None

    def owner_of(self, path: Path) -> Skill | None:
        """The innermost skill around a resolved path, hosted or not: a copy is as closed as its original."""
        for folder in (path, *path.parents):
            if os.path.isfile(folder / SKILL_FILE):
                try:
                    return self._load(folder / SKILL_FILE, Disk())
                except PastLimit as limit:
                    raise OSError(str(limit)) from None
        return None

    def _files(self) -> list[Path]:
        files: dict[Path, Path] = {}
        for folder in filter(os.path.isdir, self._folders):
            found = find_skills(folder)
            troubles = {path: error.strerror for path, error in found.unlistable.items()} | found.bad_links
            self.warnings += [f"{path} is left out: {cause}." for path, cause in troubles.items()]
            for file in found.files:
                files.setdefault(Path(os.path.realpath(file.parent)), file)
        # A skill that another one bundles, perhaps as a sample, must not take a real skill's name.
        return [files[real] for real in sorted(files, key=lambda real: any(p in files for p in real.parents))]

    def _load(self, file: Path, disk: Disk) -> Skill:
        source = SkillSource.load(disk.at(file))
        if file not in self._parsed or self._parsed[file].source != source:
            self._parsed[file] = Document.parse(source)
        document, folder = self._parsed[file], Path(os.path.realpath(file.parent))
        name = _one_line(document.name)
        names = {folded(name), folded(file.parent.name), folded(folder.name)}
        self.unmatched = {wanted for wanted in self.unmatched if folded(wanted) not in names}
        if is_disabled := not names.isdisjoint(self._disabled):
            self._disabled |= names
        return Skill(
            name,
            _one_line(document.description or ""),
            folder,
            manual_only=document.is_manual_only,
            model_only=truth_of(document.field_text("user-invocable") or "") is False,
            disabled=is_disabled,
            _document=document,
        )


def expanded(text: str, skill: Skill, arguments: str = "") -> str:
    """With the placeholders filled in. Inline shell stays text."""
    values = {"$ARGUMENTS": arguments, SKILL_FOLDER: skill.folder.as_posix()}
    return re.sub(rf"\$ARGUMENTS(?![\w\[])|{re.escape(SKILL_FOLDER)}", lambda found: values[found[0]], text)


def _flaw(file: Path, skill: Skill) -> str | None:
    if not os.path.isfile(file.with_name(SKILL_FILE)):  # The disk decides whether letter case counts.
        return f"the file must be named {SKILL_FILE}"
    if not Path(os.path.realpath(file)).is_relative_to(skill.folder):
        return "it is a link that leads out of its folder; link the folder instead"
    return None if skill.description else "it has no description"


def _one_line(text: str) -> str:
    return " ".join(sendable(text).split())

"""Which rules an agent loads by itself, going by the files that are really there."""

import os
from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path

from skillyard.agents.instructions import Instructions, RulesFolder
from skillyard.agents.intake import Intake, Load, body_of
from skillyard.changes import places
from skillyard.changes.content import File, Link, folders_above
from skillyard.changes.plan import Step
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.project import Project
from skillyard.planning.compiled import rendering
from skillyard.planning.compiled.sections import MARK, POINTERS, Page, Section, name_for, said
from skillyard.skill.disk import read_limited
from skillyard.util.globs import is_within

OWN_NAME = "skillyard"
"""Of what Skillyard writes in an agent's rules folder, so that the user's own files are never in the way."""

_LONGEST_LINK = 200


class Loaded(StrEnum):
    AT_START = "at-start"
    ON_READ = "on-read"
    """Once its tool for reading opens a file that the rule applies to. Other ways are left to the hook."""
    NEVER = "never"


class Delivery:
    """Reads each file once. `consulted` lists them, also the missing: answers hold while they do."""

    def __init__(
        self,
        project: Project,
        planned: Mapping[Path, Step] | None = None,
        hides: Callable[[Path], bool] | None = None,
    ) -> None:
        """With `planned`, the answers are for the time after those steps."""
        self.project = project
        self._hides = hides
        self.consulted: dict[Path, bytes | None] = {}
        self._planned = {places.real(path): step.after for path, step in (planned or {}).items()}
        self._page = cache(Page.lenient)
        self._at_start = cache(Intake.at_start)
        self._scoped = cache(Intake.scoped)
        self.within_reach = cache(self._within_reach)
        self._realpath = cache(os.path.realpath)
        self._said = cache(said)

    def intake(self, how: Instructions, start: str) -> Intake:
        """`start` is the agent's working folder, as a path from the root."""
        return Intake(how, self, self.project.root, self.project.root / start)

    def loads(self, how: Instructions, start: str, rule: Item) -> Loaded:
        intake = self.intake(how, start)
        if self.copies(intake, rule):
            return Loaded.AT_START
        return Loaded.ON_READ if self.on_reading(intake, rule) else Loaded.NEVER

    def copies(self, intake: Intake, rule: Item) -> list[Load]:
        """The files that bring the rule's present text at the start."""
        return [load for load in self._at_start(intake) if self.holds(load, rule)]

    def on_reading(self, intake: Intake, rule: Item) -> list[Load]:
        later = [*self._scoped(intake), *intake.on_reading(self.project.root / rule.path)]
        return [load for load in later if self.holds(load, rule)]

    def _within_reach(self, how: Instructions, start: str, path: str) -> set[Path]:
        """The real files that an agent loads, sooner or later, while it works in the folder `path`."""
        intake, folder = self.intake(how, start), self.project.root / path
        loads = [*self._at_start(intake), *self._scoped(intake), *intake.on_reading(folder)]
        if how.nested:
            loads += self._scoped(self.intake(how, path))
        return {self.real(load.file) for load in loads}

    def is_pointed_to(self, intake: Intake, rule: Item) -> bool:
        return any(self._has_line(load, rendering.line_for(rule)) for load in self._at_start(intake))

    def holds(self, load: Load, rule: Item) -> bool:
        if self.real(load.file) == self.real(rule.file):
            return not load.is_cut
        if rule.personal or MARK.encode() not in load.data:
            return False
        if not rule.globs:
            wanted = rendering.for_block(rule)
            is_in_place = is_within(self._folder_of(load), rule.path)
            return is_in_place and any(
                wanted.name == found.name and wanted.says(found) for found in self._sections(load)
            )
        if f" {name_for(rule.key)} ".encode() in load.data and not self._page(load.data).has_block:
            found = Section.read(body_of(load.data).decode(errors="replace"))
            has_scope = all(pattern.encode() in load.data for pattern in rule.patterns)
            return has_scope and found is not None and found.says(rendering.for_block(rule))
        line = rendering.inline(rule)
        return line is not None and self._has_line(load, line)

    def read(self, file: Path) -> bytes | None:
        if (real := self.real(file)) in self._planned:
            return after.data if isinstance(after := self._planned[real], File) else None
        if self._planned.get(places.real(file), True) is None:
            return None
        if file not in self.consulted:
            try:
                # A link must not lead out of the project. What lies outside it is the user's own.
                is_own = self.project.holds(real) or not file.is_relative_to(self.project.root)
                is_hidden = self._hides and (self._hides(file) or self._hides(real))
                self.consulted[file] = read_limited(real) if is_own and not is_hidden else None
            except (OSError, ValueError):
                self.consulted[file] = None
        return self.consulted[file]

    def real(self, file: Path) -> Path:
        if self._planned and isinstance(link := self._planned.get(places.real(file)), Link):
            file = Path(os.path.normpath(file.parent / link.target))
        return Path(self._realpath(file))

    def below(self, folder: Path) -> list[Path]:
        self.consulted.setdefault(folder, None)
        real = self.real(folder)
        found = {folder / path.relative_to(real) for path in self._planned if real in path.parents}
        for place, _, names in os.walk(folder):
            self.consulted.setdefault(Path(place), None)
            found.update(Path(place, name) for name in names)
        return sorted(found)

    def _folder_of(self, load: Load) -> str:
        return Path(os.path.relpath(load.file.parent, self.project.root)).as_posix()

    def _sections(self, load: Load) -> list[Section]:
        """Those that arrive whole."""
        sections = self._page(self.read(load.file) or b"").sections
        kept = load.data.replace(b"\r\n", b"\n").decode(errors="surrogateescape") if load.is_cut else None
        return [one for one in sections if kept is None or one.marker + one.text.rstrip() in kept]

    def _has_line(self, load: Load, line: str) -> bool:
        item = said(line).removeprefix("<ul>").removesuffix("</ul>").strip()
        return any(one.name == POINTERS and item in self._said(one.text) for one in self._sections(load))


def rule_file(project: Project, folder: RulesFolder, rule: Item) -> Path:
    return project.root / folder.path / OWN_NAME / f"{rule.key}{folder.suffix}"


def down_to(path: str) -> list[str]:
    """The root, and each folder on the way to `path`."""
    return sorted({"", path, *folders_above([path])})


def is_among_sources(folder: Path) -> bool:
    """Whether an agent's rules folder is a link to the rules themselves, which it then loads as they are."""
    return Path(os.path.realpath(folder)).as_posix().endswith(f"/{Kind.RULE.folder}")


def link_as_text(file: Path) -> str | None:
    if os.path.isfile(file) and file.stat().st_size < _LONGEST_LINK and os.access(file, os.R_OK):
        text = file.read_bytes().decode(errors="replace")
        if text.endswith(".md") and text.isprintable() and " " not in text and text[0] != "@":
            return text
    return None

"""Which rules an agent loads by itself, going by the files that are really there."""

import os
import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.changes.content import folders_above
from skillyard.inventory.items import Item
from skillyard.inventory.project import Project
from skillyard.skill.disk import read_limited
from skillyard.util.globs import is_within
from skillyard.workspace import sections
from skillyard.workspace.sections import Page, Section

OWN_FOLDER = "skillyard"
"""Within an agent's rules folder, so that the user's own files there are never in the way."""

_IMPORT = re.compile(rb"^(?:\xef\xbb\xbf)?@(\S+\.md)[ \t]*\r?$", re.MULTILINE)
_FENCED = re.compile(rb"^(```|~~~).*?^\1", re.MULTILINE | re.DOTALL)


class Loaded(StrEnum):
    AT_START = "at-start"
    ON_READ = "on-read"
    """Once the agent reads a file that the rule applies to."""
    BY_READ_TOOL = "by-read-tool"
    """Only if its tool for reading opens a file in the rule's folder. Other ways are left to the hook."""
    NEVER = "never"


class Delivery:
    """Reads each file once. `consulted` lists them, also the missing: answers hold while they do."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.consulted: dict[Path, bytes | None] = {}
        self._page = cache(Page.lenient)

    def loads(self, agent: Agent, start: str, rule: Item) -> Loaded:
        """`start` is the agent's working folder, as a path from the root."""
        if rule.personal:
            return Loaded.NEVER
        if is_within(start, rule.path) and self._is_in_block(agent, start, rule):
            return Loaded.AT_START
        if (file := rule_file(self.project, agent, rule)) and (data := self.read(file)):
            found = Section.read(data.decode(errors="replace"))
            opt_outs = sections.opt_outs_in(found.text) if found else []
            if found and found.says(sections.for_file(rule, opt_outs)[0]):
                return Loaded.ON_READ if rule.path or rule.globs else Loaded.AT_START
        if agent.instructions.nested and is_within(rule.path, start):
            folder, how = self.project.root / rule.path, agent.instructions
            if any(self._holds(self.read(folder / name) or b"", rule) for name in (how.file, *how.also)):
                return Loaded.BY_READ_TOOL
        return Loaded.NEVER

    def _holds(self, data: bytes, rule: Item) -> bool:
        wanted = sections.for_block(rule)
        return any(wanted.name == found.name and wanted.says(found) for found in self._page(data).sections)

    def _is_in_block(self, agent: Agent, start: str, rule: Item) -> bool:
        room = agent.instructions.max_bytes
        for file in self._loaded(agent, start):
            data = self.read(file) or b""
            if self._holds(data, rule):
                marker = sections.for_block(rule).marker[:-1]
                end = data.find(sections.MARK.encode(), data.find(marker.encode()) + 1)
                return room is None or end <= room
            room = room and max(room - len(data), 0)
        return False

    def imported(self, agent: Agent, file: Path) -> list[Path]:
        """The files that lines of the form `@AGENTS.md` bring in."""
        data = self.read(file) if agent.instructions.imports else None
        names = _IMPORT.findall(_FENCED.sub(b"", data or b""))
        return [Path(os.path.normpath(file.parent / os.fsdecode(name))) for name in names]

    def read(self, file: Path) -> bytes | None:
        if file not in self.consulted:
            try:
                is_own = self.project.holds(Path(os.path.realpath(file)))
                self.consulted[file] = read_limited(file) if is_own else None
            except (OSError, ValueError):
                self.consulted[file] = None
        return self.consulted[file]

    def _loaded(self, agent: Agent, start: str) -> Iterator[Path]:
        how = agent.instructions
        folders = [self.project.root / path for path in down_to(start)]
        files = []
        for folder in folders:
            first = how.override if how.override and self.read(folder / how.override) else how.file
            files += [folder / name for name in (first, *how.also, *how.private)]
        files = [file for file in files if self.read(file) is not None]
        if how.fallback and not files and not self._has_file_above(agent):
            files = [folder / how.fallback for folder in folders]
        for file in files:
            reach = folders[-1] if how.imports_only_below else self.project.root
            yield from (file, *(one for one in self.imported(agent, file) if one.is_relative_to(reach)))

    def _has_file_above(self, agent: Agent) -> bool:
        return any(os.path.exists(folder / agent.instructions.file) for folder in self.project.root.parents)


def rule_file(project: Project, agent: Agent, rule: Item) -> Path | None:
    folder = agent.instructions.rules_folder
    return project.root / folder / OWN_FOLDER / f"{rule.key}.md" if folder else None


def down_to(path: str) -> list[str]:
    """The root, and each folder on the way to `path`."""
    return sorted({"", path, *folders_above([path])})

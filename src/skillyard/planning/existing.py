"""The rules that a project has in the agents' own rules folders and instruction files, where they lie."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from skillyard.agents.editors import READERS, RULES_FOLDERS, Editor, Reader
from skillyard.agents.instructions import RulesFolder
from skillyard.agents.intake import body_of
from skillyard.inventory.parsing import About, Unreadable, about_agents_rule, about_note
from skillyard.inventory.scanning import Scan
from skillyard.inventory.searching import RULE_HOLDERS
from skillyard.planning.compiled.delivery import Delivery, is_among_sources, link_as_text
from skillyard.planning.compiled.sections import MARK, Page, Section
from skillyard.skill.limits import PastLimit
from skillyard.skill.saved import decode
from skillyard.util.globs import covers

_NAMES = list(dict.fromkeys(name for reader in READERS.values() for name in reader.instructions.names))
_SUFFIXES = (".md", *(folder.suffix for folder in RULES_FOLDERS))
_ON_REQUEST_IN = {path for reader in READERS.values() for path in reader.instructions.on_request_in}


class When(StrEnum):
    ALWAYS = "always"
    MATCHING = "matching"
    ON_REQUEST = "on-request"
    """The model may ask for it, going by its description."""
    MANUAL = "manual"
    """Only the user can."""


@dataclass(frozen=True, eq=False)
class ExistingRule:
    file: Path
    path: str
    """The folder that it is about, from the root."""
    folder: RulesFolder | None
    """None for an instruction file."""
    about: About
    body: str
    """Without what Skillyard has compiled into the file."""
    is_private: bool
    delivery: Delivery = field(repr=False)

    @property
    def name(self) -> str:
        return self.file.name.removesuffix(self.folder.suffix) if self.folder else self.file.name

    @property
    def when(self) -> When:
        if self.about.globs:
            return When.MATCHING
        if self.about.says_when or not self.folder or self.folder.path not in _ON_REQUEST_IN:
            return When.ALWAYS
        return When.MANUAL if self.about.manual_only else When.ON_REQUEST

    @property
    def is_misnamed(self) -> bool:
        """Whether it lies in a rules folder without the ending that the agents there look for."""
        return self.folder is not None and not self.file.name.endswith(self.folder.suffix)

    @property
    def is_for_import(self) -> bool:
        return self.folder is not None and not self.is_private and not self.is_misnamed

    @cached_property
    def readers(self) -> list[Reader]:
        """Those that load it, with default settings, while they work in its folder."""
        return list(filter(self._reaches, READERS.values()))

    def applies_to(self, path: str) -> bool:
        return covers(self.path, self.about.patterns, path)

    def _reaches(self, reader: Reader) -> bool:
        delivery, is_editor = self.delivery, isinstance(reader, Editor)
        loads = delivery.within_reach(reader.instructions, "" if is_editor else self.path, self.path)
        return delivery.real(self.file) in loads


def existing_rules(scan: Scan, delivery: Delivery | None = None) -> list[ExistingRule]:
    """By folder. Files that lead to one place count once. `delivery` then knows what was consulted."""
    if scan.project.is_personal:
        return []
    delivery = delivery or Delivery(
        scan.project, hides=None if scan.private else lambda f: scan.is_private(str(f))
    )
    found: dict[Path, ExistingRule] = {}
    for file, path, folder in sorted(_candidates(scan, delivery), key=lambda one: os.path.islink(one[0])):
        real = delivery.real(file)
        is_new = real not in found and real.name.endswith(_SUFFIXES) and not is_among_sources(real.parent)
        if is_new and (data := _own_part(delivery.read(file), file)):
            about = _about(data, folder, path)
            body = "" if about.unusable else decode(data).text[about.body_start :]
            is_private = scan.is_private(str(file)) or scan.is_private(str(real))
            found[real] = ExistingRule(file, path, folder, about, body, is_private, delivery)
    return sorted(found.values(), key=lambda rule: (rule.path, rule.file))


def holders(scan: Scan) -> list[str]:
    """Those of the scan, and the folders with an editor's own."""
    return sorted({*scan.holders, *(path for path, names in scan.paths.items() if names & RULE_HOLDERS)})


def _candidates(scan: Scan, delivery: Delivery) -> Iterator[tuple[Path, str, RulesFolder | None]]:
    for path in sorted({*scan.instructed, *holders(scan)}):
        top = scan.project.root / path
        yield from ((top / name, path, None) for name in _NAMES)
        for kind in RULES_FOLDERS:
            if (kind.nested or not path) and scan.project.holds(delivery.real(top / kind.path)):
                files = delivery.below(top / kind.path)
                yield from ((file, path, kind) for file in files if _is_meant_as_rule(file, kind))


def _is_meant_as_rule(file: Path, kind: RulesFolder) -> bool:
    return file.name.endswith(kind.suffix) or (file.suffix == ".md" and file.stem.lower() != "readme")


def _own_part(data: bytes | None, file: Path) -> bytes | None:
    """None if the user has written nothing there but imports."""
    if not data or link_as_text(file):
        return None
    if MARK.encode() in data:
        if (page := Page.lenient(data)).has_block:
            data = page.own_text.encode(errors="surrogateescape")
        elif Section.read(data.decode(errors="replace")):
            return None
    return data if any(not word.startswith(b"@") for word in body_of(data).split()) else None


def _about(data: bytes, folder: RulesFolder | None, path: str) -> About:
    try:
        return about_agents_rule(data, folder, path) if folder else about_note(data, None)
    except PastLimit as error:
        return About(unusable=f"it has {error}")
    except Unreadable as error:
        return About(unusable=str(error))

"""Which instruction files and rules reach each agent's model at its start, and what goes wrong on the way."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.editors import READERS, Editor, Reader
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.intake import Intake, Load, body_of
from skillyard.agents.listing import Listing, State
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.planning.compiled.delivery import Delivery
from skillyard.planning.compiled.sections import MARK, Page
from skillyard.planning.compiled.shortfalls import Mishap, Shortfall, doubled, shortfalls
from skillyard.planning.existing import holders
from skillyard.skill.disk import read_limited

STATES = State.FULL, State.CUT, State.DEFERRED, State.UNSEEN

_BYTES_IN_A_TOKEN = 4  # where the model is not known
_COMMENT = re.compile(rb"^<!--.*?-->\s*", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class Instruction:
    """An instruction file, or one of the project's rules, as one agent gets it."""

    path: Path
    state: State
    copies: int = 0
    """In the first request."""
    tokens: int = 0
    """Of all copies. They count once, for the file that the agent loads."""
    within: Path | None = None
    """The file that brings this one's text: for a rule, a link, or a file that equals another."""
    is_rule: bool = False


@dataclass(frozen=True)
class Instructed:
    """What one agent gets."""

    intake: Intake
    entries: list[Instruction]
    shortfalls: dict[Shortfall, list[Item]] = field(default_factory=dict)
    """Each with the rules that it concerns. With none, it concerns only the user's own text."""

    @property
    def tokens(self) -> int:
        return sum(entry.tokens for entry in self.entries)

    @cached_property
    def by_path(self) -> dict[Path, Instruction]:
        return {entry.path: entry for entry in self.entries}

    @property
    def loaded(self) -> list[Instruction]:
        return [entry for entry in self.entries if entry.copies and not entry.within]


class InstructionSurvey:
    def __init__(self, environment: AgentEnvironment, project: Project, listings: dict[Agent, Listing]):
        self._environment, self._project, self._listings = environment, project, listings
        self._scan = Scan(project, (Kind.RULE,), start=environment.cwd)
        self.delivery = Delivery(project, hides=None if environment.personal else self._is_personal)
        self._rules = [one for one in self._scan.items if not one.personal and not self._is_hidden(one.file)]
        self.broken = [one for one in self._scan.broken if not self._is_hidden(one.file)]

    @cached_property
    def agents(self) -> dict[Agent, Instructed]:
        root, start = self._project.root, self._environment.cwd
        intakes = {
            agent: Intake(agent.instructions.in_force(self._environment), self.delivery, root, start)
            for agent in self._listings
        }
        return {agent: self._instructed(agent, intake) for agent, intake in intakes.items()}

    def of_editor(self, editor: Editor) -> Instructed:
        root = self._project.root
        return self._instructed(editor, Intake(editor.instructions, self.delivery, root, root))

    @property
    def paths(self) -> list[Path]:
        """The instruction files, then the rules."""
        entries = (entry for instructed in self.agents.values() for entry in instructed.entries)
        return list(dict.fromkeys(entry.path for entry in sorted(entries, key=lambda entry: entry.is_rule)))

    @property
    def consulted(self) -> list[Path]:
        """While these files and folders stay as they are, so do the answers."""
        rules = (self._project.root / path / Kind.RULE.folder for path in self._scan.holders)
        return [*self.paths, *rules, *self.delivery.consulted]

    @cached_property
    def _below(self) -> list[Path]:
        folders = (self._project.root / path for path in {*self._scan.instructed, *holders(self._scan)})
        return sorted(folder for folder in folders if self._environment.cwd in folder.parents)

    @cached_property
    def _files(self) -> list[Path]:
        """Every file in the project that is meant for some agent that starts here."""
        found: list[Path] = []
        for folder in (*reversed(self._environment.folders_up_to(self._project.root)), *self._below):
            for how in (agent.instructions for agent in READERS.values()):
                found += (folder / name for name in how.names)
                for kind in how.rules_folders:
                    files = self.delivery.below(folder / kind.path)
                    found += (file for file in files if file.name.endswith(kind.suffix))
        return [file for file in dict.fromkeys(found) if self.delivery.read(file)]

    def _instructed(self, agent: Reader, intake: Intake) -> Instructed:
        loads, real = intake.at_start(), self.delivery.real
        later = [*intake.scoped(), *(load for folder in self._below for load in intake.on_reading(folder))]
        waiting = {real(load.file) for load in later}
        entries = []
        for file in dict.fromkeys([*(load.file for load in loads), *self._files]):
            if copies := self._copies(file, intake, loads):
                entries.append(self._arriving(agent, file, copies))
            else:
                entries.append(Instruction(file, State.DEFERRED if real(file) in waiting else State.UNSEEN))
        shared = [rule for rule in self._rules if rule.standing is not Standing.PRIVATE]
        # Why an agent loads nothing at all is said with its skills.
        found = {} if intake.how.is_shut_out else shortfalls(self.delivery, agent, intake, shared)
        for shortfall in self._of_own_text(agent, intake, loads):
            if not any((one.mishap, one.file) == (shortfall.mishap, shortfall.file) for one in found):
                found[shortfall] = []
        cut = {rule for one, rules in found.items() if one.mishap is Mishap.CUT for rule in rules}
        rules = (self._rule(rule, intake, is_cut=rule in cut) for rule in self._rules)
        return Instructed(intake, [*entries, *rules], found)

    def _copies(self, file: Path, intake: Intake, loads: list[Load]) -> list[Load]:
        found = [load for load in loads if self.delivery.real(load.file) == self.delivery.real(file)]
        if not found and intake.how.skips == "same text":
            text = (self.delivery.read(file) or b"").strip()
            return [load for load in loads if load.data.strip() == text]
        return found

    def _arriving(self, agent: Reader, file: Path, copies: list[Load]) -> Instruction:
        state = State.CUT if any(load.is_cut for load in copies) else State.FULL
        count = sum(bool(load.data) for load in copies)
        if file != copies[0].file:
            return Instruction(file, state, count, within=copies[0].file)
        size = sum(len(as_sent(load, agent)) for load in copies)
        if isinstance(agent, Editor):
            return Instruction(file, state, count, size // _BYTES_IN_A_TOKEN)
        return Instruction(file, state, count, self._listings[agent].tokens_of(size))

    def _rule(self, rule: Item, intake: Intake, *, is_cut: bool) -> Instruction:
        if copies := self.delivery.copies(intake, rule):
            return Instruction(rule.file, State.FULL, len(copies), within=copies[0].file, is_rule=True)
        is_deferred = self.delivery.on_reading(intake, rule) or self.delivery.is_pointed_to(intake, rule)
        state = State.CUT if is_cut else State.DEFERRED if is_deferred else State.UNSEEN
        return Instruction(rule.file, state, is_rule=True)

    def _of_own_text(self, agent: Reader, intake: Intake, loads: list[Load]) -> Iterator[Shortfall]:
        for load in loads:
            if load.is_cut:
                cause = (
                    f"{agent.title} reads only {intake.how.max_bytes:,} bytes of instructions, and cuts this"
                )
                yield Shortfall(Mishap.CUT, load.file, cause, "move parts of it into rules with `paths`")
            if len(copies := self._copies(load.file, intake, loads)) > 1:
                yield doubled(self.delivery, agent, copies)

    def _is_hidden(self, file: Path) -> bool:
        return not self._environment.personal and self._scan.is_private(str(file))

    def _is_personal(self, file: Path) -> bool:
        """A team may have git ignore the compiled files, and still make them in every checkout."""
        if not file.is_relative_to(self._project.root):
            return True
        if not os.path.isfile(file) or not self._scan.is_private(str(file)):
            return False
        page = Page.lenient(data := read_limited(file))
        has_own_text = page.has_block and body_of(page.own_text.encode(errors="replace"))
        return MARK.encode() not in data or bool(has_own_text)


def as_sent(load: Load, agent: Reader) -> bytes:
    return _COMMENT.sub(b"", body_of(load.data)) if agent.instructions.hides_comments else load.data

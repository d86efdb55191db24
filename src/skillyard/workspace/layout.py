"""Chooses the fewest files that bring a folder's rules to each agent once."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skillyard.agents.editors import Reader
from skillyard.agents.instructions import Instructions, RulesFolder
from skillyard.agents.intake import Intake
from skillyard.agents.registry import AGENTS
from skillyard.inventory.scanning import Scan
from skillyard.inventory.searching import INSTRUCTION_FILES
from skillyard.planning.compiled.delivery import OWN_NAME, Delivery, is_among_sources, link_as_text
from skillyard.planning.compiled.sections import MARK, Page

ANY_SUBFOLDER = ".any"
"""Stands for a working folder below the root that has no instruction files of its own."""

_OUR_LINK = "./../"  # no one spells a link like this, so it tells ours from the user's


@dataclass
class Layout:
    """The files are those that any links lead to."""

    blocks: dict[Path, list[Reader]] = field(default_factory=dict)
    """The files that hold the rules, each with the agents that count on it."""
    imports: dict[Path, Path] = field(default_factory=dict)
    """The files whose block only imports one of those."""
    own_files: set[Path] = field(default_factory=set)
    """Those of the blocks that lie in a rules folder, where no other agent is to load them."""
    local: set[Path] = field(default_factory=set)
    """Those of the blocks that only this checkout needs."""
    links: dict[Path, str] = field(default_factory=dict)


@dataclass
class Planner:
    scan: Scan
    delivery: Delivery
    agents: Sequence[Reader]
    can_link: bool

    def layout(self, path: str, agents: Sequence[Reader]) -> Layout:
        """For those of the agents that need anything at this path.

        What is committed depends only on what is committed. Then this checkout's own gaps are filled.
        """
        folder, layout = self.scan.project.root / path, Layout()
        shared = _View(self, layout, as_committed=True)
        for agent in sorted(agents, key=lambda one: _freedom(one.instructions)):
            self._reach(agent, folder, layout, shared)
        self._keep_twins(folder, layout, shared)
        here = _View(self, layout, as_committed=False)
        for agent in agents if self.scan.private else ():
            if not here.block_for(agent.instructions, folder, folder):
                self._reach_here(agent, folder, layout, here)
        return layout

    def rules_folders(self) -> dict[RulesFolder, list[Reader]]:
        """Where the rules with patterns go, each with the agents that count on it."""
        chosen: dict[RulesFolder, list[Reader]] = {}
        for agent in sorted(self.agents, key=lambda one: len(one.instructions.rules_folders)):
            if folders := agent.instructions.rules_folders:
                chosen.setdefault(next(filter(chosen.__contains__, folders), folders[0]), []).append(agent)
        return chosen

    def _reach(self, agent: Reader, folder: Path, layout: Layout, view: "_View") -> None:
        how = agent.instructions
        if file := view.block_for(how, folder, folder):
            is_root = folder == self.scan.project.root
            reaches_below = not is_root or view.block_for(how, folder, folder / ANY_SUBFOLDER)
            if reaches_below or self._relay(how, folder, file, layout, view):
                layout.blocks[file].append(agent)
                return
        if own := own_file(how, folder):
            if not is_among_sources(own.parent):
                layout.blocks[own] = [agent]
                layout.own_files.add(own)
            return
        name = how.override if how.override and view.own_text(folder / how.override) else how.file
        file = target(folder / name)
        holder = self._importable(how, folder, file, layout, view) or file
        layout.blocks.setdefault(holder, []).append(agent)
        if holder != file:
            layout.imports[file] = holder

    def _importable(
        self, how: Instructions, folder: Path, file: Path, layout: Layout, view: "_View"
    ) -> Path | None:
        """An import must not bring text that the user has kept apart from this agent's own."""
        beside = [one for one in layout.blocks if one.parent == folder and one.name in INSTRUCTION_FILES]
        if not how.aside or not beside:
            return None
        if not (own := view.own_text(file)) or not (other := view.own_text(beside[0])):
            return beside[0]
        is_read_by_others = any(how.file in agent.instructions.also for agent in self.agents)
        return folder / how.aside if is_read_by_others and own != other else None

    def _relay(self, how: Instructions, folder: Path, file: Path, layout: Layout, view: "_View") -> bool:
        link = folder / (how.relay or "")
        if not how.relay or view.read(link) is not None or link.parent != Path(os.path.realpath(link.parent)):
            return False
        if not is_our_link(link) and (os.path.lexists(link) or not self.can_link):
            return False
        layout.links[link] = _OUR_LINK + Path(os.path.relpath(file, folder)).as_posix()
        return True

    def _keep_twins(self, folder: Path, layout: Layout, view: "_View") -> None:
        """An agent that loads equal files once would load the user's text twice if only one had the block."""
        for how in (agent.instructions for agent in self.agents if agent.instructions.skips == "same text"):
            files = [target(folder / name) for name in (how.file, *how.also)]
            texts = {view.own_text(file) for file in files if file in layout.blocks} - {""}
            for twin in (one for one in files if one not in layout.blocks and view.own_text(one) in texts):
                layout.blocks[twin] = []
        for own in list(layout.own_files):
            readers = layout.blocks.pop(own)
            if twin_file := view.block_for(readers[0].instructions, folder, folder / ANY_SUBFOLDER):
                layout.blocks[twin_file] += readers
                layout.own_files.remove(own)
            else:
                layout.blocks[own] = readers

    def _reach_here(self, agent: Reader, folder: Path, layout: Layout, view: "_View") -> None:
        how = agent.instructions
        if (own := own_file(how, folder, local=True)) and not is_among_sources(own.parent):
            layout.blocks[own] = [agent]
            layout.own_files.add(own)
            layout.local.add(own)
        elif how.override and view.own_text(folder / how.override):
            layout.blocks[target(folder / how.override)] = [agent]


@dataclass(eq=False)
class _View:
    """The user's own files, with nothing of Skillyard's but what the layout has so far."""

    planner: Planner
    layout: Layout
    as_committed: bool
    """Leaves out what git ignores, and takes a link that git wrote as text for a link."""

    def block_for(self, how: Instructions, folder: Path, start: Path) -> Path | None:
        loads = Intake(how, self, self.planner.scan.project.root, start).at_start()
        return next((real for load in loads if (real := self.real(load.file)) in self.layout.blocks), None)

    def own_text(self, file: Path) -> str:
        return Page.lenient(self._users(file) or b"").own_text

    def read(self, file: Path) -> bytes | None:
        data, real = self._users(file), self.real(file)
        if holder := self.layout.imports.get(real):
            return (data or b"") + b"\n@" + os.fsencode(os.path.relpath(holder, real.parent))
        return (data or b"") + b"\n" + os.fsencode(real) if real in self.layout.blocks else data

    def real(self, file: Path) -> Path:
        if file in self.layout.own_files or is_our_link(file):
            return file
        return target(file) if self.as_committed else self.planner.delivery.real(file)

    def below(self, folder: Path) -> list[Path]:
        return [file for file in self.layout.own_files if file.parent == folder]

    def _users(self, file: Path) -> bytes | None:
        scan = self.planner.scan
        if self.as_committed and (not file.is_relative_to(scan.project.root) or scan.is_private(str(file))):
            return None
        source = target(file) if self.as_committed else file
        data = None if is_our_link(file) else self.planner.delivery.read(source)
        if data and MARK.encode() in data:
            return Page.lenient(data).own_text.encode(errors="surrogateescape") or None
        return data


def candidates(folder: Path) -> dict[Path, bool]:
    """Every file that a layout may give a block, and whether it lies in a rules folder."""
    found: dict[Path, bool] = {}
    for how in (agent.instructions for agent in AGENTS.values()):
        found |= {folder / name: False for name in (how.file, *how.also, how.override, how.aside) if name}
        found |= {file: True for local in (False, True) if (file := own_file(how, folder, local=local))}
    return found


def own_file(how: Instructions, folder: Path, *, local: bool = False) -> Path | None:
    """For an agent that other agents' blocks may not reach, and whose usual file would hide one of those."""
    if not how.fallback or not how.rules_folders:
        return None
    kind = how.rules_folders[0]
    return folder / kind.path / f"{OWN_NAME}{'.local' if local else ''}{kind.suffix}"


def target(file: Path) -> Path:
    """Where a file leads. Git writes a link as a file that holds its target, where there are no links."""
    real = Path(os.path.realpath(file))
    return Path(os.path.realpath(real.parent / text)) if (text := link_as_text(real)) else real


def is_our_link(file: Path) -> bool:
    text = os.readlink(file).replace(os.sep, "/") if os.path.islink(file) else link_as_text(file)
    return text is not None and text.startswith(_OUR_LINK)


def _freedom(how: Instructions) -> tuple[bool, ...]:
    """Those with the least choice go first, so that the others can make do with their files."""
    return bool(how.fallback and how.rules_folders), bool(how.also), bool(how.aside)

"""Writing rules into the agents' own instruction files, so that they arrive without Skillyard."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from urllib.parse import unquote

from skillyard.agents.agent import Agent
from skillyard.agents.registry import AGENTS
from skillyard.changes.content import File, file_at, rewritten
from skillyard.inventory import keys
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.inventory.scanning import Scan
from skillyard.planning.draft import Draft
from skillyard.planning.report import Action, Remark
from skillyard.workspace import fallbacks, sections
from skillyard.workspace.delivery import OWN_FOLDER, Delivery, down_to, rule_file
from skillyard.workspace.sections import MARK, Damaged, Page, Section

_INSTRUCTION_FILES = sorted({agent.instructions.file for agent in AGENTS.values()})
_LONGEST_LINK = 200


def sync_rules(draft: Draft) -> None:
    """The rules' part of `sync`."""
    if not draft.installation.project.is_personal:
        scan = Scan(draft.installation.project, (Kind.RULE,))
        compiler = Compiler(draft, scan, scan.items)
        compiler.run()
        draft.report.problems += compiler.obstacles
        draft.report.problems += [Remark(compiler.label(one.file), one.cause) for one in compiler.broken]


@dataclass
class Compiler:
    draft: Draft
    scan: Scan
    rules: Sequence[Item]
    """As they will be once the draft is applied. The private ones are left to the hook."""
    replaced: Collection[Path] = ()
    """The files of rules that the draft rewrites or removes."""
    obstacles: list[Remark] = field(default_factory=list)
    """Instruction files that cannot be written. Hand edits are not among these: they are worked around."""

    def __post_init__(self) -> None:
        self._project = self.scan.project
        self._delivery = Delivery(self._project)
        agents = [one for one in AGENTS.values() if one.id in self.draft.installation.config.agents]
        # Those with the least choice go first, so that the others can make do with their files.
        self._agents = sorted(agents, key=lambda one: (len(one.instructions.also), one.instructions.imports))
        self.rules = [rule for rule in self.rules if rule.standing is not Standing.PRIVATE]
        if self.rules:
            self.scan.ignored.check_known()
        self.broken = [one for one in self.scan.broken if not self.scan.is_private(str(one.file))]
        self._unreadable = {one.file for one in self.broken} - set(self.replaced)
        self._owners: dict[Path, str] = {}

    def run(self, only: Collection[str] | None = None) -> None:
        """`only` limits the work to the rules at these paths."""
        by_path: dict[str, list[Item]] = {path: [] for path in self.scan.instructed}
        for rule in sorted(self.rules, key=lambda rule: (rule.priority.rank, rule.name)):
            by_path.setdefault(rule.path, []).append(rule)
        opt_outs = [line for agent in self._agents if (line := agent.instructions.opt_out)]
        wanted: dict[Path, tuple[Section, str]] = {}
        for path, rules in sorted(by_path.items()):
            if only is None or path in only:
                unreached = self._write_blocks(path, rules)
                for agent, rule in product(unreached, rules):
                    if file := rule_file(self._project, agent, rule):
                        wanted[file] = sections.for_file(rule, opt_outs)
        for folder in {agent.instructions.rules_folder or "" for agent in AGENTS.values()} - {""}:
            self._write_folder(self._project.root / folder / OWN_FOLDER, wanted, only)
        for agent in self._agents:
            self.obstacles += fallbacks.keep_loaded(self.draft, self._delivery, agent, by_path)

    def label(self, file: Path) -> str:
        return file.relative_to(self._project.root).as_posix()

    def _write_blocks(self, path: str, rules: list[Item]) -> list[Agent]:
        """Returns the agents that no block reaches, and that have a rules folder instead."""
        folder = self._project.root / path
        chosen: dict[Path, list[Agent]] = {}
        unreached = []
        for agent in self._agents if rules else ():
            if shared := next((file for file in self._read_by(agent, folder) if file in chosen), None):
                chosen[shared].append(agent)
            elif agent.instructions.rules_folder:
                unreached.append(agent)
            else:
                chosen[_target(folder / agent.instructions.file)] = [agent]
        for file, name in {_target(folder / name): name for name in _INSTRUCTION_FILES}.items():
            if cause := self._why_not_ours(file, path):
                if file in chosen:
                    self.obstacles.append(Remark(self.label(folder / name), cause, "replace it with a file"))
            else:
                self._write_block(file, path, rules if file in chosen else [], chosen.get(file, []))
        return unreached

    def _read_by(self, agent: Agent, folder: Path) -> Iterator[Path]:
        """Only what it loads wherever it starts. One file outside git is enough to turn a fallback off."""
        how = agent.instructions
        for name in how.file, *how.also:
            imported = () if how.imports_only_below else self._delivery.imported(agent, folder / name)
            yield from map(_target, (folder / name, *imported))

    def _why_not_ours(self, file: Path, path: str) -> str | None:
        if not self._project.holds(file) or file.suffix.lower() != ".md":
            return "this link does not lead to a Markdown file of the project, so no rules are written to it"
        if os.path.lexists(file) and not os.path.isfile(file):
            return "this is not a file, so no rules are written to it"
        at, parts = keys.path_of(self.label(file)), set(self.label(file).split("/")[:-1])
        is_another_paths = file.name in _INSTRUCTION_FILES and at != path and at in self.scan.paths
        is_item = ".agents" in parts and not parts.isdisjoint(kind.plural for kind in Kind)
        if is_another_paths or is_item or self._owners.setdefault(file, path) != path:
            return f"this link leads to {self.label(file)}, which cannot hold this folder's rules too"
        return None

    def _write_block(self, file: Path, path: str, rules: list[Item], readers: list[Agent]) -> None:
        if not rules and MARK.encode() not in (self._delivery.read(file) or b""):
            return
        found = file_at(file)
        try:
            page = Page.parse(found.data if found else b"")
        except Damaged as error:
            self.obstacles.append(Remark(self.label(file), str(error)))
            return
        wanted = [sections.for_block(rule) for rule in rules]
        data = page.holding(self._reconciled(file, path, page, wanted))
        self._check_room(file, path, data, readers)
        folder = self._project.root / path
        is_linked = any(_target(folder / name) == file != folder / name for name in _INSTRUCTION_FILES)
        self._write(file, found, data if data or is_linked else None)

    def _reconciled(self, file: Path, path: str, page: Page, wanted: list[Section]) -> list[Section]:
        if page.loose.strip():
            text, fix = "text was typed into the block of rules (kept)", "move it out of the block"
            self.draft.problem(self.label(file), text, fix)
        left = list(page.sections)
        result = []
        for new in wanted:
            old = next((section for section in left if section.name == new.name), None)
            if old:
                left.remove(old)
            result.append(old if old and self._stays(file, path, old, new) else new)
        return result + [old for old in left if self._stays(file, path, old, None)]

    def _stays(self, file: Path, path: str, old: Section, new: Section | None) -> bool:
        """Whether what is written stays: it is current, or holds an edit, or its rule cannot be read."""
        if new and old.says(new):
            return old.digest == new.digest
        name = keys.name_of(unquote(old.name))
        source = self._project.root / path / Kind.RULE.folder / f"{name}.md"
        if old.is_edited:
            text = f"the rule {name} was edited here, so it is kept and no longer follows its source"
            fix = f"bring the edit into {self.label(source)} or delete it here with its marker, then sync"
            self.draft.problem(self.label(file), text, fix)
        return old.is_edited or (not new and not self._unreadable.isdisjoint((source, source.parent)))

    def _check_room(self, file: Path, path: str, data: bytes, readers: list[Agent]) -> None:
        for agent in readers:
            how = agent.instructions
            above = (self._delivery.read(self._project.root / up / how.file) for up in down_to(path)[:-1])
            needed = sum(len(one or b"") for one in above) + data.rfind(MARK.encode())
            if how.max_bytes and needed > how.max_bytes:
                text = f"{agent.title} reads {how.max_bytes >> 10} KiB of instructions, and so misses rules"
                fix = "shorten the files, or move the block up"
                self.draft.note(self.label(file), text, fix)

    def _write_folder(
        self, folder: Path, wanted: dict[Path, tuple[Section, str]], only: Collection[str] | None
    ) -> None:
        for file in sorted({*(file for file in wanted if file.is_relative_to(folder)), *_files_in(folder)}):
            path = keys.path_of(file.relative_to(folder).as_posix())
            if only is None or path in only:
                self._write_file(file, folder, path, *wanted.get(file, (None, "")))

    def _write_file(self, file: Path, folder: Path, path: str, new: Section | None, text: str) -> None:
        is_plain = self._is_plain(file, folder)
        found = file_at(file) if is_plain else None
        old = Section.read(found.data.decode(errors="replace")) if found else None
        if not is_plain or (found and not old):
            cause = "this file lacks Skillyard's marker" if found else "a link or a folder is in the way"
            self.obstacles += [Remark(self.label(file), cause, "move it away")] if new else []
        elif not old or not self._stays(file, path, old, new):
            self._write(file, found, text.encode() or None)

    def _is_plain(self, file: Path, folder: Path) -> bool:
        """Only the agent's rules folder, or one above it, may be a link, and only within the project."""
        top = Path(os.path.realpath(folder.parent))
        is_direct = Path(os.path.realpath(file)) == top / file.relative_to(folder.parent)
        return self._project.holds(top) and is_direct and (file.is_file() or not os.path.lexists(file))

    def _write(self, file: Path, found: File | None, data: bytes | None) -> None:
        after = None if data is None else rewritten(found, data)
        if after != found:
            self.draft.write(file, found, after)
            self.draft.tell(self.label(file), Action.COMPILE, "rules" if after else "removed with its rules")


def _target(file: Path) -> Path:
    """Where a file leads. Git writes a link as a file that holds its target, where there are no links."""
    real = Path(os.path.realpath(file))
    if os.path.isfile(real) and real.stat().st_size < _LONGEST_LINK and os.access(real, os.R_OK):
        text = real.read_bytes().decode(errors="replace")
        if text.endswith(".md") and text.isprintable() and " " not in text and text[0] != "@":
            return Path(os.path.realpath(real.parent / text))
    return real


def _files_in(folder: Path) -> list[Path]:
    return [
        Path(place, name) for place, _, names in os.walk(folder) for name in names if name.endswith(".md")
    ]

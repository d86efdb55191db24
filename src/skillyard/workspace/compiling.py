"""Writing rules into the agents' own instruction files, so that they arrive without Skillyard."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from skillyard.agents.editors import EDITORS, READERS, RULES_FOLDERS, Reader
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.instructions import RulesFolder
from skillyard.agents.registry import AGENTS
from skillyard.changes.content import File, Link, file_at, rewritten, snapshot
from skillyard.errors import Refusal
from skillyard.inventory import keys, tracking
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.inventory.scanning import Scan
from skillyard.inventory.searching import INSTRUCTION_FILES
from skillyard.planning.compiled import rendering
from skillyard.planning.compiled.delivery import OWN_NAME, Delivery, down_to, is_among_sources, rule_file
from skillyard.planning.compiled.sections import IMPORT, MARK, POINTERS, Damaged, Page, Section
from skillyard.planning.compiled.shortfalls import Mishap, shortfalls
from skillyard.planning.draft import Draft
from skillyard.planning.drafted_rules import changed_rules, rules_after
from skillyard.planning.privacy import keep_ignored
from skillyard.planning.report import Action, Remark
from skillyard.util.globs import literal
from skillyard.workspace import fallbacks, layout, merging, surprises
from skillyard.workspace.layout import Layout, Planner

_OPT_OUTS = [line for agent in AGENTS.values() if (line := agent.instructions.opt_out)]
# Frontmatter, or the line with which the first release limited a rule in a block.
_SCOPE = re.compile(r"\A---\n(?:.*\n)*?---\n|^Only for files that match .*\n", re.MULTILINE)
_RELAYS = {agent.instructions.relay for agent in AGENTS.values()}


def sync_rules(draft: Draft, *, private: bool = True) -> None:
    """The rules' part of `sync`. Without `private`, nothing that git ignores has a say."""
    if not draft.installation.project.is_personal:
        scan = Scan(draft.installation.project, (Kind.RULE,), private)
        rules = rules_after(draft, scan)
        compiler = Compiler(draft, scan, rules, changed_rules(draft))
        compiler.run()
        draft.report.notes += surprises.ignored_rules(scan, rules)
        draft.report.problems += compiler.obstacles
        draft.report.problems += [Remark(compiler.label(one.file), one.cause) for one in compiler.broken]


def compile_imported(draft: Draft, imported: Sequence[Item]) -> None:
    """Their old files go in the same change, so it is refused unless they can be compiled."""
    scan = Scan(draft.installation.project, (Kind.RULE,))
    compiler = Compiler(draft, scan, [*scan.items, *imported])
    compiler.run()
    if compiler.obstacles:
        causes = (
            f"{one.key}: {one.text}" + (f"; {one.fix}" if one.fix else "") for one in compiler.obstacles
        )
        raise Refusal("\n".join(["Nothing was imported, since the rules could not be compiled.", *causes]))


def compile_changed(draft: Draft, scan: Scan, touched: Sequence[Item], saved: Sequence[Item]) -> None:
    """For a draft that writes or removes the `touched` rules. Those that it writes are `saved`."""
    files = [rule.file for rule in touched]
    rules = [rule for rule in scan.items if rule.kind is Kind.RULE and rule.file not in files]
    compiler = Compiler(draft, scan, [*rules, *saved], files)
    compiler.run(only={rule.path for rule in touched})
    if compiler.obstacles:
        raise Refusal(f"{compiler.obstacles[0].sentence} Nothing was changed.")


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
        self._agents = [one for one in READERS.values() if one.id in self.draft.installation.config.agents]
        self._planner = Planner(self.scan, self._delivery, self._agents, can_link=not self.draft.copy)
        shared = (rule for rule in self.rules if rule.standing is not Standing.PRIVATE)
        self.rules = sorted(shared, key=lambda rule: (rule.priority.rank, rule.path, rule.name))
        if self.rules:
            self.scan.ignored.check_known()
        self.broken = [one for one in self.scan.broken if not self.scan.is_private(str(one.file))]
        self._unreadable = {one.file for one in self.broken} - set(self.replaced)
        self._owners: dict[Path, str] = {}
        self._new_files: set[Path] = set()
        """Those that are meant to be committed."""

    def run(self, only: Collection[str] | None = None) -> None:
        """`only` limits the work to the rules at these paths, and to the root's pointers."""
        paths = {*self.scan.instructed, *self.scan.holders, *(rule.path for rule in self.rules)}
        for path in sorted(paths if only is None else {"", *only}):
            self._write_blocks(path)
        self._write_scoped_files(only)
        for agent in (one for one in AGENTS.values() if one in self._agents):
            planned = Delivery(self._project, self.draft.steps)
            self.obstacles += fallbacks.keep_loaded(self.draft, planned, agent, paths)
        for rule in self.rules:
            if only is None or rule.path in only:
                self.draft.report.notes += surprises.idle_keys(rule, self.label(rule.file))
        self.draft.report.notes += surprises.ignored_outputs(self.scan, self._new_files)
        if self.rules and self.scan.private and not self.obstacles and not self.draft.report.problems:
            self._tell_shortfalls([rule for rule in self.rules if only is None or rule.path in ("", *only)])

    def label(self, file: Path) -> str:
        return Path(os.path.relpath(file, self._project.root)).as_posix()

    def _write_blocks(self, path: str) -> None:
        folder = self._project.root / path
        texts = [rendering.for_block(rule) for rule in self.rules if rule.path == path and not rule.globs]
        pointed = [
            rule for rule in self.rules if not path and any(_needs_pointer(a, rule) for a in self._agents)
        ]
        needy = [a for a in self._agents if texts or any(_needs_pointer(a, rule) for rule in pointed)]
        chosen = self._planner.layout(path, needy)
        names = {
            one if is_own else layout.target(one): one for one, is_own in layout.candidates(folder).items()
        }
        for file in self._imported_blocks(folder):
            names.setdefault(file, file)
        for file, name in ({file: file for file in chosen.blocks} | names).items():
            is_needed = file in chosen.blocks or file in chosen.imports
            if cause := self._why_not_ours(Path(os.path.realpath(file)), path, claims=is_needed):
                if is_needed:
                    self.obstacles.append(Remark(self.label(name), cause, "replace it with a file"))
            elif holder := chosen.imports.get(file):
                imported = Path(os.path.relpath(holder, file.parent)).as_posix()
                self._write_block(file, path, [rendering.importing(imported)], [], chosen)
            elif is_needed:
                self._write_block(file, path, texts, [] if file in chosen.own_files else pointed, chosen)
            elif self.scan.private or not self.scan.is_private(str(file)):
                self._write_block(file, path, [], [], chosen)
        for link in (folder / name for name in _RELAYS if name and not path):
            self._write_link(link, chosen.links.get(link))

    def _imported_blocks(self, folder: Path) -> Iterator[Path]:
        """A block stays behind in a file that was once the target of a link, and is now only imported."""
        for agent in self._agents if folder == self._project.root else ():
            loads = self._delivery.intake(agent.instructions, "").at_start()
            yield from (one.file for one in loads if one.importer and one.file.parent == folder)

    def _why_not_ours(self, file: Path, path: str, *, claims: bool) -> str | None:
        if not self._project.holds(file) or file.suffix.lower() != ".md":
            return "this link does not lead to a Markdown file of the project, so no rules are written to it"
        if os.path.lexists(file) and not os.path.isfile(file):
            return "this is not a file, so no rules are written to it"
        at, parts = keys.path_of(self.label(file)), set(self.label(file).split("/")[:-1])
        is_another_paths = file.name in INSTRUCTION_FILES and at != path and at in self.scan.paths
        is_item = ".agents" in parts and not parts.isdisjoint(kind.plural for kind in Kind)
        owner = self._owners.setdefault(file, path) if claims or file.exists() else path
        if is_another_paths or is_item or owner != path:
            return f"this link leads to {self.label(file)}, which cannot hold this folder's rules too"
        return None

    def _write_block(
        self, file: Path, path: str, texts: list[Section], pointed: list[Item], chosen: Layout
    ) -> None:
        if not texts and not pointed and MARK.encode() not in (self._delivery.read(file) or b""):
            return
        real = Path(os.path.realpath(file))
        found = file_at(real)
        try:
            page = merging.page_in(real, found.data if found else b"")
        except Damaged as error:
            self.obstacles.append(Remark(self.label(file), str(error)))
            return
        lines = [*map(rendering.line_for, pointed)]
        lines += [line for line in self._lines_of_unreadable(page) if line not in lines]
        sections = self._reconciled(file, path, page, [*texts, rendering.pointers(lines)] if lines else texts)
        folder = self._project.root / path
        if layout.candidates(folder).get(file):
            page = self._with_opt_outs(page, chosen.blocks.get(file, []), is_needed=bool(sections))
        data = page.holding(sections)
        # A twin has no readers of its own, and must stay equal to the file that has.
        readers = chosen.blocks.get(file, []) or (self._agents if file in chosen.blocks else [])
        can_go_first = sections and page.before.strip() and not page.before.startswith("---")
        if can_go_first and self._is_cut(path, data, readers):
            data = page.holding(sections, first=True)
            text = "this is more than an agent reads, so the rules go first and the end of your text is cut"
            self.draft.note(self.label(file), text, "move parts of it into rules with `paths`")
        names = (folder / name for name in INSTRUCTION_FILES)
        is_linked = any(layout.target(name) == file != name for name in names)
        self._write(real, found, data if data or is_linked else None)
        if file in chosen.local and not found:
            keep_ignored(self.draft, real)
            self._new_files.discard(real)

    def _with_opt_outs(self, page: Page, readers: list[Reader], *, is_needed: bool) -> Page:
        """In a rules folder the frontmatter is ours too, though a formatter may have changed its quotes."""
        head = rendering.frontmatter(self._opt_outs(readers)) if is_needed else ""
        found = page.own_text.replace("'", '"').split()
        if found == head.split() or found not in ([], rendering.frontmatter(_OPT_OUTS).split()):
            return page
        return replace(page, before=head and f"{head}\n", after="\n" if head else "", has_block=True)

    def _opt_outs(self, readers: Collection[Reader]) -> list[str]:
        return [line for one in self._agents if one not in readers and (line := one.instructions.opt_out)]

    def _lines_of_unreadable(self, page: Page) -> Iterator[str]:
        """While a rule cannot be read, its line stays. One that names no file may be any rule's."""
        labels = [self.label(file) for file in self._unreadable]
        for section in page.sections if labels else ():
            if section.name == POINTERS and not section.is_edited:
                for item in re.split(r"\n[-*+] +", section.text)[1:]:
                    if f"{Kind.RULE.folder}/" not in item or any(label in item for label in labels):
                        yield f"- {' '.join(item.split())}"

    def _reconciled(self, file: Path, path: str, page: Page, wanted: list[Section]) -> list[Section]:
        if page.loose.strip():
            text, fix = "text was typed into the block of rules (kept)", "move it out of the block"
            self.draft.problem(self.label(file), text, fix)
        left = list(page.sections)
        result = []
        for new in wanted:
            # An edit among the pointers must not hold up the pointers to new rules.
            namesakes = (one for one in left if one.name == new.name)
            old = next((one for one in namesakes if one.name != POINTERS or not one.is_edited), None)
            if old:
                left.remove(old)
            result.append(old if old and self._stays(file, path, old, new) else new)
        left = [old for old in left if not any(old.name == new.name and old.says(new) for new in result)]
        return result + [old for old in left if self._stays(file, path, old, None)]

    def _stays(self, file: Path, path: str, old: Section, new: Section | None) -> bool:
        """Whether what is written stays: it is current, or holds an edit, or its rule cannot be read."""
        if new and (old.is_current(new) or _for_all(old).says(_for_all(new))):
            return old.is_current(new)
        if old.name in (POINTERS, IMPORT):
            if old.is_edited:
                fix = "move the edit into a rule or out of the block, and delete that section with its marker"
                self.draft.problem(self.label(file), "a generated section was edited here (kept)", fix)
            return old.is_edited
        name = keys.name_of(unquote(old.name))
        source = self._project.root / path / Kind.RULE.folder / f"{name}.md"
        if not old.is_edited:
            return not new and not self._unreadable.isdisjoint((source, source.parent))
        if not new and any(rule.file == source and _says(old, rule) for rule in self.rules):
            return False
        text = f"the rule {name} was edited here, so it is kept and no longer follows its source"
        fix = f"bring the edit into {self.label(source)} or delete it here with its marker, then sync"
        self.draft.problem(self.label(file), text, fix)
        return True

    def _is_cut(self, path: str, data: bytes, readers: list[Reader]) -> bool:
        for how in (agent.instructions for agent in readers):
            above = (self._delivery.read(self._project.root / up / how.file) for up in down_to(path)[:-1])
            if how.max_bytes and sum(len(one or b"") for one in above) + len(data) > how.max_bytes:
                return True
        return False

    def _write_link(self, link: Path, target: str | None) -> None:
        if layout.is_our_link(link) or target:
            found = snapshot(link)
            if target is None or found not in (Link(target), File(target.encode())):
                self.draft.write(link, found, Link(target) if target else None)
                detail = "a link, so that the rules also arrive in subfolders" if target else "removed"
                self.draft.tell(self.label(link), Action.COMPILE, detail)

    def _write_scoped_files(self, only: Collection[str] | None) -> None:
        chosen = self._planner.rules_folders()
        for kind in RULES_FOLDERS:
            folder = self._project.root / kind.path / OWN_NAME
            is_wanted = kind in chosen and not is_among_sources(folder.parent)
            wanted = {
                rule_file(self._project, kind, rule): self._scoped_section(rule, kind, chosen[kind])
                for rule in self.rules
                if rule.globs and is_wanted
            }
            present = (file for file in self._delivery.below(folder) if file.name.endswith(kind.suffix))
            for file in sorted({*wanted, *present}):
                path = keys.path_of(file.relative_to(folder).as_posix())
                if only is None or path in ("", *only):
                    self._write_file(file, folder, path, wanted.get(file))

    def _scoped_section(self, rule: Item, kind: RulesFolder, readers: list[Reader]) -> Section:
        """Whoever can do without the file skips it if the root's block holds the whole rule."""
        if rendering.inline(rule) and any(_needs_pointer(agent, rule) for agent in self._agents):
            readers = [agent for agent in readers if agent.instructions.rules_folders[0] == kind]
        strangers = [agent for agent in self._agents if kind not in agent.instructions.rules_folders]
        return rendering.for_file(rule, kind, self._opt_outs([*readers, *strangers]))

    def _write_file(self, file: Path, folder: Path, path: str, new: Section | None) -> None:
        is_plain = self._is_plain(file, folder)
        found = file_at(file) if is_plain else None
        old = Section.read(found.data.decode(errors="replace")) if found else None
        is_merged = False
        if found and old and (is_merged := merging.is_in_conflict(found.data)):
            old = merging.settled_file(found.data, tracking.in_conflict(file))
        if not is_plain or (found and not old):
            cause = "this file lacks Skillyard's marker" if found else "a link or a folder is in the way"
            cause = "both sides of a merge have edited this generated file" if is_merged else cause
            self.obstacles += [Remark(self.label(file), cause, "move it away")] if new else []
        elif not old or not self._stays(file, path, old, new):
            self._write(file, found, rendering.as_file(new).encode() if new else None)
        elif is_merged:
            self._write(file, found, rendering.as_file(old).encode())

    def _is_plain(self, file: Path, folder: Path) -> bool:
        """Only the agent's rules folder, or one above it, may be a link, and only within the project."""
        top = Path(os.path.realpath(folder.parent))
        is_direct = Path(os.path.realpath(file)) == top / file.relative_to(folder.parent)
        return self._project.holds(top) and is_direct and (file.is_file() or not os.path.lexists(file))

    def _write(self, file: Path, found: File | None, data: bytes | None) -> None:
        after = None if data is None else rewritten(found, data)
        if after and not found:
            self._new_files.add(Path(os.path.realpath(file)))
        if after != found:
            self.draft.write(file, found, after)
            self.draft.tell(self.label(file), Action.COMPILE, "rules" if after else "removed with its rules")

    def _tell_shortfalls(self, rules: list[Item]) -> None:
        """At the root, in any subfolder, and in each folder that has rules or instruction files."""
        planned, report = Delivery(self._project, self.draft.steps), self.draft.report
        starts = sorted({"", layout.ANY_SUBFOLDER, *self.scan.instructed, *(rule.path for rule in rules)})
        for agent in self._agents:
            how = agent.instructions.in_force(AgentEnvironment.current(self._project.root, personal=False))
            for start in [""] if agent.id in EDITORS else starts:
                due = [r for r in rules if not start or (not r.globs and r.path in down_to(start))]
                for one in shortfalls(planned, agent, planned.intake(how, start), due):
                    remarks = report.problems if one.mishap is Mishap.CUT else report.notes
                    if (remark := Remark(self.label(one.file), one.cause, one.fix)) not in remarks:
                        remarks.append(remark)


def _needs_pointer(agent: Reader, rule: Item) -> bool:
    how = agent.instructions
    return not how.rules_folders if rule.globs else bool(rule.path) and not how.nested


def _for_all(section: Section) -> Section:
    """Which agents skip a file depends on the layout, and is no part of the rule."""
    lines = (line for line in section.text.split("\n") if line.replace("'", '"') not in _OPT_OUTS)
    return replace(section, text="\n".join(lines))


def _says(old: Section, rule: Item) -> bool:
    """Whether an edited section that has no place any more holds nothing but what its rule now says."""
    text = _for_all(old).text
    scope = "".join(_SCOPE.findall(text))
    written = set(re.findall(r"""["'`]([^"'`]+)["'`]""", scope)) - {f"{literal(rule.path)}/**"}
    is_in_scope = written in (set(rule.patterns), set(rule.globs))
    return is_in_scope and replace(old, text=_SCOPE.sub("", text)).says(rendering.for_block(rule))

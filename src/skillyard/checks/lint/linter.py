"""Runs the rules over the skills in a tree, under the project's settings."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from skillyard.agents.agent import Agent
from skillyard.changes.content import File, snapshot
from skillyard.changes.plan import Change, Step
from skillyard.checks.lint import files, manifests, overlap
from skillyard.checks.lint.fix import fixed
from skillyard.checks.lint.registry import CHECKS, RULES
from skillyard.checks.lint.rules import advice
from skillyard.checks.lint.subject import Neighbours, Subject
from skillyard.errors import UnusableInput
from skillyard.inventory.config import CONFIG_FILE, Config
from skillyard.inventory.ignored import Ignored
from skillyard.inventory.items import PACK_RECORD
from skillyard.inventory.project import Project, root_of
from skillyard.inventory.searching import MAX_FOLDERS, search
from skillyard.skill import yamltree
from skillyard.skill.disk import Disk, Node
from skillyard.skill.document import Document
from skillyard.skill.finder import MANIFEST_FILES, Found, find_skills
from skillyard.skill.findings import Finding, Severity
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SKILL_FILE, SkillSource, identity, is_agents_folder, openai_path
from skillyard.util.wording import counted, joined, short_path

Given = TypeVar("Given")
Result = TypeVar("Result")

_BATCH_BYTES = 500_000  # of skills that are held at once


class Edit(NamedTuple):
    path: Path
    before: bytes
    after: bytes


@dataclass
class Report:
    skill_count: int = 0
    has_manifests: bool = False
    findings: list[Finding] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    """What `--fix` would write."""
    unsearched: str | None = None
    """If no skill was found, a word on those in folders that git ignores."""


def lint(
    paths: Sequence[Path], agents: Sequence[Agent] = (), advice: bool = False, *, in_place: bool = True
) -> Report:
    """Each path is checked under the settings of its own project. `agents` overrides that project's.

    For a copy, `in_place=False` keeps a link to the skill's neighbour from counting as broken.
    """
    by_root: dict[Path, list[Path]] = {}
    for folder in filter(None, map(_folder_to_search, paths)):
        by_root.setdefault(root_of(folder), []).append(folder)
    report = Report()
    searches = [(Project(root), folders) for root, folders in by_root.items()]
    for project, folders in searches:
        run = _Run(project, agents or project.agents, advice or project.config.lint.advice, report, in_place)
        run.search(folders)
    if not report.skill_count:
        report.unsearched = _unsearched(searches)
    has_looked = report.skill_count or report.has_manifests or report.findings
    if searches and not (has_looked or any(project.config.exclude for project, _ in searches)):
        places = joined([str(path) for path in paths])
        raise UnusableInput(report.unsearched or f"there is no {SKILL_FILE} in {places}")
    report.findings.sort(key=lambda found: (str(found.place.path), found.place.line, found.place.column))
    return report


def lint_source(
    path: Path, source: SkillSource, project: Project, others: Sequence[files.NamedSkill] = ()
) -> Report:
    """One skill as if it were saved at `path`, among these `others`. No folder is searched."""
    report = Report(skill_count=1)
    run = _Run(project, project.agents, project.config.lint.advice, report)
    if not any(map(project.excludes, path.parents)):
        run.check_source(path, source, others)
    return report


def check_rule_names(config: Config, path: Path) -> None:
    if unknown := config.lint.rules.keys() - RULES.keys():
        raise UnusableInput(f"{path}: there is no rule `{min(unknown)}`; the rules are {', '.join(RULES)}")


def change_of(edits: Sequence[Edit]) -> Change:
    """The change is refused if a file was edited since it was checked."""
    by_file = {Path(os.path.realpath(edit.path)): edit for edit in edits}  # a linked file stays a link
    steps = []
    for path, edit in by_file.items():
        now = snapshot(path)
        executable = isinstance(now, File) and now.executable
        steps.append(Step(path, File(edit.before, executable), File(edit.after, executable)))
    return Change(f"lint --fix: {counted(len(steps), 'file')}", steps)


def _unsearched(searches: list[tuple[Project, list[Path]]]) -> str | None:
    """For a search that found nothing: whatever is there and not excluded, git must ignore."""
    skills = [
        short_path(file.parent)
        for project, folders in searches
        for folder in folders
        for file in find_skills(folder, max_folders=MAX_FOLDERS).files
        if not any(map(project.excludes, file.parents))
    ]
    if not skills:
        return None
    return f"folders that git ignores were not searched; to check {joined(skills, 3)}, name the folder"


def _folder_to_search(path: Path) -> Path | None:
    """A file stands for the skill that holds it, so that a hook can pass whatever changed."""
    path = Path(os.path.abspath(path))
    if not os.path.lexists(path):
        raise UnusableInput(f"{path} does not exist")
    if os.path.isdir(path):
        return path
    if holder := next((folder for folder in path.parents if os.path.lexists(folder / SKILL_FILE)), None):
        return holder
    if path.name.lower().startswith("skill") or path.name in MANIFEST_FILES or is_agents_folder(path.parent):
        return path.parent
    if path.match("agents/openai.y*ml"):  # a plugin can have one too, and a hook cannot tell them apart
        return None
    raise UnusableInput(f"{path} is not part of a skill: no folder above it holds a {SKILL_FILE}")


def _without_packed(found: Found, top: Path) -> list[Path]:
    """What `pack` wrote is a copy, unless it is all there is."""
    packs = {Path(folder) for folder, names in found.folders.items() if PACK_RECORD in names} - {top}
    if not packs:
        return found.files
    return [file for file in found.files if packs.isdisjoint(file.parents)] or found.files


@dataclass
class _Run:
    project: Project
    agents: Sequence[Agent]
    advice: bool
    report: Report
    in_place: bool = True

    def __post_init__(self) -> None:
        check_rule_names(self.project.config, self.project.root / CONFIG_FILE)
        wants_advice = self.advice or any(rule.id in self.project.config.lint.rules for rule in advice.RULES)
        self._checks = (*CHECKS, advice.check) if wants_advice else CHECKS
        self._wants_weak = self.advice or overlap.WEAK_OVERLAP.id in self.project.config.lint.rules
        self._versions = self.project.agent_versions()
        self._neighbours = Neighbours()

    def search(self, folders: list[Path]) -> None:
        disk = Disk(keep_contents=False)
        excludes = self.project.excludes if self.project.config.exclude else None
        skills: dict[tuple[str, str], Node] = {}
        manifest_files: set[Path] = set()
        ignored = Ignored(Path(os.path.commonpath(folders)))
        for folder in folders:
            found = search(folder, ignored, excludes, disk=disk)
            self._add(files.on_the_way(found))
            manifest_files.update(found.manifests)
            top = disk.at(folder)
            for path in _without_packed(found, folder):
                file = top.file(*path.parts[len(folder.parts) :]) or disk.at(path)
                skills.setdefault(((file.parent or file).real, file.name), file)
        self.report.skill_count += len(skills)
        self.report.has_manifests |= bool(manifest_files)
        self._add(manifests.check(manifest_files, self.agents))
        self._add(manifests.at_root(self.project.root, self.agents))
        named = [one for batch in self._in_batches(skills.values()) for one in self._check(batch)]
        self._add(files.duplicates(named))
        self._add(overlap.check(named, self._wants_weak))

    def check_source(self, path: Path, source: SkillSource, others: Sequence[files.NamedSkill]) -> None:
        file = Disk().at(path)
        self._add(files.of_skill(file, self.agents))
        for named in self._check({file: source}):
            self._add(found for found in files.duplicates([*others, named]) if found.place.path == path)
            self._add(overlap.check_one(named, others, self._wants_weak))

    def _in_batches(self, skill_files: Iterable[Node]) -> Iterator[dict[Node, SkillSource]]:
        batch, size = {}, 0
        for file in skill_files:
            self._add(files.of_skill(file, self.agents))
            if source := self._attempt(file, SkillSource.load, file):
                batch[file] = source
                size += len(source.data)
            if size > _BATCH_BYTES:
                yield batch
                batch, size = {}, 0
                yamltree.forget()
        yield batch

    def _check(self, sources: dict[Node, SkillSource]) -> Iterator[files.NamedSkill]:
        """Each step is taken for all skills before the next. That is a tenth quicker than skill by skill."""
        skills = [
            Subject(file, document, self.agents, self._versions, self.in_place, self._neighbours)
            for file, source in sources.items()
            if (document := self._attempt(file, Document.parse, source))
        ]
        found: dict[Subject, list[Finding]] = {skill: [] for skill in skills}
        for check in self._checks:
            for skill in list(found):
                if (findings := self._attempt(skill.file, list, check(skill))) is None:
                    del found[skill]
                else:
                    found[skill] += findings
        for skill, findings in found.items():
            if any(finding.fixable for finding in self._add(findings)):
                self.report.edits += self._attempt(skill.file, list, _edits(skill)) or []
            yield _named(skill)

    def _attempt(self, file: Node, step: Callable[[Given], Result], given: Given) -> Result | None:
        """None, with a finding, if the skill turns out to be unreadable or past a limit."""
        try:
            return step(given)
        except (OSError, PastLimit) as error:
            self._add([files.unreadable(file.path, error)])
            return None

    def _add(self, findings: Iterable[Finding]) -> list[Finding]:
        """Returns those that the project's settings keep, at the level that they give them."""
        kept, levels = [], self.project.config.lint.rules
        for finding in findings:
            level = levels.get(finding.rule, finding.severity)
            if level != "off" and (level != Severity.ADVICE or self.advice):
                kept.append(
                    finding if level is finding.severity else replace(finding, severity=Severity(level))
                )
        self.report.findings += kept
        return kept


def _named(skill: Subject) -> files.NamedSkill:
    document = skill.document
    return files.NamedSkill(
        document.name,
        skill.at_field("name"),
        identity(skill.path, document.source.data),
        "" if document.is_manual_only else document.description or "",
        skill.at_field("description"),
    )


def _edits(skill: Subject) -> Iterator[Edit]:
    before, after = skill.document.source, fixed(skill.document, skill.versions)
    if after.data != before.data:
        yield Edit(skill.path, before.data, after.data)
    if before.openai_yaml and after.openai_yaml and after.openai_yaml != before.openai_yaml:
        yield Edit(openai_path(skill.path), before.openai_yaml, after.openai_yaml)

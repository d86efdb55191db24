"""A project's skills, rules and memories from Python, with plain arguments and small results."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.registry import AGENTS
from skillyard.authoring.creating import item_text
from skillyard.changes.content import File
from skillyard.changes.history import history
from skillyard.changes.writer import recover, writing
from skillyard.doctor.pruning.usage import date, usage
from skillyard.doctor.survey import survey_of
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item as Record
from skillyard.inventory.items import Kind
from skillyard.inventory.project import Project
from skillyard.planning import texts
from skillyard.planning.audit_gate import AuditGate
from skillyard.skill.findings import Finding
from skillyard.workspace import versions
from skillyard.workspace.briefing.catalog import consult
from skillyard.workspace.briefing.compose import compose
from skillyard.workspace.briefing.mentions import Places
from skillyard.workspace.briefing.parts import Briefing
from skillyard.workspace.briefing.view import View
from skillyard.workspace.editing import Editor
from skillyard.workspace.requests import Create, Delete, Fork, Move, Request, Update
from skillyard.workspace.undoing import plan_undo

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Item:
    kind: str
    name: str
    key: str
    """The name with its place, such as `api/money`, or `~/style` for a personal item."""
    path: str
    """The folder that it belongs to, from the root. Empty at the root and if personal."""
    file: Path
    standing: str
    """`shared`, `private`, `installed` or `generated`."""
    description: str
    unusable: str | None
    """Why it cannot be used."""


@dataclass(frozen=True)
class Reading:
    item: Item
    text: str
    token: str
    """The version of the whole item. A change needs it."""
    files: list[str]


@dataclass(frozen=True)
class Saved:
    item: Item | None
    """None once it is deleted."""
    token: str | None
    """None once it is deleted, and after a dry run."""
    changed: list[Path]
    findings: list[Finding]
    """From lint and the audit."""
    notes: list[str]
    """What else the user should know, such as a compiled rule that could not be kept in step."""


@dataclass(frozen=True)
class PastChange:
    id: int
    time: datetime | None
    summary: str
    undone: bool


@dataclass(frozen=True)
class SkillUsage:
    name: str
    file: Path
    verdict: str
    """`used`, `never-used` or `unknown`."""
    by_user: int
    by_model: int
    last: datetime | None
    listing_tokens: int


class Blocked(Refusal):
    """The audit stops a text. Nothing was saved."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self.findings = list(findings)
        rules = sorted({finding.rule for finding in findings})
        super().__init__(f"The audit stops this text. To take the risk, pass accept={rules} and a reason.")


class Workspace:
    """The project around `folder`, as it is on disk at each call.

    A path starts at `folder`, or with `/` at the project's root. `personal=False` leaves only what a
    teammate has too. `kind` is needed only where items of two kinds share a name.
    """

    def __init__(self, folder: AnyPath = ".", *, personal: bool = True) -> None:
        self.folder = Path(folder).expanduser().resolve()
        if not self.folder.is_dir():
            raise UnusableInput(f"{self.folder} is not a folder.")
        self.root = Project.around(self.folder).root
        self._personal = personal

    def items(self, kind: str | None = None) -> list[Item]:
        """With those that are unusable."""
        found = (item for item in self._load(kind).records if item.is_attached)
        return [_public(item) for item in sorted(found, key=lambda item: (item.personal, item.key))]

    def at(self, path: AnyPath = ".") -> list[Item]:
        """What applies to a file or folder, nearest first. The path need not exist."""
        return [_public(item) for item in self._load().at(self._from_root(path))]

    def read(self, name: str, *, kind: str | None = None, file: str = texts.MAIN) -> Reading:
        item = self._find(name, kind)
        text = texts.as_text(File(texts.bundled(item, file)))
        if text is None:
            raise UnusableInput(f"{file or item.file.name} of {item.key} is not text.")
        return Reading(_public(item), text, versions.issue_token(item), sorted(item.files.entries))

    def create(
        self,
        kind: str,
        name: str,
        text: str,
        *,
        description: str | None = None,
        path: AnyPath = "/",
        personal: bool = False,
        accept: Sequence[str] = (),
        reason: str = "",
        dry_run: bool = False,
    ) -> Saved:
        """`text` is the whole file, or only its body. A skill's body needs a `description`."""
        owner, files = self._from_root(path), item_text(_kind(kind), name, text, description=description)
        request = Create(_kind(kind), name, {texts.MAIN: files}, owner, personal)
        return self._save(request, dry_run, accept, reason)

    def edit(
        self,
        name: str,
        text: str | None,
        *,
        token: str,
        kind: str | None = None,
        file: str = texts.MAIN,
        accept: Sequence[str] = (),
        reason: str = "",
        dry_run: bool = False,
    ) -> Saved:
        """A text without frontmatter keeps the item's. None deletes the `file` of a skill."""
        item = self._find(name, kind)
        if text is not None and not file and not item.unusable:
            text = texts.with_body(item.kind, item.text, text)
        return self._save(Update(item.kind, str(item.file), token, {file: text}), dry_run, accept, reason)

    def move(
        self,
        name: str,
        *,
        token: str,
        path: AnyPath | None = None,
        new_name: str | None = None,
        kind: str | None = None,
        dry_run: bool = False,
    ) -> Saved:
        item, owner = self._find(name, kind), None if path is None else self._from_root(path)
        return self._save(Move(item.kind, str(item.file), token, owner, new_name), dry_run)

    def fork(
        self, name: str, *, path: AnyPath | None = None, new_name: str | None = None, dry_run: bool = False
    ) -> Saved:
        """Make an installed skill the project's own, or with `new_name` copy any skill."""
        item, owner = self._find(name, Kind.SKILL), None if path is None else self._from_root(path)
        return self._save(Fork(item.kind, str(item.file), item.token, owner, new_name), dry_run)

    def delete(self, name: str, *, token: str, kind: str | None = None, dry_run: bool = False) -> Saved:
        item = self._find(name, kind)
        return self._save(Delete(item.kind, str(item.file), token), dry_run)

    def history(self) -> list[PastChange]:
        """Newest first. Changes to personal items are in the history of `Workspace("~")`."""
        recover(self.root)
        return [PastChange(one.id, one.time, one.summary, one.undone) for one in history(self.root)]

    def undo(self, change_id: int | None = None) -> None:
        """The last change by default. Raises Refusal if that would overwrite a later edit."""
        with writing(self.root) as writer:
            writer.apply(plan_undo(self.root, change_id))

    def briefing(self, prompt: str, *, agent: str | None = None) -> Briefing:
        """What the hook would add to a first prompt. With an `agent`, its settings and plugins count."""
        view = View(str(self.root), str(self.folder), _agent(agent).id if agent else None, self._personal)
        paths = Places(view.root, view.folder).in_prompt(prompt)
        return consult(view, lambda catalog: compose(catalog, prompt, paths))

    def usage(self, *, agent: str | None = None) -> list[SkillUsage]:
        """From the logs of one agent or of all, the most used first."""
        # The logs are personal, so an environment without what is personal would find none.
        seen = survey_of(self.folder)
        shared = None if self._personal else {os.path.realpath(item.file) for item in self.items("skill")}
        return [
            SkillUsage(
                name=use.skill.name,
                file=use.skill.file.path,
                verdict=use.verdict.value,
                by_user=use.total("explicit"),
                by_model=use.total("chosen"),
                last=datetime.fromisoformat(last) if (last := date(use.last)) else None,
                listing_tokens=use.tokens,
            )
            for use in usage(seen, [_agent(agent)] if agent else list(AGENTS.values())).skills
            if shared is None or use.skill.file.real in shared
        ]

    def _load(self, kind: str | None = None) -> Inventory:
        recover(self.root)
        return Inventory.load(self.folder, personal=self._personal, kinds=[_kind(kind)] if kind else Kind)

    def _find(self, name: str, kind: str | None) -> Record:
        return self._load(kind).find(name, _kind(kind) if kind else None)

    def _from_root(self, path: AnyPath) -> str:
        return Project.around(self.folder).path_of(self.folder / path)

    def _save(self, request: Request, dry_run: bool, accept: Sequence[str] = (), reason: str = "") -> Saved:
        rules = [accept] if isinstance(accept, str) else accept
        if bool(rules) != bool(reason.strip()):
            raise UnusableInput("`accept` and `reason` go together.")
        editor = Editor(self.folder, self._personal, AuditGate(rules, reason.strip()))
        plan, notices = editor.plan(request), []
        if not (dry_run or plan.blocking):
            with writing(plan.project.root) as writer:
                plan, notices = editor.save(request, writer), writer.notices
        if plan.blocking:
            raise Blocked(plan.blocking)
        return Saved(
            item=_public(plan.after) if plan.after else None,
            token=plan.after.token if plan.after and not dry_run else None,
            changed=[step.path for step in plan.in_project.steps],
            findings=list(plan.findings),
            notes=[*notices, *(f"{remark.key}: {remark.text}" for remark in plan.remarks)],
        )


def _public(item: Record) -> Item:
    return Item(
        kind=item.kind.value,
        name=item.name,
        key=item.key,
        path=item.path,
        file=item.file,
        standing=item.standing.value,
        description=item.description,
        unusable=item.unusable,
    )


def _kind(name: str) -> Kind:
    if name not in list(Kind):
        raise UnusableInput(f"There is no kind {name!r}. The kinds are {', '.join(Kind)}.")
    return Kind(name)


def _agent(agent_id: str) -> Agent:
    if agent_id not in AGENTS:
        raise UnusableInput(f"There is no agent {agent_id!r}. The agents are {', '.join(AGENTS)}.")
    return AGENTS[agent_id]

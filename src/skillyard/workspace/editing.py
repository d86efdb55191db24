"""From a request to a change. `plan` shows what would happen, and `save` plans again under the lock."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillyard.changes.content import File, Folder, Link
from skillyard.changes.plan import Change
from skillyard.changes.writer import Writer
from skillyard.checks.lint.unsaved import lint_draft
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import installed_state, keys, naming, tracking
from skillyard.inventory.ignored import repository_around
from skillyard.inventory.installation import Installation
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.planning import texts
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.draft import Draft
from skillyard.planning.job import Job
from skillyard.planning.privacy import keep_ignored
from skillyard.planning.renaming import renamed
from skillyard.planning.report import Action, Arrival, Effect, PrivateRemark, Remark
from skillyard.planning.texts import Texts
from skillyard.skill.findings import Finding
from skillyard.skill.source import SKILL_FILE
from skillyard.util.names import folded
from skillyard.util.wording import joined
from skillyard.workspace import placing, versions
from skillyard.workspace.compiling import compile_changed
from skillyard.workspace.requests import Create, Delete, Fork, Move, OnExisting, Request, Update


@dataclass(frozen=True)
class Plan:
    project: Project
    change: Change
    """With the links, the toml, the lock and the compiled rules."""
    before: Item | None
    after: Item | None
    findings: Sequence[Finding]
    """From lint and the audit, for new text."""
    blocking: Sequence[Finding]
    """The audit's findings that stand in the way. Nothing is saved while there are any."""
    remarks: Sequence[Remark]
    """What could not be kept in step, such as a compiled rule that was edited by hand."""
    in_project: Change
    """For showing: without this machine's own records, and for a team without the files that git ignores."""


@dataclass(frozen=True)
class Editor:
    folder: Path
    personal: bool = True
    """False puts the user's own items out of reach."""
    gate: AuditGate = field(default_factory=AuditGate)
    command: str | None = None
    """What the history calls its changes, if not `skill create` and the like."""

    def load(self, kinds: Iterable[Kind] = Kind) -> Inventory:
        return Inventory.load(self.folder, personal=self.personal, kinds=kinds)

    def root_for(self, request: Request) -> Path:
        """What to pass to `writing`, so that the change lands in the right history."""
        return _subject(self.load([request.kind]), request)[0].project.root

    def plan(self, request: Request) -> Plan:
        """Writes nothing. Raises Conflict for a stale token."""
        work = _Work(self.load([request.kind]), request, self.command, self.gate)
        work.job.plan()
        return work.plan()

    def save(self, request: Request, writer: Writer) -> Plan:
        """Checks the token again, now that no one else writes."""
        work = _Work(self.load([request.kind]), request, self.command, self.gate)
        work.job.apply(writer)
        plan = work.plan()
        if plan.after and not plan.blocking:
            versions.issue_token(plan.after)
        return plan


class _Work:
    def __init__(self, inventory: Inventory, request: Request, command: str | None, gate: AuditGate) -> None:
        self.inventory, self.request = inventory, request
        self.after: Item | None = None
        self.lint: list[Finding] = []
        self.scan, self.before = _subject(inventory, request)
        if self.before and isinstance(request, OnExisting):
            versions.check(self.before, request)
        verb = "edit" if isinstance(request, Update) else type(request).__name__.lower()
        self.job = Job(command or f"{request.kind} {verb}", self.scan.project, self._run, gate=gate)

    def plan(self) -> Plan:
        report = self.draft.report
        audited = [finding for verdict in report.verdicts for finding in verdict.unaccepted]
        blocking = [finding for verdict in report.verdicts for finding in verdict.blocking]
        change, remarks = self.draft.change(self.job.command), [*report.problems, *report.notes]
        project, findings = self.scan.project, [*audited, *self.lint]
        steps = [step for step in change.steps if not is_record(project, step.path)]
        if not self.scan.private:
            remarks = [remark for remark in remarks if not isinstance(remark, PrivateRemark)]
            steps = [step for step in steps if not step.before or step.path not in self.scan.ignored]
        shown = replace(change, steps=steps)
        return Plan(project, change, self.before, self.after, findings, blocking, remarks, shown)

    def _run(self, draft: Draft) -> None:
        self.draft, self.lint = draft, []
        further: list[Item] = []
        match self.request, self.before:
            case Create() as request, _:
                further = [self._create(request.path, *pair) for pair in request.more.items()]
                self.after = self._create(request.path, request.name, request.files)
            case Update() as request, Item() as item:
                self._update(item, request)
            case Move() as request, Item() as item:
                self._move(item, request)
            case Fork() as request, Item() as item:
                self._fork(item, request)
            case Delete(), Item() as item:
                placing.take(draft, item)
        if self.after and _turns_private(self.before, self.after):
            text = "git ignores this place, so it is private and teammates will not get it"
            draft.report.notes.append(PrivateRemark(self.after.key, text))
        if self.request.kind is Kind.RULE and not self.scan.project.is_personal:
            touched = [item for item in (self.before, self.after) if item and not item.personal]
            compile_changed(draft, self.scan, touched, [item for item in touched if item is self.after])
        # The history names a change by its effects, and only the item itself belongs in that name.
        draft.report.effects = [
            Effect(one.key, Action.UPDATE) for one in (self.before or self.after, *further) if one
        ]

    def _create(self, path: str, name: str, given: Texts) -> Item:
        item = self._vacancy(path, name)
        files = texts.edited(item.kind, item.file.name, Folder({}), given)
        self._check_reachable(item.file.parent, files.entries)
        after = self._reviewed(item, files, None)
        if item.kind is Kind.SKILL and not after.description:
            raise UnusableInput("A skill needs a description, which says what it does and when to use it.")
        if after.name != name:
            raise UnusableInput(f"The skill is to be called {name}, but its text says `name: {after.name}`.")
        placing.put(self.draft, item, files if item.kind is Kind.SKILL else files.entries[item.file.name])
        return after

    def _update(self, item: Item, request: Update) -> None:
        refuse_installed(item)
        self._check_reachable(item.file.parent, filter(keys.is_path, filter(None, request.files)))
        files = texts.edited(item.kind, item.file.name, item.files, request.files)
        self.after = after = self._reviewed(item, files, item.files)
        if after.name != item.name:
            naming.check_name(after.name, after.kind)
            naming.check_unique(self.inventory, self.scan, item.kind, item.path, after.name, item)
        placing.rewrite(self.draft, item, files)

    def _move(self, item: Item, request: Move) -> None:
        path = "" if request.personal else item.path if request.path is None else request.path
        own_name = item.place_name
        target = self._vacancy(path, request.new_name or own_name, leaving=item)
        if (target.personal, path, target.place_name) == (item.personal, item.path, own_name):
            raise UnusableInput(f"The {item.kind} {item.key} is there already. Give another path or name.")
        if target.place_name != own_name or target.personal != item.personal:
            refuse_installed(item)
        if item.standing is Standing.PRIVATE:
            target = replace(target, standing=Standing.PRIVATE)
        key, new_key = keys.key_of(item.path, own_name), keys.key_of(path, target.place_name)
        if (skill := placing.installed(self.draft, item)) and skill.key == key:
            self.draft.copy_records(key, new_key)
        content = placing.take(self.draft, item)
        if not self.scan.private and isinstance(content, Folder) and content.unread:
            raise Refusal(f"Only the server's host can move {item.key}.")
        if isinstance(content, Link):
            raise Refusal(f"{self.inventory.shown(item.place)} is a link. Move or rename it by hand.")
        files = Folder({target.file.name: File(item.data)})
        if isinstance(content, Folder):
            files = item.files
            if target.place_name != own_name:
                content, files = renamed(content, target.place_name), renamed(files, target.place_name)
        self.after = self._holding(target, files)
        arriving = self.draft
        if target.personal != item.personal:
            arriving = Draft(Installation(self._destination.project), copy=self.draft.copy)
            arriving.steps = self.draft.steps  # one change, so that one undo takes it back
        placing.put(arriving, target, content, item.place)

    def _fork(self, item: Item, request: Fork) -> None:
        if item.kind is not Kind.SKILL:
            raise UnusableInput("Only skills can be forked.")
        if request.new_name:
            target = self._vacancy(item.path if request.path is None else request.path, request.new_name)
            if item.standing is Standing.PRIVATE and not item.personal:
                target = replace(target, standing=Standing.PRIVATE)
                keep_ignored(self.draft, target.place)
            files = renamed(self._without_ignored(item), target.place_name)
            self.after = self._holding(target, files)
            placing.put(self.draft, target, files)
        elif request.path is None and (skill := placing.installed(self.draft, item)) and skill.locked:
            self.draft.forget(skill.key)
            self.after = self._holding(item, item.files)
        else:
            raise UnusableInput(f"A copy of {item.key} needs a name of its own.")

    def _without_ignored(self, item: Item) -> Folder:
        self.scan.ignored.check_known()
        skill = self.draft.installation.on_disk.get(item.place)
        found = skill.read(item.place.resolve()) if skill else None
        # In a skill that is ignored as a whole, what its user added to the source's files is private too.
        names = item.files.entries if item.standing is Standing.INSTALLED else ()
        added = [name for name in names if self.scan.is_private(str(item.place / name))]
        if left := sorted({*added, *(found.unread if isinstance(found, Folder) else ())}):
            text = f"the copy does not get {joined(left, 3)}, which git ignores"
            self.draft.report.notes.append(PrivateRemark(item.key, text))
        return Folder({name: leaf for name, leaf in item.files.entries.items() if name not in left})

    def _check_reachable(self, folder: Path, names: Iterable[str]) -> None:
        """The answer is the same whether or not something private lies there."""
        if not self.scan.private and (ignored := self.scan.ignored.foreseen(folder, names)):
            shown = self.inventory.shown(folder / min(ignored))
            raise Refusal(f"Git ignores {shown}, so this cannot be committed or saved.")

    @property
    def _destination(self) -> Scan:
        turns_personal = isinstance(self.request, Move) and self.request.personal
        return self.inventory.scan_for(personal=True) if turns_personal else self.scan

    def _vacancy(self, path: str, name: str, leaving: Item | None = None) -> Item:
        scan = self._destination
        kind, project = self.request.kind, scan.project
        makes_folder = isinstance(self.request, Create) and self.request.makes_folder
        place = naming.free_place(self.inventory, scan, kind, path, name, leaving, makes_folder=makes_folder)
        if kind is Kind.SKILL:
            for key in {*self.draft.wanted, *self.draft.locked}:
                is_leaving = leaving and project.folder_of(key) == leaving.place
                if folded(keys.name_of(key)) == folded(name) and not is_leaving:
                    raise Refusal(f"The name {name} belongs to a skill that `skillyard sync` will install.")
        file = place / SKILL_FILE if kind is Kind.SKILL else place
        self._check_reachable(file.parent, [file.name])
        is_private = project.is_personal or self.scan.ignored.covers(file)
        standing = Standing.PRIVATE if is_private else Standing.SHARED
        return Item(kind=kind, path=path, personal=project.is_personal, file=file, standing=standing)

    def _holding(self, item: Item, files: Folder) -> Item:
        if (item := item.holding(files)).unusable:
            raise UnusableInput(f"The {item.kind} {item.key} could not be read: {item.unusable}.")
        return item

    def _reviewed(self, item: Item, files: Folder, previous: Folder | None) -> Item:
        item = self._holding(item, files)
        key = keys.key_of(item.path, item.place_name)
        if files != previous:
            self.draft.report.arrivals.append(
                Arrival(key, files, previous, item.standing is Standing.PRIVATE)
            )
        if item.kind is Kind.SKILL:
            self.lint += lint_draft(key, files, self.draft.installation.config_file)
        return item


def _subject(inventory: Inventory, request: Request) -> tuple[Scan, Item | None]:
    if isinstance(request, Create):
        return inventory.scan_for(personal=request.personal), None
    item = inventory.find(request.name, request.kind)
    return inventory.scan_for(personal=item.personal), item


def _turns_private(before: Item | None, after: Item) -> bool:
    is_news = before is None or before.standing is Standing.SHARED
    return is_news and after.standing is Standing.PRIVATE and not after.personal


def refuse_installed(item: Item) -> None:
    if item.installed_from:
        way = f"edit its file and run `skillyard patch {item.key}`"
        if item.kind is Kind.SKILL:
            way = f"make it your own with `skillyard skill fork {item.key}`"
        cause = f"{item.key} is an installed {item.kind}, and comes from {item.source.name}."
        raise Refusal(f"{cause} Change it there, or {way}.")


def is_record(project: Project, path: Path) -> bool:
    """Whether a change writes there for this machine alone."""
    if path.name == "exclude" and (repository := repository_around(project.root)):
        return path == tracking.exclude_file(repository)
    return path == installed_state.file_for(project.root)

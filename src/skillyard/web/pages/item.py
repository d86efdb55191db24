"""The editor with its preview, and the other changes to one item."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from markupsafe import Markup
from starlette.responses import JSONResponse, RedirectResponse, Response

from skillyard.agents.agent import Agent
from skillyard.agents.reading import Rejection
from skillyard.agents.registry import AGENTS
from skillyard.changes.content import File, walk
from skillyard.changes.history import Entry, history
from skillyard.checks.audit.gate import Verdict, judge
from skillyard.checks.lint.misreading import misreadings
from skillyard.checks.lint.unsaved import lint_draft
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import toml
from skillyard.inventory.inventory import Inventory, NotFound
from skillyard.inventory.items import PERSONAL, Item, Kind, Origin, Standing, is_dotfile
from skillyard.inventory.naming import check_file_name
from skillyard.inventory.parsing import Unreadable
from skillyard.inventory.project import Project
from skillyard.planning import texts
from skillyard.planning.compiled.delivery import Delivery, Loaded
from skillyard.skill.document import Document
from skillyard.skill.findings import Finding, Severity
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SKILL_FILE, SkillSource
from skillyard.sources import source
from skillyard.web import past
from skillyard.web.highlighting import highlighted
from skillyard.web.markdown import as_html, is_web_address
from skillyard.web.visit import Visit, route
from skillyard.workspace import versions
from skillyard.workspace.requests import Delete, Fork, Move, Request, Update
from skillyard.workspace.versions import Conflict

_LEFT_MARKER = re.compile(r"^(<<<<<<< mine|>>>>>>> theirs)\r?$", re.MULTILINE)
_DELIVERIES = {
    Loaded.AT_START: ("at the start", "good"),
    Loaded.ON_READ: ("on reading a file", "good"),
    Loaded.NEVER: ("by the hook only", ""),
}


class AgentView(NamedTuple):
    label: str
    tone: str
    name: str = ""
    text: str = ""


@dataclass(frozen=True)
class Preview:
    findings: list[Finding]
    verdict: Verdict
    rendered: Markup | None
    views: dict[AgentView, list[Agent]]
    """Agents that agree share one."""


def _page(visit: Visit) -> Response:
    try:
        entry, file = _opened(visit)
    except NotFound:
        if not (moved := _moved(visit)):
            raise
        return RedirectResponse(visit.item_url(moved, visit["file"], was=visit["place"]), 303)
    leaf = entry.files.entries.get(file)
    if not leaf:
        check_file_name(file, entry.files)
    bundled = {*entry.files.entries, file} - {entry.file.name}
    is_installed = entry.source.origin is Origin.REFERENCE
    return visit.show(
        "item.html",
        entry=entry,
        file=file,
        files=[entry.file.name, *sorted(name for name in bundled if not is_dotfile(name))],
        is_new=not leaf,
        text=texts.as_text(leaf or File(b"")),
        token=versions.issue_token(entry),
        made_from=entry.source,
        is_installed=is_installed,
        # For an installed item, these would change the toml and the lock, which no token may write.
        may_rearrange=visit.identity.may_write and (visit.console.personal or not is_installed),
        may_move=visit.console.personal or not _holds_private_files(entry),
        overwrite=_overwrite(visit, entry, file),
        source_link=_source_link(visit, entry.source.name or "") if is_installed else None,
    )


def _moved(visit: Visit) -> Item | None:
    inventory, kind = visit.console.inventory.current(), visit.choice("kind", Kind)
    changes = sorted(
        (change for scan in inventory.scans for change in history(scan.project.root)), key=lambda one: -one.id
    )
    items = [item for item in inventory.records if item.kind is kind]
    return past.whereabouts(changes, visit.console.root / visit["place"], items)


def _holds_private_files(entry: Item) -> bool:
    private: list[str] = []
    with suppress(OSError):
        list(walk(entry.place, entry.leaves_out(entry.place), private))
    return bool(private)


def _overwrite(visit: Visit, entry: Item, file: str) -> Entry | None:
    """The save that left the file as it is, if that discarded another edit."""
    change = _last_writer(visit, entry, file)
    return change if change and past.is_overwrite(change) else None


def _last_writer(visit: Visit, entry: Item, file: str) -> Entry | None:
    root = visit.console.inventory.current().scan_for(personal=entry.personal).project.root
    return past.last_writer(root, visit.console.history(root), entry.file.parent / file)


def _highlight(visit: Visit) -> Response:
    return JSONResponse(highlighted(visit["file"] or SKILL_FILE, visit["text"]))


def _check(visit: Visit) -> Response:
    entry, file = _opened(visit)
    found = _preview(visit.console.inventory.current(), entry, file, visit["text"])
    return visit.show("preview.html", preview=found, entry=entry, file=file)


def _save(visit: Visit) -> Response:
    file, text = _visible_file(visit), visit["text"]
    if _LEFT_MARKER.search(text):
        raise UnusableInput(
            "The text still has merge markers. Keep the lines that you want, and delete those."
        )
    request = Update(*_subject(visit), {file: text})
    command = f"{request.kind} {past.OVERWRITE}" if visit["overwrites"] else None
    try:
        return carried_out(visit, request, "Saved", file, command)
    except Conflict as conflict:
        [name] = conflict.mine.entries
        theirs = texts.as_text(conflict.theirs.entries.get(name)) or ""
        merged = conflict.marked and texts.as_text(conflict.marked.entries.get(name))
        side_by_side = f"<<<<<<< mine\n{text.rstrip()}\n=======\n{theirs.rstrip()}\n>>>>>>> theirs\n"
        marker = _LEFT_MARKER.search(merged or "")
        return visit.show(
            "conflict.html",
            409,
            their_change=_last_writer(visit, *_opened(visit)),
            collision=marker.string.count("\n", 0, marker.start()) if marker else None,
            token=conflict.token,
            mine=text,
            theirs=theirs,
            merged=merged or side_by_side,
            collides=not (conflict.merged and merged),
        )


def _move(visit: Visit) -> Response:
    typed = visit["path"].strip()
    is_personal = typed.rstrip("/") == PERSONAL
    path = None if is_personal else visit.console.inventory.current().path_of(typed)
    request = Move(*_subject(visit), path, visit["name"].strip() or None, is_personal)
    return carried_out(visit, request, "Moved", visit["open"])


def _fork(visit: Visit) -> Response:
    return carried_out(visit, Fork(*_subject(visit)), "Forked")


def _delete(visit: Visit) -> Response:
    if file := _visible_file(visit):
        return carried_out(visit, Update(*_subject(visit), {file: None}), f"Deleted {file} from")
    return carried_out(visit, Delete(*_subject(visit)), "Deleted")


def carried_out(
    visit: Visit, request: Request, verb: str, file: str = "", command: str | None = None
) -> Response:
    plan, notices = visit.console.save(visit.identity, request, command)
    entry = plan.after or plan.before
    assert entry
    remarks = [remark.sentence for remark in plan.remarks]
    folder = visit.url("/workspace", path=PERSONAL if entry.personal else entry.path)
    was = visit["place"] if isinstance(request, Move) else ""
    return visit.done(
        visit.item_url(entry, file, was) if plan.after else folder,
        f"{verb} the {entry.kind} {entry.name}.",
        *remarks,
        *notices,
        token=plan.after and plan.after.token,
    )


def _subject(visit: Visit) -> tuple[Kind, str, str]:
    return visit.choice("kind", Kind), visit["place"], visit["token"]


def _opened(visit: Visit) -> tuple[Item, str]:
    """A copy of the cached entry reads its bundled files anew."""
    entry = replace(visit.console.inventory.current().find(visit["place"], visit.choice("kind", Kind)))
    return entry, _visible_file(visit) or entry.file.name


def _visible_file(visit: Visit) -> str:
    if is_dotfile(visit["file"]):
        raise Refusal(
            "The console leaves out files whose names start with a dot, since they may hold secrets."
        )
    return visit["file"]


def _source_link(visit: Visit, spelling: str) -> str | None:
    with suppress(UnusableInput):
        location = source.parse(spelling, visit.console.root, visit.console.root).location
        return location if is_web_address(location) else None
    return None


def _preview(inventory: Inventory, entry: Item, file: str, text: str) -> Preview:
    """What lint, the audit and each agent make of text that is not saved yet."""
    files = texts.edited(entry.kind, entry.file.name, entry.files, {file: text})
    scan = inventory.scan_for(personal=entry.personal)
    try:
        if (item := entry.holding(files)).unusable:
            raise Unreadable(item.unusable)
        is_skill = entry.kind is Kind.SKILL
        views = _readings(item, inventory.project) if is_skill else _deliveries(inventory, entry)
    except (Unreadable, PastLimit) as error:
        raise UnusableInput(f"This cannot be saved as it is: {error}.") from None
    accepted = scan.project.accepted(private=entry.standing is Standing.PRIVATE)
    verdict = judge(entry.place.name, files, accepted=accepted)
    findings = list(verdict.unaccepted)
    if entry.kind is Kind.SKILL:
        findings += lint_draft(entry.place.name, files, File(toml.read(scan.project.config_file) or b""))
    body = item.body if file == entry.file.name else text
    grouped: dict[AgentView, list[Agent]] = {}
    for agent, view in views.items():
        grouped.setdefault(view, []).append(agent)
    rendered = as_html(body) if file.lower().endswith(".md") else None
    return Preview(sorted(findings, key=_urgency), verdict, rendered, grouped)


def _urgency(finding: Finding) -> tuple[bool, int]:
    return not finding.severity.fails, list(Severity).index(finding.severity)


def _readings(item: Item, project: Project) -> dict[Agent, AgentView]:
    source = SkillSource(item.place.name, item.data, item.openai_yaml())
    versions = project.agent_versions()
    misread = misreadings(Document.parse(source), source, AGENTS.values(), versions)
    views = {}
    for agent in AGENTS.values():
        reading = agent.parser.read(source, versions.get(agent.id))
        if isinstance(reading, Rejection):
            views[agent] = AgentView("dropped", "bad", text=reading.reason)
        else:
            usual = ("manual only", "") if reading.manual_only else ("read", "good")
            label, tone = ("misread", "warn") if agent in misread else usual
            views[agent] = AgentView(label, tone, reading.name, reading.description or "")
    return views


def _deliveries(inventory: Inventory, entry: Item) -> dict[Agent, AgentView]:
    """Of the rule as it is saved, since this goes by the files that it is compiled into."""
    delivery, is_rule = Delivery(inventory.project), entry.kind is Kind.RULE
    return {
        agent: AgentView(
            *_DELIVERIES[delivery.loads(agent.instructions, entry.path, entry) if is_rule else Loaded.NEVER]
        )
        for agent in AGENTS.values()
        if not entry.unusable
    }


ROUTES = [
    route("GET", "/item", _page),
    route("POST", "/item/check", _check),
    route("POST", "/item/highlight", _highlight),
    route("POST", "/item/save", _save),
    route("POST", "/item/move", _move),
    route("POST", "/item/fork", _fork),
    route("POST", "/item/delete", _delete),
]

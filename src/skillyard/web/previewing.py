"""What lint, the audit and each agent make of text that is not saved yet."""

from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from skillyard.agents.agent import Agent
from skillyard.agents.reading import Rejection
from skillyard.agents.registry import AGENTS
from skillyard.changes.content import File
from skillyard.checks.audit.gate import Verdict, judge
from skillyard.checks.lint.misreading import misreadings
from skillyard.checks.lint.unsaved import lint_draft
from skillyard.errors import UnusableInput
from skillyard.inventory import toml
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.parsing import Unreadable
from skillyard.planning import texts
from skillyard.skill.document import Document
from skillyard.skill.findings import Finding, Severity
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SkillSource
from skillyard.web import markdown
from skillyard.workspace.delivery import Delivery, Loaded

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


def preview(inventory: Inventory, entry: Item, file: str, text: str) -> Preview:
    files = texts.edited(entry.kind, entry.file.name, entry.files, {file: text})
    scan = inventory.scan_for(personal=entry.personal)
    try:
        if (item := entry.holding(files)).unusable:
            raise Unreadable(item.unusable)
        views = _readings(item) if entry.kind is Kind.SKILL else _deliveries(inventory, entry)
    except (Unreadable, PastLimit) as error:
        raise UnusableInput(f"This cannot be saved as it is: {error}.") from None
    verdict = judge(entry.place.name, files, accepted=scan.config.audit.accepted)
    findings = list(verdict.unaccepted)
    if entry.kind is Kind.SKILL:
        findings += lint_draft(entry.place.name, files, File(toml.read(scan.project.config_file) or b""))
    body = item.body if file == entry.file.name else text
    grouped: dict[AgentView, list[Agent]] = {}
    for agent, view in views.items():
        grouped.setdefault(view, []).append(agent)
    rendered = markdown.as_html(body) if file.lower().endswith(".md") else None
    return Preview(sorted(findings, key=_urgency), verdict, rendered, grouped)


def _urgency(finding: Finding) -> tuple[bool, int]:
    return not finding.severity.fails, list(Severity).index(finding.severity)


def _readings(item: Item) -> dict[Agent, AgentView]:
    source = SkillSource(item.place.name, item.data, item.openai_yaml())
    misread = misreadings(Document.parse(source), source, AGENTS.values())
    views = {}
    for agent in AGENTS.values():
        reading = agent.parser.read(source)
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
        agent: AgentView(*_DELIVERIES[delivery.loads(agent, entry.path, entry) if is_rule else Loaded.NEVER])
        for agent in AGENTS.values()
        if not entry.unusable
    }

"""`init`: a first `skillyard.toml` from what a project shows of its history, and the step to take next."""

import os
from dataclasses import dataclass
from pathlib import Path

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.editors import EDITORS, Reader
from skillyard.agents.registry import AGENTS
from skillyard.changes.content import file_at, rewritten
from skillyard.changes.plan import Change, Step
from skillyard.doctor.shipped import pattern_to_exclude
from skillyard.inventory import config_editing, toml
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.planning.existing import existing_rules


@dataclass(frozen=True)
class Start:
    change: Change
    agents: dict[str, str]
    """By id, each with what shows that the project uses it."""
    exclude: list[str]
    next_step: str
    why_next: str


def plan(project: Project, named: list[Reader]) -> Start:
    """What the toml says already stays as it is."""
    scan, before = Scan(project, everywhere=True), file_at(project.config_file)
    data = before.data if before else b""
    present = toml.parse(data, project.config_file)
    agents = dict.fromkeys(project.config.agents, "skillyard.toml")
    settings: dict[str, list[str]] = {}
    if named or "agents" not in present:
        agents = {agent.id: "--agent" for agent in named} or _agents_of(project)
        settings["agents"] = list(agents)
    shipped = {
        item: pattern_to_exclude(item, project.root) for item in scan.records if item.kind is Kind.SKILL
    }
    exclude = list(project.config.exclude)
    if "exclude" not in present and (exclude := sorted(set(filter(None, shipped.values())))):
        settings["exclude"] = exclude
    after = rewritten(before, config_editing.with_settings(data, settings)) if settings else before
    own = [item for item in scan.records if item.is_attached and not shipped.get(item)]
    change = Change("init", [Step(project.config_file, before, after)])
    return Start(change, agents, exclude, *_next_step(scan, own))


def _next_step(scan: Scan, own: list[Item]) -> tuple[str, str]:
    has_rule_files = any(rule.is_for_import for rule in existing_rules(scan))
    skills = (item for item in own if item.kind is Kind.SKILL and item.standing is Standing.SHARED)
    if any(Kind.SKILL.folder not in skill.file.as_posix() for skill in skills):
        why = "moves the skills in one agent's folder to where every agent gets them"
        also = ", and `skillyard import --rules` the rules" if has_rule_files else ""
        return "skillyard import", why + also
    if has_rule_files:
        return "skillyard import --rules", "turns one agent's rule files into rules that every agent gets"
    if own or scan.project.config.skills:
        return "skillyard sync", "brings the skills and rules here to each agent"
    return "skillyard add OWNER/REPO", "installs skills; `skillyard new NAME` writes one"


def _agents_of(project: Project) -> dict[str, str]:
    """By their files in the project, or failing that by the programs on this machine."""
    found = {
        agent.id: project.shown(sign) for agent in AGENTS.values() if (sign := _sign_of(agent, project.root))
    }
    found = found or {agent.id: "installed here" for agent in AGENTS.values() if installed.find(agent)}
    # An editor's files say nothing about which other agents are in use.
    found = found or dict.fromkeys(AGENTS, "no sign of any agent, so all")
    for editor in EDITORS.values():
        signs = (sign for pattern in editor.signs for sign in sorted(project.root.glob(pattern)))
        if sign := next(signs, None):
            found[editor.id] = project.shown(sign)
    return found


def _sign_of(agent: Agent, root: Path) -> Path | None:
    holders = {root / folder.partition("/")[0] for folder in agent.own_skills}
    places = [root / f".{agent.program}", *(root / folder for folder in agent.own_skills)]
    places += [
        found for top in (root, *sorted(holders)) for name in agent.paths.settings for found in top.glob(name)
    ]
    # Several agents read AGENTS.md. It stands for the one that has no other.
    file = agent.instructions.file
    if next(other for other in AGENTS.values() if other.instructions.file == file) is agent:
        places.append(root / file)
    return next(filter(os.path.lexists, places), None)

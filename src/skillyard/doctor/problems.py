"""What a survey shows to be wrong, worst first."""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from itertools import groupby
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.connection import connected, health
from skillyard.agents.listing import Entry, Reason, Scope, State
from skillyard.agents.unseen import is_meant_for_here
from skillyard.checks.lint import files
from skillyard.checks.lint.misreading import MODEL_CAN_START
from skillyard.checks.lint.rules import reading, switches
from skillyard.checks.lint.subject import Subject
from skillyard.checks.lint.verdicts import is_plainly_sound
from skillyard.doctor import lookup
from skillyard.doctor.shipped import is_merely_kept, pattern_to_exclude
from skillyard.doctor.survey import OWN_SCOPES, Skill, Survey
from skillyard.inventory.lookup import matching
from skillyard.inventory.searching import MAX_FOLDERS
from skillyard.planning.compiled.shortfalls import Mishap
from skillyard.skill import openai_yaml
from skillyard.skill.findings import Finding, Place, Severity
from skillyard.skill.limits import PastLimit
from skillyard.util.wording import joined, short_path


class Kind(IntEnum):
    """From worst to mildest."""

    NO_START = auto()
    SWITCH_LOST = auto()
    FAULTY = auto()
    DROPPED = auto()
    UNSEEN = auto()
    RULE_BROKEN = auto()
    RULE_CUT = auto()
    RULE_LOST = auto()
    OMITTED = auto()
    ALL_HIDDEN = auto()
    DESCRIPTION_LOST = auto()
    INSTRUCTIONS_CUT = auto()
    DOUBLED = auto()
    STILL_STARTS = auto()
    UNPREDICTABLE = auto()
    HOOK_IDLE = auto()
    HOOK_OUTDATED = auto()
    MISSING_SERVER = auto()
    SHADOWED = auto()
    REPLACES_BUILTIN = auto()
    NOTICE = auto()
    HIDDEN = auto()

    @property
    def severity(self) -> Severity:
        if self <= Kind.OMITTED:
            return Severity.ERROR
        return Severity.WARNING if self <= Kind.SHADOWED else Severity.ADVICE


_KIND_OF_STATE = {
    State.DROPPED: Kind.DROPPED,
    State.UNSEEN: Kind.UNSEEN,
    State.OMITTED: Kind.OMITTED,
    State.SHADOWED: Kind.SHADOWED,
    State.HIDDEN: Kind.HIDDEN,
}
_HEADINGS = {
    Kind.NO_START: "{agents} will not start",
    Kind.SWITCH_LOST: "{skills}",
    Kind.FAULTY: "{skills}",
    Kind.DROPPED: "{skills}: dropped by {agents}",
    Kind.UNSEEN: "{skills}: not seen by {agents}",
    Kind.RULE_BROKEN: "A rule cannot be read",
    Kind.RULE_CUT: "{rules}: rule cut by {agents}",
    Kind.RULE_LOST: "{rules}: rule not loaded by {agents}",
    Kind.INSTRUCTIONS_CUT: "Instructions are cut by {agents}",
    Kind.DOUBLED: "Instructions are doubled in {agents}",
    Kind.OMITTED: "{skills}: left out by {agents}",
    Kind.ALL_HIDDEN: "{agents} shows none of this project's skills",
    Kind.DESCRIPTION_LOST: "{skills}: description cut or lost in {agents}",
    Kind.STILL_STARTS: "{skills}: not manual-only in {agents}",
    Kind.UNPREDICTABLE: "{skills}: unpredictable in {agents}",
    Kind.HOOK_IDLE: "Skillyard's hook will not run in {agents}",
    Kind.HOOK_OUTDATED: "Skillyard's hook is registered in an old form in {agents}",
    Kind.MISSING_SERVER: "{skills}: a server is missing in {agents}",
    Kind.SHADOWED: "{skills}: shadowed in {agents}",
    Kind.REPLACES_BUILTIN: "{skills}: replaces a built-in skill of {agents}",
    Kind.NOTICE: "{agents}",
    Kind.HIDDEN: "{skills}: hidden in {agents}",
}


@dataclass
class Problem:
    kind: Kind
    message: str
    fix: str | None
    place: Place | None = None
    agents: list[Agent] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    is_accepted: bool = False
    """Whether the toml names the skills to keep in full, and these are not among them."""

    @property
    def fails_check(self) -> bool:
        return self.kind.severity is Severity.ERROR or (
            self.kind is Kind.DESCRIPTION_LOST and not self.is_accepted
        )

    def heading(self, most_names: int | None) -> str:
        return _HEADINGS[self.kind].format(
            agents=joined([agent.title for agent in self.agents]),
            skills=joined(list(dict.fromkeys(self.skills)), most_names),
            rules=joined(self.rules, most_names),
        )


def problems(survey: Survey, agents: Sequence[Agent]) -> list[Problem]:
    skills = [
        s for s in survey.skills if s.scope is not Scope.BUILTIN and not survey.project.excludes(s.file.path)
    ]
    found: list[Problem] = []
    by_reason = [
        Problem(kind, reason.text, reason.fix, place_of(reason), [agent])
        for agent in agents
        for kind, reason in _notices(survey, agent)
    ]
    explained: set[int] = set()
    for skill in skills:
        for finding in faults(skill, agents):
            found.append(problem := _fault(skill, finding, agents))
            entries = (skill.entries[agent] for agent in problem.agents)
            explained.update(id(entry) for entry in entries if entry.state is State.DROPPED)
    for agent in agents:
        by_reason += _losses(survey, agent, skills, explained)
        found += _missing_servers(survey, agent, skills)
        by_reason += _replaced_builtins(survey, agent)
        by_reason += _of_instructions(survey, agent)
    found += (
        Problem(Kind.RULE_BROKEN, one.cause, None, Place(one.file)) for one in survey.instructions.broken
    )
    found += [
        *_merged(by_reason),
        *_ignored_switches(skills, agents),
        *_search_troubles(survey),
        *_unknown_to_keep(survey),
    ]
    return sorted(found, key=lambda problem: (problem.kind, -len(problem.skills) * len(problem.agents)))


def worst_of_each_kind(found: Sequence[Problem], most: int) -> list[Problem]:
    """The worst of each kind before the second of any, so that fifty typos cannot hide a full budget."""
    ranks = [
        (rank, kind, p) for kind, group in groupby(found, lambda p: p.kind) for rank, p in enumerate(group)
    ]
    chosen = sorted(ranks, key=lambda ranked: ranked[:2])[:most]
    return sorted((problem for _, _, problem in chosen), key=lambda problem: problem.kind)


def faults(skill: Skill, agents: Sequence[Agent]) -> list[Finding]:
    """The errors in a skill's own files, for those of the agents that come across it."""
    if skill.scope not in OWN_SCOPES or skill.is_command or not skill.document:
        return []
    readers = [a for a in agents if a in skill.entries and skill.entries[a].state is not State.UNSEEN]
    if is_plainly_sound(skill.document, [skill.entries[agent] for agent in readers]):
        return []
    try:
        findings = reading.check(Subject(skill.file, skill.document, readers, skill.versions))
        return [finding for finding in findings if finding.severity is Severity.ERROR]
    except PastLimit:  # the agent's entry says so
        return []


def fix_command(skill: Skill) -> str:
    """`lint` alone searches only below the working folder."""
    path = short_path(skill.file.path.parent)
    return "skillyard lint --fix" + (f" {shlex.quote(path)}" if os.path.isabs(path) else "")


def place_of(reason: Reason) -> Place | None:
    return Place(reason.path, reason.line or 1) if reason.path else None


def _fault(skill: Skill, finding: Finding, agents: Sequence[Agent]) -> Problem:
    harmed = [agent for agent in agents if agent.id in finding.agents]
    kind = Kind.SWITCH_LOST if finding.loses_switch else Kind.FAULTY
    fix = fix_command(skill) if finding.fixable else finding.fix
    return Problem(kind, finding.message, fix, finding.place, harmed, [skill.name])


def _notices(survey: Survey, agent: Agent) -> Iterator[tuple[Kind, Reason]]:
    for notice in survey.listings[agent].notices:
        yield Kind.NO_START if notice.fatal else Kind.NOTICE, notice.reason
    if not survey.environment.personal:
        return
    if connected.root_of(str(survey.environment.cwd), agent.id):
        yield from ((Kind.HOOK_IDLE, reason) for reason in health.troubles(agent, survey.environment))
    elif reason := health.moved_away(agent, survey.project.root):
        yield Kind.HOOK_IDLE, reason
    if reason := health.unguarded(agent, survey.environment):  # it runs in every project
        yield Kind.HOOK_OUTDATED, reason


def _losses(survey: Survey, agent: Agent, skills: list[Skill], explained: set[int]) -> Iterator[Problem]:
    groups: dict[tuple[Kind, str, str | None, bool], Problem] = {}
    kept = lookup.kept(survey)
    for skill in skills:
        entry = skill.entries.get(agent)
        if not entry or not entry.reason or id(entry) in explained:
            continue
        kind = _kind(entry, skill in kept)
        if kind is None or (kind is Kind.UNSEEN and not _is_expected(skill, survey)):
            continue
        reason, place = entry.reason, place_of(entry.reason) or Place(skill.file.path)
        fix = (_how_to_exclude([skill], survey) if kind is Kind.UNSEEN else None) or reason.fix
        is_accepted = bool(survey.project.config.keep) and kind is Kind.DESCRIPTION_LOST and skill not in kept
        problem = Problem(kind, reason.text, fix, place, [agent], is_accepted=is_accepted)
        group = groups.setdefault((kind, reason.text, fix, is_accepted), problem)
        group.skills.append(entry.name)
        if group.place != place:
            group.place = None
    shows_none = not any(entry.scope is Scope.PROJECT for entry in survey.listings[agent].listed)
    for group in groups.values():
        if group.kind is Kind.HIDDEN and shows_none and len(group.skills) > 1:
            group.kind = Kind.ALL_HIDDEN
        yield group


def _ignored_switches(skills: list[Skill], agents: Sequence[Agent]) -> Iterator[Problem]:
    groups: dict[tuple[Agent, ...], list[Skill]] = {}
    for skill in (skill for skill in skills if skill.scope in OWN_SCOPES):
        if deaf := tuple(a for a in agents if a in skill.entries and skill.entries[a].ignores_switch):
            groups.setdefault(deaf, []).append(skill)
    for deaf, group in groups.items():
        place = Place(group[0].file.path) if len(group) == 1 else None
        fix, names = switches.remedy(list(deaf)), [skill.name for skill in group]
        yield Problem(Kind.STILL_STARTS, MODEL_CAN_START, fix, place, list(deaf), names)


def _replaced_builtins(survey: Survey, agent: Agent) -> Iterator[Problem]:
    for entry in survey.listings[agent].replacing_builtins:
        text, fix = "the model gets it in place of the built-in skill of that name", "rename it to have both"
        place = Place(Path(entry.file.real)) if entry.file else None
        yield Problem(Kind.REPLACES_BUILTIN, text, fix, place, [agent], [entry.name])


def _kind(entry: Entry, is_kept: bool) -> Kind | None:
    if entry.is_manual_only:
        return None
    if entry.unpredictable:
        return Kind.UNPREDICTABLE
    is_lost = entry.lost_to_budget or (is_kept and entry.state in (State.CUT, State.NAME_ONLY))
    return _KIND_OF_STATE.get(entry.state, Kind.DESCRIPTION_LOST if is_lost else None)


def _is_expected(skill: Skill, survey: Survey) -> bool:
    """A personal skill in one agent's folder is taken to be meant for that agent alone."""
    if skill.scope is Scope.PERSONAL and any(e.state is not State.UNSEEN for e in skill.entries.values()):
        return False
    return is_meant_for_here(skill.file, survey.environment) and not _is_not_for_use(skill, survey)


def _is_not_for_use(skill: Skill, survey: Survey) -> bool:
    is_unseen = all(entry.state is State.UNSEEN for entry in skill.entries.values())
    return is_unseen and skill.scope is Scope.PROJECT and is_merely_kept(skill.file, survey.project.root)


def _how_to_exclude(skills: list[Skill], survey: Survey) -> str | None:
    patterns = (pattern_to_exclude(skill.item, survey.project.root) for skill in skills if skill.item)
    quoted = [json.dumps(pattern, ensure_ascii=False) for pattern in dict.fromkeys(patterns) if pattern]
    if not quoted:
        return None
    return f"if it is not for use here, add {joined(quoted, 3)} to `exclude` in skillyard.toml"


def _of_instructions(survey: Survey, agent: Agent) -> Iterator[Problem]:
    for one, rules in survey.instructions.agents[agent].shortfalls.items():
        cut = Kind.RULE_CUT if rules else Kind.INSTRUCTIONS_CUT
        kind = {Mishap.CUT: cut, Mishap.LOST: Kind.RULE_LOST, Mishap.DOUBLED: Kind.DOUBLED}[one.mishap]
        place = Place(one.file) if one.file.is_file() else None
        yield Problem(kind, one.cause, one.fix, place, [agent], rules=[rule.key for rule in rules])


def _unknown_to_keep(survey: Survey) -> Iterator[Problem]:
    for name in survey.project.config.keep:
        if not matching(name, survey.skills, survey.project.root):
            message = f"`keep` names {name}, which no skill here is called"
            yield Problem(
                Kind.FAULTY, message, "correct or remove it", Place(survey.project.config_file), skills=[name]
            )


def _merged(by_reason: list[Problem]) -> Iterator[Problem]:
    """Joins what several agents have in common."""
    merged: dict[object, Problem] = {}
    for problem in by_reason:
        key = (problem.kind, problem.message, problem.fix, problem.place, *problem.skills, *problem.rules)
        first = merged.setdefault(key, problem)
        if first is not problem:
            first.agents += [agent for agent in problem.agents if agent not in first.agents]
    yield from merged.values()


def _missing_servers(survey: Survey, agent: Agent, skills: list[Skill]) -> Iterator[Problem]:
    configured = survey.listings[agent].mcp_servers
    if configured is None:
        return
    needed_by: dict[str, list[str]] = {}
    for skill in skills:
        if agent in skill.entries and skill.entries[agent].state not in (State.UNSEEN, State.DROPPED):
            for server in _needed_servers(skill) - configured:
                needed_by.setdefault(server, []).append(skill.entries[agent].name)
    for server, names in sorted(needed_by.items()):
        message = f"agents/openai.yaml asks for the MCP server `{server}`, which is not configured"
        fix = f"add it with `{agent.program} mcp add`"
        yield Problem(Kind.MISSING_SERVER, message, fix, None, [agent], names)


def _needed_servers(skill: Skill) -> set[str]:
    sidecar = skill.document and skill.document.sidecar
    return openai_yaml.mcp_servers(sidecar.saved.text) if sidecar else set()


def _search_troubles(survey: Survey) -> Iterator[Problem]:
    roots = {root.folder.path for listing in survey.listings.values() for root in listing.roots}
    if samples := [skill for skill in survey.skills if _is_not_for_use(skill, survey)]:
        names = joined([skill.name for skill in samples], 3)
        message = f"no agent is expected to see a plugin's, test's or sample's skills: {names}"
        yield Problem(Kind.NOTICE, message, _how_to_exclude(samples, survey), Place(survey.project.root))
    for found in survey.searches:
        for finding in files.on_the_way(found):
            path = finding.place.path
            if not survey.project.excludes(path):
                is_lost = finding.severity.fails and any(path.is_relative_to(root) for root in roots)
                kind = Kind.FAULTY if is_lost else Kind.NOTICE
                yield Problem(kind, finding.message, finding.fix, finding.place)
        if not found.complete:
            message = f"the search for misplaced skills stopped after {MAX_FOLDERS:,} folders"
            yield Problem(Kind.NOTICE, message, "list large folders under `exclude` in skillyard.toml")

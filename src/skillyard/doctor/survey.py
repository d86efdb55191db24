"""All the skills around a folder, and what each agent does with each of them."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from skillyard.agents import unseen
from skillyard.agents.agent import Agent
from skillyard.agents.basis import Basis, basis_of
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Listing, Scope, State
from skillyard.agents.registry import AGENTS
from skillyard.agents.releases import Versions
from skillyard.checks.audit.targets import is_plugin
from skillyard.checks.lint import verdicts
from skillyard.doctor.instructions import InstructionSurvey
from skillyard.inventory import lookup
from skillyard.inventory.items import PERSONAL, Item, Kind, Standing
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.inventory.searching import MAX_FOLDERS
from skillyard.skill import cost
from skillyard.skill.disk import Disk, Node
from skillyard.skill.document import Document
from skillyard.skill.finder import Found, find_skills
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SkillSource, identity
from skillyard.util.wording import joined

OWN_SCOPES = (Scope.PROJECT, Scope.PERSONAL)


@dataclass(eq=False)
class Skill:
    """One skill, however many links lead to it and copies of it lie in agents' folders."""

    file: Node
    scope: Scope
    is_command: bool = False
    entries: dict[Agent, Entry] = field(default_factory=dict)
    item: Item | None = None
    """The inventory's record of a project's skill."""
    versions: Versions = field(default_factory=dict)
    """The releases that its entries are predicted for."""

    @cached_property
    def document(self) -> Document | None:
        """None if the file is unreadable or past a limit."""
        try:
            return Document.parse(SkillSource.load(self.file))
        except (OSError, PastLimit):
            return None

    @property
    def name(self) -> str:
        if self.entries and (self.is_command or self.scope is Scope.PLUGIN):
            return next(iter(self.entries.values())).name
        return self.document.name if self.document else self.file.path.parent.name

    @property
    def names(self) -> set[str]:
        """With those that the agents give it."""
        own = {self.name, *(entry.name for entry in self.entries.values())}
        if self.is_command:
            return own
        path = self.item.path if self.item else PERSONAL
        return own | lookup.spellings(path, self.name, self.file.path.parent.name)

    @property
    def places(self) -> list[Path]:
        return self.item.places if self.item else [self.file.path, self.file.path.parent]

    def label(self, agent: Agent) -> str:
        return self.entries[agent].label if agent in self.entries else State.UNSEEN

    def sizes(self) -> cost.Sizes | None:
        skip = self.item.leaves_out(self.item.place) if self.item else None
        return cost.measure(self.file.path, self.document, skip) if self.document else None


@dataclass
class Survey:
    environment: AgentEnvironment
    project: Project
    listings: dict[Agent, Listing]
    """Each agent's own prediction, followed by the skills that it does not come across."""
    skills: list[Skill]
    searches: list[Found]
    versions: Versions
    """The releases that the predictions are for."""
    bases: dict[Agent, Basis]

    @cached_property
    def instructions(self) -> InstructionSurvey:
        return InstructionSurvey(self.environment, self.project, self.listings)

    def mark(self, agents: Iterable[Agent]) -> str | None:
        """What to add to a claim about these agents, unless it is verified for all."""
        doubted = [self.bases[agent].title for agent in agents if not self.bases[agent].is_verified]
        return f"unverified for {joined(doubted)}" if doubted else None

    def loaded(self) -> Iterator[Path]:
        """The skills, commands and plugins that some agent comes across, as the audit takes them."""
        for skill in self.skills:
            is_seen = any(entry.state is not State.UNSEEN for entry in skill.entries.values())
            if is_seen and skill.scope is not Scope.BUILTIN:
                path = skill.file.path
                yield path if skill.is_command else path.parent
                if skill.scope is Scope.PLUGIN:
                    yield from filter(is_plugin, path.parents[1:4])


def survey_of(folder: Path, *, personal: bool = True) -> Survey:
    return survey_in(AgentEnvironment.current(folder, personal=personal))


def survey_in(environment: AgentEnvironment) -> Survey:
    """Without what is personal, the agents are shown the project as a teammate's clone has it."""
    project = Project.around(environment.cwd)
    environment = project.assuming_versions(environment)
    skills: dict[str, Skill] = {}
    scan = Scan(project, (Kind.SKILL,), environment.personal, everywhere=True, start=environment.cwd)
    searches = [scan.found]
    if not environment.personal:
        environment = replace(environment, disk=Disk(hides=scan.is_private))
        searches = [scan.found.without(scan.is_private)]
    for item in scan.records:
        if not item.personal and (item.is_attached or item.standing is not Standing.GENERATED):
            file = environment.at(item.file)
            skills.setdefault(file.real, Skill(file, Scope.PROJECT, item=item))
    listings = {agent: agent.predictor.predict(environment) for agent in AGENTS.values()}
    if not environment.personal and environment.home != project.root:
        for listing in listings.values():
            _leave_out_home(listing, environment.home)
    for found, scope in _search_other_roots(project, listings):
        searches.append(found)
        for file in map(environment.at, found.files):
            skills.setdefault(file.real, Skill(file, scope))
    versions = {agent.id: environment.version_of(agent) for agent in listings}
    distinct = _as_agents_see_them(skills, listings, environment, versions)
    bases = {agent: basis_of(agent, environment) for agent in listings}
    return Survey(environment, project, listings, distinct, searches, versions, bases)


def survey_of_agents(base: Survey) -> Survey:
    """Anew, and with only the skills that some agent comes across in its environment."""
    listings = {agent: agent.predictor.predict(base.environment) for agent in AGENTS.values()}
    skills = _as_agents_see_them({}, listings, base.environment, base.versions)
    return replace(base, listings=listings, skills=skills, searches=[])


def _as_agents_see_them(
    skills: dict[str, Skill],
    listings: dict[Agent, Listing],
    environment: AgentEnvironment,
    versions: Versions,
) -> list[Skill]:
    """`skills` are by real path. Each gets an entry for every agent, which that listing gains too."""
    for agent, listing in listings.items():
        for entry in listing.entries:
            if entry.file:
                skill = skills.setdefault(entry.file.real, Skill(entry.file, entry.scope))
                if not skill.entries and (entry.is_command or entry.scope not in OWN_SCOPES):
                    skill.scope, skill.is_command = entry.scope, entry.is_command
                skill.entries.setdefault(agent, entry)

    distinct = _without_copies(skills.values())
    for skill in distinct:
        skill.versions = versions
        if skill.scope in OWN_SCOPES and not skill.is_command:
            for agent in (agent for agent in listings if agent not in skill.entries):
                entry = unseen.entry(
                    agent, listings[agent].roots, skill.name, skill.file, skill.scope, environment
                )
                skill.entries[agent] = entry
                listings[agent].entries.append(entry)
        if not skill.is_command and skill.document:
            verdicts.judge(skill.document, skill.entries)
    return distinct


def _leave_out_home(listing: Listing, home: Path) -> None:
    """An agent that climbs the parent folders comes by the home's skills as if they were the project's."""
    listing.roots = [root for root in listing.roots if root.folder.path.parent.parent != home]
    listing.entries = [e for e in listing.entries if not e.root or e.root.folder.path.parent.parent != home]


def _search_other_roots(project: Project, listings: dict[Agent, Listing]) -> Iterator[tuple[Found, Scope]]:
    """Looks where agents do not, too: a skill that none of them finds is the one to ask about."""
    for root in {root.folder.real: root for listing in listings.values() for root in listing.roots}.values():
        is_searched = not project.is_too_wide and root.folder.path.is_relative_to(project.root)
        if root.scope in OWN_SCOPES and root.folder.is_folder and not is_searched:
            yield find_skills(root.folder.path, skip=_is_hidden, max_folders=MAX_FOLDERS), root.scope


def _is_hidden(folder: str) -> bool:
    return os.path.basename(folder).startswith(".")  # agents unpack their built-in skills into such folders


def _without_copies(skills: Collection[Skill]) -> list[Skill]:
    """A copy in an agent's own folder serves as well as a link, so it is the same skill."""
    originals: dict[object, Skill] = {}
    twins = {twin: skill for skill in skills if skill.item for twin in skill.item.twins}
    for skill in skills:
        key = identity(skill.file.path, skill.document.source.data) if skill.document else skill
        original = twins.get(skill.file.path.parent) or originals.setdefault(key, skill)
        for agent, entry in skill.entries.items():
            if agent not in original.entries or original.entries[agent].state is State.SHADOWED:
                original.entries[agent] = entry
    return list(originals.values())

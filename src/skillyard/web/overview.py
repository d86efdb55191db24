"""A survey, arranged for the grid and the budget bars."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import MISREAD, TALLIED, Entry, Listing, Scope, State
from skillyard.agents.registry import AGENTS
from skillyard.doctor.chain import Chain, trace
from skillyard.doctor.problems import Kind, Problem, problems
from skillyard.doctor.survey import Skill, Survey, survey_in
from skillyard.skill.disk import Node
from skillyard.skill.findings import Severity
from skillyard.skill.source import OPENAI_FILE, openai_path
from skillyard.util.wording import counted
from skillyard.web.rendering import asset, render, shortened, with_code
from skillyard.workspace.briefing.watching import Sources

NOT_SHOWN = TALLIED[-1]
MEANINGS = {
    State.FULL: "The model gets the name and the whole description.",
    MISREAD: "The agent lists the skill, but not as it is written.",
    State.CUT: "The model gets only the start of the description, because of the budget or a cap on length.",
    State.NAME_ONLY: "The model gets no description, because of the budget or a setting.",
    NOT_SHOWN: "The model gets nothing, for one of the six causes below.",
    State.OMITTED: "The budget has no room for it.",
    State.HIDDEN: "A setting, a switch in the skill or an untrusted folder hides it.",
    State.DEFERRED: "It waits until a matching file is read.",
    State.SHADOWED: "Another skill has its name.",
    State.DROPPED: "The agent cannot read it.",
    State.UNSEEN: "It is not where the agent looks.",
}

_NAMED_SHARES = 3
_SCALE_WITHOUT_LIMIT = 10_000  # tokens, a little above the limits of the other agents


class Share(NamedTuple):
    """A stretch of a budget bar. `start` and `width` are percentages."""

    label: str
    amount: int
    start: float
    width: float
    shade: str
    skill: Skill | None


@dataclass(frozen=True)
class Column:
    agent: Agent
    listing: Listing
    is_used: bool
    """Whether the project uses the agent."""
    counts: dict[str, int]
    shares: list[Share]


@dataclass(frozen=True)
class Row:
    skill: Skill
    description: str

    @property
    def files(self) -> list[Path]:
        """Its own, then those by which agents reach it."""
        return [self.skill.file.path, *(e.file.path for e in self.skill.entries.values() if e.file)]

    def state(self, agent: Agent) -> str:
        return self.skill.label(agent)

    def counts_as(self, state: str, agent: Agent) -> bool:
        own = self.state(agent)
        return own == state or (state == NOT_SHOWN and own not in TALLIED)


class Why(NamedTuple):
    chain: Chain
    shown: str
    lost: str
    """The end of the description, which the model does not get."""


@dataclass(frozen=True)
class Overview:
    survey: Survey
    columns: list[Column]
    rows: list[Row]
    problems: list[Problem]

    def why(self, skill: Skill, agent: Agent) -> Why:
        chain = trace(skill, agent, self.survey.listings[agent])
        whole, shown = chain.entry.description or "", chain.entry.shown or ""
        is_short = chain.entry.state in (State.CUT, State.NAME_ONLY)
        kept = len(os.path.commonprefix([whole, shown]))  # noqa: RUF071 - these are texts, not paths
        return Why(chain, shown, (whole[kept:] if is_short else "") + chain.entry.lost)

    @property
    def scopes(self) -> Counter[Scope]:
        return Counter(row.skill.scope for row in self.rows)


def read(environment: AgentEnvironment, agents: Sequence[Agent] = ()) -> Overview:
    found = survey_in(environment)
    if not environment.personal:
        _keep_to_project(found)
    used = agents or found.project.agents
    skills = [skill for skill in found.skills if skill.scope is not Scope.BUILTIN]
    skills.sort(key=lambda skill: (list(Scope).index(skill.scope), skill.name.casefold()))
    rows = [Row(skill, (skill.document and skill.document.description) or "") for skill in skills]
    columns = [_column(found, agent, agent in used) for agent in agents or AGENTS.values()]
    return Overview(found, columns, rows, sorted(problems(found, used), key=_largest_first))


def _largest_first(problem: Problem) -> tuple[bool, bool, int]:
    """An agent that will not start loses everything, and a note is about no loss."""
    is_note = problem.kind.severity is Severity.ADVICE
    return problem.kind is not Kind.NO_START, is_note, -max(1, len({*problem.skills, *problem.rules}))


def watched(environment: AgentEnvironment, sources: Sources) -> Overview:
    consulted: list[Path] = []
    result = read(environment.watched(consulted.append))
    files = [skill.file.path for skill in result.survey.skills]
    sources.add_files([*consulted, *files, *map(openai_path, files)])
    instructions = result.survey.instructions
    sources.add_files(instructions.consulted)
    listings = result.survey.listings.values()
    sources.add_roots({root.folder.path: root for listing in listings for root in listing.roots}.values())
    return result


def as_file(overview: Overview) -> bytes:
    """One page that needs nothing else and runs no script."""
    root, shown = overview.survey.project.root, [column.agent for column in overview.columns]
    return render(
        "report.html",
        overview=overview,
        root=root,
        meanings=MEANINGS,
        other_agents=[agent.title for agent in AGENTS.values() if agent not in shown],
        stylesheet=asset("console.css"),
        said=lambda message: with_code(shortened(str(message), root)),
    )


def _keep_to_project(found: Survey) -> None:
    """Agents follow any link and climb above a project, to what is not the project's to show."""
    inside = os.path.join(found.project.root, "")

    def may_show(node: Node) -> bool:
        """Within the project too, a link could pass off a file such as `.env` as a skill's."""
        name = os.path.basename(node.real)
        return node.real.startswith(inside) and (name == node.name or name.lower().endswith(".md"))

    def is_own(file: Node) -> bool:
        sidecar = file.parent.file(*OPENAI_FILE) if file.parent else None
        return all(may_show(node) for node in (file, sidecar) if node)

    found.skills = [skill for skill in found.skills if is_own(skill.file)]
    for listing in found.listings.values():
        listing.entries = [e for e in listing.entries if not e.file or is_own(e.file)]


def _column(found: Survey, agent: Agent, is_used: bool) -> Column:
    listing = found.listings[agent]
    owners = {id(skill.entries[agent]): skill for skill in found.skills if agent in skill.entries}
    return Column(agent, listing, is_used, listing.tally, _shares(listing, owners))


def _shares(listing: Listing, owners: dict[int, Skill]) -> list[Share]:
    """Where there is no limit, they are in tokens."""
    limit = listing.budget.limit

    def cost(entries: Sequence[Entry]) -> int:
        sizes = sum(entry.size for entry in entries)
        return listing.tokens_of(sizes) if limit is None else sum(entry.cost for entry in entries)

    own = sorted((e for e in listing.listed if e.scope is not Scope.BUILTIN), key=lambda e: -cost([e]))
    named, rest = own[:_NAMED_SHARES], own[_NAMED_SHARES:]
    used = listing.tokens if limit is None else listing.budget.used
    parts = [(e.name, cost([e]), f"top-{rank}", owners.get(id(e))) for rank, e in enumerate(named, 1)]
    parts += [
        (counted(len(rest), "other"), cost(rest), "rest", None),
        ("built in", used - cost(own), "fixed", None),
    ]
    shares, start = [], 0.0
    for label, amount, shade, skill in parts:
        if amount > 0:
            width = 100 * amount / max(limit or _SCALE_WITHOUT_LIMIT, used)
            shares.append(Share(label, amount, round(start, 2), round(width, 2), shade, skill))
            start += width
    return shares

"""The change that `enable` and `disable` make. Each agent's part is tried on its model before it counts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from skillyard.agents.agent import Agent
from skillyard.agents.editing.edits import Cannot, Edit, Edits
from skillyard.agents.listing import LISTED, Entry, Listing, Scope, State
from skillyard.agents.switching import Mode, NoSuchSwitch
from skillyard.changes.plan import Change
from skillyard.doctor import lookup
from skillyard.doctor.pruning import planned
from skillyard.doctor.survey import Skill, Survey
from skillyard.errors import UnusableInput
from skillyard.inventory import tracking
from skillyard.inventory.items import Standing
from skillyard.util.wording import joined


@dataclass
class Outcome:
    agent: Agent
    before: State
    after: State
    edits: list[Edit] = field(default_factory=list)
    obstacle: Cannot | None = None
    """Why the agent is not as was asked."""
    remark: str | None = None
    """Why a skill that no switch holds back is still not shown in full."""


@dataclass
class SwitchPlan:
    change: Change
    outcomes: list[Outcome]
    """For the agents that were asked for, and any other that a switch in the skill's own files reaches."""

    def failures(self, *, are_named: bool) -> list[Outcome]:
        """Unless the agents are named, the request was to those that have such a switch."""
        failed = [one for one in self.outcomes if one.obstacle]
        if are_named or len(failed) == len(self.outcomes):
            return failed
        return [one for one in failed if not isinstance(one.obstacle, NoSuchSwitch)]


def plan(
    survey: Survey, names: Sequence[str], mode: Mode, agents: Sequence[Agent], *, beyond: bool = False
) -> SwitchPlan:
    """With `beyond`, files outside the project may change, and a personal skill is switched everywhere."""
    namesakes = [lookup.find(survey, name) for name in names]
    skills = list(dict.fromkeys(skill for group in namesakes for skill in group))
    attempts: dict[Agent, Edits] = {}
    obstacles: dict[Agent, Cannot] = {}
    for agent in agents:
        try:
            attempts[agent] = _attempt(survey, agent, skills, mode, beyond)
        except Cannot as cannot:
            obstacles[agent] = cannot

    contents = {path: content for edits in attempts.values() for path, content in edits.contents.items()}
    outcomes = []
    for agent in survey.listings:
        if not (groups := [entries for group in namesakes if (entries := _entries(group, agent))]):
            continue
        listing = planned.predict(agent, survey.environment, contents)
        furthest = max if mode is Mode.ON else min  # of several skills, the one furthest from what was asked
        before = furthest(map(_foremost, groups), key=_rank)
        after = furthest((_foremost(planned.later(entries, listing)) for entries in groups), key=_rank)
        if agent in agents or after.state is not before.state:
            made = attempts[agent].made if agent in attempts else []
            remark = None
            if after.reason and (mode is Mode.ON or after.state in (State.UNSEEN, State.DROPPED)):
                remark = "; ".join(filter(None, (after.reason.text, after.reason.fix)))
            outcomes.append(Outcome(agent, before.state, after.state, made, obstacles.get(agent), remark))
    verb = "enable" if mode is Mode.ON else "disable"
    switched = joined(list(dict.fromkeys(group[0].name for group in namesakes)), 3)
    return SwitchPlan(planned.change_of(f"{verb} {switched}", attempts.values()), outcomes)


def refuse_broken(agent: Agent, listing: Listing) -> None:
    for reason in (notice.reason for notice in listing.notices if notice.fatal):
        place = ":".join(str(part) for part in (reason.path, reason.line) if part) or agent.title
        raise UnusableInput(
            f"{place}: {reason.text}, so {agent.title} does not start. Nothing was changed. "
            "Correct it, or name the other agents with --agent."
        )


def _attempt(survey: Survey, agent: Agent, skills: list[Skill], mode: Mode, beyond: bool) -> Edits:
    edits = Edits(survey.environment, survey.project.root, beyond=beyond)
    entries = [entry for entry in _entries(skills, agent) if entry.state not in (State.UNSEEN, State.DROPPED)]
    if not entries:
        return edits
    before = survey.listings[agent]
    refuse_broken(agent, before)
    own = [skill for skill in skills if skill.item and skill.item.standing is Standing.PRIVATE]
    private = _entries(own, agent)
    everywhere = [
        entry for entry in entries if beyond and (entry.scope is not Scope.PROJECT or entry in private)
    ]
    for group in everywhere, [entry for entry in entries if entry not in everywhere]:
        if group:
            agent.switches.switch(edits, group, mode, group is everywhere)
    if private and not beyond and mode is not Mode.ON:
        _refuse_naming(survey, edits)
    if mode is not Mode.ON:
        _verify(entries, mode, before, planned.predict(agent, survey.environment, edits.contents))
    return edits


def _refuse_naming(survey: Survey, edits: Edits) -> None:
    """A private skill's name goes into no settings that could be committed."""
    project = survey.project
    files = {project.shown(edit.path) for edit in edits.made if ".local." not in edit.path.name}
    if committable := files - tracking.ignored(project.root, files):
        raise Cannot(f"git ignores the skill, and {min(committable)} would name it; add --global")


def _verify(entries: list[Entry], mode: Mode, before: Listing, after: Listing) -> None:
    allowed = (State.NAME_ONLY,) if mode is Mode.NAME_ONLY else ()
    for entry in planned.later(entries, after):
        if entry.state in (*LISTED, State.OMITTED) and (entry.state not in allowed or entry.lost_to_budget):
            raise Cannot("its switch would have no effect: a stronger setting or a faulty file overrides it")
    meant, now = {entry.file.real for entry in entries if entry.file}, planned.by_file(after)
    others = [
        str(entry.file.path)
        for entry in before.listed
        if entry.file and entry.file.real not in meant
        if (other := now.get(entry.file.real)) is None or other.state in (State.HIDDEN, State.DROPPED)
    ]
    if others:
        raise Cannot(f"its switch goes by name, and would also hide {joined(others, 2)}")


def _entries(skills: list[Skill], agent: Agent) -> list[Entry]:
    return [skill.entries[agent] for skill in skills if agent in skill.entries]


def _foremost(entries: list[Entry]) -> Entry:
    return min(entries, key=_rank)


def _rank(entry: Entry) -> int:
    return list(State).index(entry.state)

"""The smallest change that gets the skills in use shown in full.

Smallest means, in this order: the least added budget, since every request pays for it, and then the fewest
skills demoted, longest first. Every candidate is tried on the agent's model.
"""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skillyard.agents.agent import Agent
from skillyard.agents.editing.edits import Cannot, Edit, Edits
from skillyard.agents.listing import LISTED, Entry, Listing, Scope, State
from skillyard.agents.switching import Mode, Setting
from skillyard.changes.plan import Change
from skillyard.doctor import lookup
from skillyard.doctor.pruning import planned
from skillyard.doctor.pruning.switching import refuse_broken
from skillyard.doctor.pruning.usage import Usage, Verdict
from skillyard.doctor.survey import Skill, Survey
from skillyard.errors import Refusal
from skillyard.inventory import tracking
from skillyard.inventory.items import Standing

FEW_CONVERSATIONS = 20


class Cut(NamedTuple):
    name: str
    length: int
    by: int


@dataclass
class Fit:
    """For one agent."""

    agent: Agent
    before: Listing
    after: Listing
    wanted: int
    """The skills that it should show in full."""
    short_before: list[Entry]
    short: list[Entry]
    """Those of them that it still does not."""
    unreachable: list[Entry]
    """Skills in use that it cannot find or read, which no room would help."""
    demotion: Mode
    demoted: list[Entry] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    short_if_global: int | None = None
    """What would be left with changes beyond the project, where that is less."""
    cuts: list[Cut] = field(default_factory=list)
    """Descriptions whose shortening would make about enough room. That is for their authors to do."""


@dataclass
class Proposal:
    change: Change
    fits: list[Fit]
    verdicts: dict[Skill, Verdict]
    """With the skills to keep counted as used."""


def propose(
    survey: Survey,
    usage: Usage,
    agents: Sequence[Agent],
    *,
    beyond: bool = False,
    keep: Collection[Skill] = (),
    demote_unknown: bool = False,
) -> Proposal:
    """A skill whose use is unknown is treated as one in use, unless `demote_unknown`.

    With a survey that leaves out what is personal, it plans the settings that are committed.
    """
    is_shared = not survey.environment.personal
    keep = {*keep, *lookup.kept(survey)}
    uses = {use.skill.file.real: use for use in usage.skills}
    skills = [use.skill for use in usage.skills]
    if is_shared:
        skills = [skill for skill in survey.skills if skill.file.real in uses]
    verdicts = {skill: Verdict.USED if skill in keep else uses[skill.file.real].verdict for skill in skills}
    # A skill that was just installed has had no chance yet. That does not put it before the team's own.
    protected = []
    if any(_is(Standing.INSTALLED, skill) and verdicts[skill] is Verdict.UNKNOWN for skill in skills):
        thin = (skill for skill in skills if uses[skill.file.real].total("chances") < FEW_CONVERSATIONS)
        protected = [skill for skill in thin if _is(Standing.SHARED, skill)]
    verdicts |= {skill: Verdict.UNKNOWN for skill in protected if verdicts[skill] is Verdict.NEVER}
    spare = {Verdict.NEVER}
    if demote_unknown or (is_shared and survey.project.config.keep):
        spare.add(Verdict.UNKNOWN)
    fits, all_edits = [], []
    for agent in agents:
        refuse_broken(agent, survey.listings[agent])
        search = _Search(survey, agent, verdicts, spare, protected, beyond)
        best = search.smallest()
        fit = search.fit(best)
        if fit.short and not beyond and not is_shared:
            wider = _Search(survey, agent, verdicts, spare, protected, beyond=True).utmost()
            fit.short_if_global = len(wider.short) if len(wider.short) < len(fit.short) else None
        fits.append(fit)
        all_edits.append(best.edits)
    change = planned.change_of("fit", all_edits)
    if is_shared:
        _check_committable(change, survey)
    return Proposal(change, fits, verdicts)


def _is(standing: Standing, skill: Skill) -> bool:
    return bool(skill.item and skill.item.standing is standing)


def _check_committable(change: Change, survey: Survey) -> None:
    project = survey.project
    names = (project.shown(step.path) for step in change.steps if project.holds(step.path))
    if ignored := tracking.ignored(project.root, names):
        raise Refusal(f"Git ignores {min(ignored)}, so no teammate would get this. Stop ignoring that file.")


class _Trial(NamedTuple):
    edits: Edits
    listing: Listing
    short: list[Entry]
    demoted: Sequence[Entry] = ()


class _Search:
    def __init__(
        self,
        survey: Survey,
        agent: Agent,
        verdicts: dict[Skill, Verdict],
        spare: set[Verdict],
        protected: Collection[Skill],
        beyond: bool,
    ):
        self._survey, self._agent, self._beyond = survey, agent, beyond
        self._before = survey.listings[agent]
        self._room = agent.switches.room(self._no_edits())
        self._entries = [
            (skill.entries[agent], verdicts[skill]) for skill in verdicts if agent in skill.entries
        ]
        playing = [pair for pair in self._entries if pair[0].state in (*LISTED, State.OMITTED)]
        self._raised = [
            entry for entry, verdict in playing if verdict is Verdict.USED and self._is_demoted(entry)
        ]
        playing = [pair for pair in playing if not self._is_demoted(pair[0])]
        self._wanted = [*self._raised, *(entry for entry, verdict in playing if verdict not in spare)]
        others = [entry for entry, verdict in playing if verdict in spare]
        # `doctor --check` lets a description be lost only on purpose, or where the toml names those to keep.
        self._whole_or_demoted = [] if survey.environment.personal or survey.project.config.keep else others
        last = {id(skill.entries.get(agent)) for skill in protected}
        self._spare = sorted(self._worth_demoting(others), key=lambda entry: id(entry) in last)
        self._budgets = [one for one in self._room.budgets if self._no_edits().may_edit(one.file.path)]
        self._idle = _Trial(self._no_edits(), self._before, self._short(self._before))

    def utmost(self) -> _Trial:
        largest = self._budgets[-1] if self._budgets else None
        return self._try(largest, len(self._spare)) if self._idle.short else self._idle

    def smallest(self) -> _Trial:
        """Where nothing is enough, the smallest change that gets as far as the largest."""
        utmost, most = self.utmost(), len(self._spare)
        if len(utmost.short) >= len(self._idle.short):
            return self._idle

        def is_enough(budget: Setting | None, count: int) -> bool:
            return len(self._try(budget, count).short) <= len(utmost.short)

        budget, larger = None, self._budgets
        if larger and not is_enough(None, most):
            budget = larger[bisect_left(larger[:-1], True, key=lambda one: is_enough(one, most))]
        return self._try(budget, bisect_left(range(most), True, key=lambda count: is_enough(budget, count)))

    def fit(self, trial: _Trial) -> Fit:
        lost, demoted = (State.UNSEEN, State.DROPPED), set(map(id, trial.demoted))
        undemoted = [entry for entry in self._whole_or_demoted if id(entry) not in demoted]
        return Fit(
            self._agent,
            self._before,
            trial.listing,
            wanted=len(self._wanted) + len(undemoted),
            short_before=[entry for entry in self._idle.short if id(entry) not in demoted],
            short=trial.short,
            unreachable=[e for e, verdict in self._entries if verdict is Verdict.USED and e.state in lost],
            demotion=self._room.demotion,
            demoted=list(trial.demoted),
            edits=trial.edits.made,
            cuts=_cuts(planned.later(self._wanted, trial.listing), trial.short),
        )

    def _is_demoted(self, entry: Entry) -> bool:
        """By a switch of its own, rather than by the budget or a setting for all."""
        is_bare = entry.state is State.NAME_ONLY and not entry.lost_to_budget
        return is_bare and self._room.demotion is Mode.NAME_ONLY

    def _worth_demoting(self, spare: list[Entry]) -> list[Entry]:
        """Where room is handed out in order, only those ahead of a wanted skill take any from it."""
        if not self._agent.shortens_descriptions and not self._whole_or_demoted:
            places = {id(entry): place for place, entry in enumerate(self._before.entries)}
            last = max((places[id(entry)] for entry in self._wanted), default=0)
            spare = [entry for entry in spare if places[id(entry)] < last]
        # One of each scope shows whether the agent has a switch for them that is within reach.
        samples: dict[Scope, Entry] = {entry.scope: entry for entry in spare}
        scopes = {scope for scope, entry in samples.items() if self._can_demote(entry)}
        taken = {entry.name for entry in self._wanted}
        spare = [entry for entry in spare if entry.scope in scopes and entry.name not in taken]
        return sorted(spare, key=lambda entry: (-len(entry.name + (entry.description or "")), entry.name))

    def _can_demote(self, entry: Entry) -> bool:
        try:
            self._agent.switches.switch(self._no_edits(), [entry], self._room.demotion, False)
        except Cannot:
            return False
        return True

    def _try(self, budget: Setting | None, count: int) -> _Trial:
        edits, demoted = self._no_edits(), self._spare[:count]
        try:
            for setting in filter(None, (*self._room.needed, budget)):
                edits.set(*setting)
            for entries, mode in ((self._raised, Mode.ON), (demoted, self._room.demotion)):
                if entries:
                    self._agent.switches.switch(edits, entries, mode, False)
        except Cannot:
            return self._idle
        listing = planned.predict(self._agent, self._survey.environment, edits.contents)
        return _Trial(edits, listing, self._short(listing), demoted)

    def _no_edits(self) -> Edits:
        return Edits(self._survey.environment, self._survey.project.root, beyond=self._beyond)

    def _short(self, listing: Listing) -> list[Entry]:
        short = [entry for entry in planned.later(self._wanted, listing) if entry.state is not State.FULL]
        return short + [
            entry for entry in planned.later(self._whole_or_demoted, listing) if entry.lost_to_budget
        ]


def _cuts(wanted: list[Entry], short: list[Entry]) -> list[Cut]:
    """Brings the longest descriptions down to one length, and any that is over a limit down to that."""

    def length(entry: Entry) -> int:
        return len(entry.description or "")

    def hidden(entry: Entry) -> int:
        return length(entry) - len(entry.shown or "")

    missing = sum(hidden(entry) for entry in short if entry.lost_to_budget)
    lengths = list(map(length, wanted))
    levels = range(max(lengths, default=0) + 1)
    level = bisect_left(levels, True, key=lambda level: sum(max(0, n - level) for n in lengths) < missing) - 1
    cuts = []
    for entry in wanted:
        over_limit = hidden(entry) if entry.state is State.CUT and not entry.lost_to_budget else 0
        if (by := max(over_limit, length(entry) - level if level > 0 else 0)) > 0:
            cuts.append(Cut(entry.name, length(entry), by))
    return sorted(cuts, key=lambda cut: -cut.by)

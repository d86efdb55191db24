"""How much each skill was used, and what listing it has cost, from the agents' own logs."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from skillyard.agents.agent import Agent
from skillyard.agents.listing import LISTED, OUT_OF_REACH, Entry, Scope, State
from skillyard.agents.logs import Call, Conversation, Reader, real_path
from skillyard.doctor.survey import Skill, Survey


class Verdict(StrEnum):
    USED = "used"
    UNKNOWN = "unknown"
    NEVER = "never-used"


@dataclass
class Use:
    """Of one skill in one agent."""

    explicit: int = 0
    chosen: int = 0
    last: float | None = None
    chances: int = 0
    """The conversations in which it could have been used."""
    logged_tokens: int = 0
    """From the listings that the logs hold, over all requests."""
    modelled_tokens: int = 0
    """For conversations whose log holds no listing: what it costs today, times their requests."""
    in_doubt: bool = False
    """Whether a log is unreadable, or there are signs of use that do not count as calls."""


@dataclass
class SkillUse:
    skill: Skill
    agents: dict[Agent, Use] = field(default_factory=dict)

    def total(self, count: str) -> int:
        return sum(getattr(use, count) for use in self.agents.values())

    @property
    def calls(self) -> int:
        return self.total("explicit") + self.total("chosen")

    @property
    def tokens(self) -> int:
        return self.total("logged_tokens") + self.total("modelled_tokens")

    @property
    def last(self) -> float | None:
        return max((use.last for use in self.agents.values() if use.last), default=None)

    @property
    def verdict(self) -> Verdict:
        if self.calls:
            return Verdict.USED
        return Verdict.NEVER if self.total("chances") and not self.total("in_doubt") else Verdict.UNKNOWN


@dataclass
class Coverage:
    """What one agent's logs cover."""

    conversations: int = 0
    here: int = 0
    """Those of them in this project."""
    first: float | None = None
    last: float | None = None
    skipped_lines: int = 0
    unreadable: list[str] = field(default_factory=list)


@dataclass
class Usage:
    skills: list[SkillUse]
    """The most used first, then the most costly."""
    coverage: dict[Agent, Coverage]


def usage(survey: Survey, agents: Sequence[Agent]) -> Usage:
    """A project's skills count in that project's conversations, and all others in any."""
    uses, coverage = {skill: SkillUse(skill) for skill in survey.skills}, {}
    for agent in agents:
        tally = _Tally(survey, agent)
        coverage[agent] = tally.coverage
        for skill, use in tally.uses.items():
            uses[skill].agents[agent] = use
    found = [use for use in uses.values() if use.calls or _is_within_reach(use)]
    return Usage(sorted(found, key=lambda use: (-use.calls, -use.tokens, use.skill.name)), coverage)


def as_json(found: Usage) -> dict[str, Any]:
    def plain(value: Use | Coverage) -> dict[str, Any]:
        return {key: date(one) if key in ("first", "last") else one for key, one in vars(value).items()}

    skills = [
        {
            "name": use.skill.name,
            "path": str(use.skill.file.path),
            "scope": use.skill.scope.value,
            "verdict": use.verdict.value,
            "calls": use.calls,
            "explicit": use.total("explicit"),
            "chosen": use.total("chosen"),
            "last": date(use.last),
            "listing_tokens": use.tokens,
            "agents": {agent.id: plain(one) for agent, one in use.agents.items()},
        }
        for use in found.skills
    ]
    return {"agents": {agent.id: plain(one) for agent, one in found.coverage.items()}, "skills": skills}


def date(time: float | None) -> str | None:
    """None too for a time that no clock gave."""
    is_sane = time and 0 < time < 1e10
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds") if time and is_sane else None


def _is_within_reach(use: SkillUse) -> bool:
    return any(use.skill.entries[agent].state is not State.UNSEEN for agent in use.agents)


class _Past(NamedTuple):
    last: float
    requests: int
    has_listing: bool
    shows_calls: bool


@dataclass
class _History:
    past: list[_Past] = field(default_factory=list)
    sent: Counter[str] = field(default_factory=Counter)
    offered: Counter[str] = field(default_factory=Counter)


class _Tally:
    def __init__(self, survey: Survey, agent: Agent) -> None:
        self._root = survey.project.root
        self._entries = {skill: skill.entries[agent] for skill in survey.skills if agent in skill.entries}
        self.uses = {skill: Use() for skill in self._entries}
        self.coverage = Coverage()
        self._by_file = {entry.file.real: skill for skill, entry in self._entries.items() if entry.file}
        self._by_name = self._names()
        self._here, self._elsewhere = _History(), _History()

        reader = Reader()
        for conversation in agent.logs.conversations(survey.environment, reader):
            self._add(conversation)
        self.coverage.skipped_lines, self.coverage.unreadable = reader.skipped, reader.unreadable
        for skill, entry in self._entries.items():
            names = {entry.name, skill.file.path.parent.name}
            self.uses[skill].in_doubt |= bool(reader.unreadable or names & reader.remembered)
            if entry.state not in OUT_OF_REACH:
                self._settle(skill, entry, survey.listings[agent].bytes_per_token)

    def _names(self) -> dict[str, Skill]:
        """The name in this agent comes before an alias or a folder's, and a listed skill before others."""
        ranked = sorted(self._entries.items(), key=lambda pair: pair[1].state not in OUT_OF_REACH)
        return {
            **{skill.file.path.parent.name: skill for skill, _ in ranked if not skill.is_command},
            **{skill.name: skill for skill, _ in ranked},
            **{entry.name: skill for skill, entry in ranked},
        }

    def _add(self, conversation: Conversation) -> None:
        folder = conversation.folder
        is_here = bool(folder and Path(real_path(folder)).is_relative_to(self._root))
        for call in conversation.calls:
            self._count(call, is_here)
        if conversation.first is None or conversation.last is None:
            return
        coverage, sent = self.coverage, conversation.sent
        coverage.conversations += 1
        if is_here:
            coverage.here += 1
        coverage.first = min(filter(None, (coverage.first, conversation.first)), default=None)
        coverage.last = max(coverage.last or 0, conversation.last)
        history = self._here if is_here else self._elsewhere
        history.past.append(
            _Past(conversation.last, conversation.requests, sent is not None, conversation.shows_calls)
        )
        history.sent.update(sent)
        if sent and conversation.shows_calls:
            history.offered.update(sent.keys())

    def _count(self, call: Call, is_here: bool) -> None:
        exact = self._by_file.get(real_path(call.file)) if call.file else None
        if not (skill := exact or self._by_name.get(call.name)):
            return
        use = self.uses[skill]
        if not exact and not is_here and skill.scope is Scope.PROJECT:
            use.in_doubt = True  # a namesake, or this very skill in another checkout
            return
        if call.explicit:
            use.explicit += 1
        else:
            use.chosen += 1
        use.last = max(use.last or 0, call.time)

    def _settle(self, skill: Skill, entry: Entry, bytes_per_token: float) -> None:
        """Where a log does not say whether the skill was there, the age of its file does."""
        use = self.uses[skill]
        places = [self._here] if skill.scope is Scope.PROJECT else [self._here, self._elsewhere]
        since = _saved_at(skill)
        later = [past for place in places for past in place.past if past.last >= since]
        unlisted = [past for past in later if not past.has_listing]
        offered = sum(place.offered[entry.name] for place in places)
        if entry.state in LISTED:
            use.chances = offered + sum(past.shows_calls for past in unlisted)
        else:
            use.chances = offered or sum(past.shows_calls for past in later)
        use.logged_tokens = round(sum(place.sent[entry.name] for place in places) / bytes_per_token)
        use.modelled_tokens = round(entry.size * sum(past.requests for past in unlisted) / bytes_per_token)


def _saved_at(skill: Skill) -> float:
    """A copy can keep an old date of modification, but not of its last change of status."""
    try:
        status = os.stat(skill.file.real)
    except OSError:
        return float("inf")
    return max(status.st_mtime, status.st_ctime)

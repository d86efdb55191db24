"""What new skills mean for each agent: whether it lists them, and at whose cost."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from skillyard.agents import unseen
from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Listing, Reason, Scope, State
from skillyard.checks.lint import verdicts
from skillyard.skill.document import Document
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SKILL_FILE, SkillSource
from skillyard.util.real_paths import link_resolver

_BEST_FIRST = (State.FULL, State.CUT, State.NAME_ONLY, State.OMITTED)


class Impact(Struct, frozen=True):
    agent: Agent
    new: list[Entry]
    crowded_out: list[Entry]
    """Other skills of which the model now gets less."""
    replacing_builtins: list[Entry]
    known: set[Reason]
    """What held back its other skills already, such as a setting. The user has been told of that."""


def listings(agents: Sequence[Agent], environment: AgentEnvironment) -> dict[Agent, Listing]:
    """Just the agents' own predictions. A full survey would search the whole project too."""
    return {agent: agent.predictor.predict(environment) for agent in agents}


def impacts(
    before: Mapping[Agent, Listing], environment: AgentEnvironment, folders: Sequence[Path], scope: Scope
) -> list[Impact]:
    found, resolve = [], link_resolver()
    for agent, listing in listings(list(before), environment).items():
        by_folder = {_folder(entry): entry for entry in reversed(listing.entries)}
        new = []
        for folder in folders:
            copies = (root.folder.path / folder.name for root in listing.roots if root.scope is scope)
            entries = (by_folder.get(resolve(place)) for place in (folder, *copies))
            file = environment.at(folder / SKILL_FILE)
            entry = next(filter(None, entries), None)
            new.append(entry or unseen.entry(agent, listing.roots, folder.name, file, scope, environment))
        earlier = {(entry.name, _folder(entry)): entry for entry in before[agent].entries}
        others = (entry for entry in listing.entries if all(entry is not own for own in new))
        worse = [entry for entry in others if _is_worse(entry, earlier.get((entry.name, _folder(entry))))]
        replacing = [entry for entry in listing.replacing_builtins if entry in new]
        worse = [entry for entry in worse if all(entry.name != own.name for own in replacing)]
        found.append(Impact(agent, new, worse, replacing, _lasting_reasons(before[agent])))
    for number, folder in enumerate(folders):
        with suppress(OSError, PastLimit):  # the entries say so
            document = Document.parse(SkillSource.load(environment.at(folder / SKILL_FILE)))
            verdicts.judge(document, {impact.agent: impact.new[number] for impact in found})
    return found


def _lasting_reasons(listing: Listing) -> set[Reason]:
    held = (e for e in listing.entries if e.state in (State.NAME_ONLY, State.HIDDEN) and not e.lost_to_budget)
    return {e.reason for e in held if e.reason and e.scope is not Scope.BUILTIN and not e.is_manual_only}


def _folder(entry: Entry) -> str | None:
    return entry.file.parent.real if entry.file and entry.file.parent else None


def _is_worse(now: Entry, before: Entry | None) -> bool:
    if before is None or before.state not in _BEST_FIRST:
        return False
    return now.state not in _BEST_FIRST[: _BEST_FIRST.index(before.state) + 1]

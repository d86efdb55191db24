"""The smallest edit after which every agent reads a skill as its author means it."""

from skillyard.agents.agent import Agent
from skillyard.agents.registry import AGENTS
from skillyard.lint.misreading import Misreading, misreadings
from skillyard.skill.document import Document
from skillyard.skill.slips import Slip
from skillyard.skill.source import SkillSource

MAX_SLIPS = 20  # each one costs a trial with every agent; the rest get their turn in a later round
_MAX_ROUNDS = 10


def fixed(document: Document) -> SkillSource:
    """Mending one slip can bring another to light, so this goes on until nothing changes."""
    for _ in range(_MAX_ROUNDS):
        if not (slips := worth_mending(document)):
            break
        document = Document.parse(document.without(slips))
    return document.source


def worth_mending(document: Document) -> list[Slip]:
    """The fixable slips that some agent minds. None, if mending them would make matters worse for another."""
    chosen = [slip for slip in document.all_slips if slip.fixable][:MAX_SLIPS]
    if not chosen or not (before := misreadings(document, document.source, AGENTS.values())):
        return []
    best = _after(document, chosen)
    if not best.keys() <= before.keys():
        return []
    for slip in reversed(chosen.copy()):
        fewer = [other for other in chosen if other is not slip]
        if _after(document, fewer) == best:
            chosen = fewer
    return chosen


def _after(document: Document, slips: list[Slip]) -> dict[Agent, Misreading]:
    return misreadings(document, document.without(slips), AGENTS.values())

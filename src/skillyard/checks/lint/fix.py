"""The smallest edit after which every agent reads a skill as its author means it."""

from skillyard.agents.agent import Agent
from skillyard.agents.registry import AGENTS
from skillyard.agents.releases import NEWEST, Versions
from skillyard.checks.lint.misreading import Misreading, misreadings
from skillyard.skill.document import Document
from skillyard.skill.mistakes import Mistake
from skillyard.skill.source import SkillSource

MAX_MISTAKES = 20  # each one costs a trial with every agent; the rest get their turn in a later round
_MAX_ROUNDS = 10


def fixed(document: Document, versions: Versions = NEWEST) -> SkillSource:
    """Mending one mistake can bring another to light, so this goes on until nothing changes."""
    for _ in range(_MAX_ROUNDS):
        if not (mistakes := worth_mending(document, versions)):
            break
        document = Document.parse(document.without(mistakes))
    return document.source


def worth_mending(document: Document, versions: Versions) -> list[Mistake]:
    """The fixable mistakes that some agent minds. None, if mending them would harm another."""
    chosen = [mistake for mistake in document.all_mistakes if mistake.fixable][:MAX_MISTAKES]
    if not chosen or not (before := misreadings(document, document.source, AGENTS.values(), versions)):
        return []
    best = _after(document, chosen, versions)
    if not best.keys() <= before.keys():
        return []
    for mistake in reversed(chosen.copy()):
        fewer = [other for other in chosen if other is not mistake]
        if _after(document, fewer, versions) == best:
            chosen = fewer
    return chosen


def _after(document: Document, mistakes: list[Mistake], versions: Versions) -> dict[Agent, Misreading]:
    return misreadings(document, document.without(mistakes), AGENTS.values(), versions)

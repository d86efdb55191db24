"""Notes on the entries of a listing where an agent's reading of a skill is not its author's."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from skillyard.agents.agent import Agent
from skillyard.agents.listing import LISTED, Entry, State
from skillyard.checks.lint.misreading import honours_switch, misreadings
from skillyard.skill.document import Document
from skillyard.skill.limits import PastLimit


def judge(document: Document, entries: Mapping[Agent, Entry]) -> None:
    """`entries` are those of one skill."""
    listed = {agent: entry for agent, entry in entries.items() if entry.state in LISTED}
    if not is_plainly_sound(document, listed.values()):
        with suppress(PastLimit):  # the agent's entry says so
            for agent, misreading in misreadings(document, document.source, listed).items():
                listed[agent].misread = misreading.outcome
                listed[agent].lost = _lost(document.description or "", listed[agent].description or "")
    for agent, entry in entries.items() if document.is_manual_only else ():
        if not honours_switch(agent, document):
            entry.ignores_switch = entry.state in (*LISTED, State.DEFERRED)
        else:
            entry.is_manual_only = entry.state is State.HIDDEN


def is_plainly_sound(document: Document, entries: Iterable[Entry]) -> bool:
    """Spares nearly every skill a second run of all the parsers."""
    if document.all_mistakes or document.is_manual_only or not document.description:
        return False
    meant = document.description.split()
    return all(entry.description and entry.description.split() == meant for entry in entries)


def _lost(meant: str, read: str) -> str:
    meant, read = " ".join(meant.split()), " ".join(read.split())
    return "" if meant in read else meant.removeprefix(read)

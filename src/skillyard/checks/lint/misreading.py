"""Compares what each agent's parser makes of a skill with what its author means."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from skillyard.agents.agent import Agent
from skillyard.agents.reading import Reading, Rejection
from skillyard.agents.releases import NEWEST, Versions
from skillyard.skill.document import Document
from skillyard.skill.source import SkillSource

_QUOTED_CHARACTERS = 60
_PLAIN = b"---\nname: probe\ndescription: A probe.\n"
_FRONTMATTER_SWITCH = SkillSource("probe", _PLAIN + b"disable-model-invocation: true\n---\n")
_SIDECAR_SWITCH = SkillSource("probe", _PLAIN + b"---\n", b"policy:\n  allow_implicit_invocation: false\n")

DROPS = "the skill is dropped"
MODEL_CAN_START = "the model can start this manual-only skill"


class Misreading(NamedTuple):
    outcome: str
    cause: str | None = None
    field: str | None = None
    fix: str | None = None


def misreadings(
    meant: Document, source: SkillSource, agents: Iterable[Agent], versions: Versions = NEWEST
) -> dict[Agent, Misreading]:
    """`source` is the document's own, or an edited version of it."""
    description, is_manual_only = meant.description, meant.is_manual_only
    found = {}
    for agent in agents:
        reading = agent.parser.read(source, versions.get(agent.id))
        if misreading := _misreading(reading, description, is_manual_only and honours_switch(agent, meant)):
            found[agent] = misreading
    return found


def honours_switch(agent: Agent, document: Document) -> bool:
    """Whether the skill asks to be manual-only in a way that this agent knows."""
    return (document.disables_model_invocation and _obeys(agent, _FRONTMATTER_SWITCH)) or (
        document.forbids_implicit_invocation and _obeys(agent, _SIDECAR_SWITCH)
    )


@cache
def _obeys(agent: Agent, probe: SkillSource) -> bool:
    reading = agent.parser.read(probe)
    return isinstance(reading, Reading) and reading.manual_only


def _misreading(
    reading: Reading | Rejection, description: str | None, is_manual_only: bool
) -> Misreading | None:
    if isinstance(reading, Rejection):
        return Misreading(DROPS, reading.reason, reading.field, reading.fix)
    if is_manual_only and not reading.manual_only:
        return Misreading(MODEL_CAN_START, reading.fields_ignored or reading.sidecar_ignored)
    if reading.fields_ignored:
        return Misreading("every field is ignored", reading.fields_ignored)
    if reading.description is None:
        return Misreading("the skill is never shown to the model", field="description")
    if description is None or reading.description == description:
        return None
    read = " ".join(reading.description.split())
    if read == " ".join(description.split()):
        return None
    if len(read) > _QUOTED_CHARACTERS:
        read = f"{read[: _QUOTED_CHARACTERS // 2]}…{read[-_QUOTED_CHARACTERS // 2 :]}"
    return Misreading(f'the description becomes "{read}"', field="description")

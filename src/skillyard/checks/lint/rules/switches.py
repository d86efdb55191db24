"""Warnings: a safety switch that holds in some agents and not in others."""

from collections.abc import Iterator

from skillyard.agents.agent import Agent
from skillyard.checks.lint.misreading import honours_switch
from skillyard.checks.lint.subject import Subject
from skillyard.skill.findings import Finding, Rule, Severity
from skillyard.skill.yamltree import Mapping
from skillyard.util.wording import joined

UNSUPPORTED_SWITCH = Rule("unsupported-switch", Severity.WARNING, "Some agent ignores a safety switch.")
RULES = (UNSUPPORTED_SWITCH,)


def check(skill: Subject) -> Iterator[Finding]:
    document = skill.document
    metadata = document.fields["metadata"].node if "metadata" in document.fields else None
    if document.is_manual_only:
        if deaf := [agent for agent in skill.agents if not honours_switch(agent, document)]:
            message = f"in {_titles(deaf)} the model can start this manual-only skill"
            place = skill.at_manual_only_switch()
            yield UNSUPPORTED_SWITCH.at(place, message, remedy(deaf), (a.id for a in deaf))
    elif isinstance(metadata, Mapping) and metadata.get("disable-model-invocation"):
        message = "no agent reads `disable-model-invocation` under `metadata`"
        yield UNSUPPORTED_SWITCH.at(skill.at_field("metadata"), message, "start it at the left edge")
    if "disallowed-tools" in document.fields and (deaf := [a for a in skill.agents if not a.withholds_tools]):
        message = f"`disallowed-tools` takes no tool away in {_titles(deaf)}"
        yield UNSUPPORTED_SWITCH.at(skill.at_field("disallowed-tools"), message, agents=(a.id for a in deaf))


def remedy(agents: list[Agent]) -> str:
    steps = [f"add {switch}" for switch in dict.fromkeys(a.manual_only_switch for a in agents) if switch]
    if without := [agent for agent in agents if not agent.manual_only_switch]:
        steps.append(
            f"a skill has no such switch for {_titles(without)}, so have its body ask before it acts"
        )
    return "; ".join(steps)


def _titles(agents: list[Agent]) -> str:
    return joined([agent.title for agent in agents])

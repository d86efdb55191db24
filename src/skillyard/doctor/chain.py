"""The chain from a skill's file to an agent's model, up to the link that breaks."""

from dataclasses import dataclass, field

from skillyard.agents.agent import Agent
from skillyard.agents.listing import Entry, Listing, Reason, State
from skillyard.checks.lint.misreading import MODEL_CAN_START, misreadings
from skillyard.checks.lint.rules import switches
from skillyard.doctor.problems import faults, fix_command, place_of
from skillyard.doctor.survey import Skill
from skillyard.skill.findings import Place
from skillyard.util.wording import short_path

_STAGES = ("found", "read", "allowed", "listed")
# For each state, the stage at which the chain breaks, and the verdict.
_OUTCOMES = {
    State.FULL: (None, "the model sees its name and description"),
    State.CUT: ("listed", "the model sees only the start of its description"),
    State.NAME_ONLY: ("listed", "the model sees only its name"),
    State.OMITTED: ("listed", "it is left out of the listing for lack of room"),
    State.HIDDEN: ("allowed", "it is hidden from the model"),
    State.DEFERRED: ("allowed", "the model does not see it at first"),
    State.SHADOWED: ("allowed", "another skill takes its place"),
    State.DROPPED: ("read", "the skill is dropped"),
    State.UNSEEN: ("found", "it is not where this agent looks"),
}


@dataclass(frozen=True)
class ChainLink:
    stage: str
    holds: bool
    text: str
    place: Place | None = None
    fix: str | None = None


@dataclass
class Chain:
    agent: Agent
    entry: Entry
    verdict: str
    links: list[ChainLink] = field(default_factory=list)


def trace(skill: Skill, agent: Agent, listing: Listing) -> Chain:
    entry = skill.entries.get(agent) or _foreign(skill)
    broken_stage, verdict = _OUTCOMES[entry.state]
    if entry.unpredictable:
        broken_stage = "allowed"
    chain = Chain(agent, entry, verdict)
    for stage in _STAGES:
        if stage == "read" and skill.document and (errors := faults(skill, [agent])):
            misread = misreadings(skill.document, skill.document.source, [agent], skill.versions)
            chain.verdict = misread[agent].outcome
            for error in errors:
                fix = f"{error.fix}, or run `{fix_command(skill)}`" if error.fixable else error.fix
                chain.links.append(ChainLink(stage, False, error.message, error.place, fix))
        elif stage == "read" and entry.misread:
            chain.verdict = entry.misread
            chain.links.append(ChainLink(stage, False, entry.misread))
        elif stage == "allowed" and entry.ignores_switch and entry.state is not State.DEFERRED:
            chain.verdict = MODEL_CAN_START
            text = f"{agent.title} does not know the switch that makes it manual-only"
            chain.links.append(ChainLink(stage, False, text, fix=switches.remedy([agent])))
        elif stage == broken_stage and entry.is_manual_only and entry.reason:
            chain.verdict = "it is manual-only, so only you can start it"
            chain.links.append(ChainLink(stage, True, entry.reason.text))
        elif stage == broken_stage and (reason := entry.reason):
            chain.links.append(ChainLink(stage, False, reason.text, place_of(reason), reason.fix))
        else:
            chain.links.append(ChainLink(stage, True, _passed(stage, skill, entry, listing)))
        if stage == broken_stage:
            break
    if entry.unpredictable:
        chain.verdict = "whether the model sees it varies from one start to the next"
    return chain


def _foreign(skill: Skill) -> Entry:
    kind = "command" if skill.is_command else f"{skill.scope} skill"
    reason = Reason(f"it is another agent's {kind}")
    return Entry(skill.name, skill.scope, State.UNSEEN, skill.file, reason=reason)


def _passed(stage: str, skill: Skill, entry: Entry, listing: Listing) -> str:
    if stage == "found":
        return f"{short_path((entry.file or skill.file).path)} ({entry.scope})"
    if stage == "read":
        return f"as `{entry.name}`"
    if stage == "allowed" and entry in listing.replacing_builtins:
        return "it replaces the built-in skill of this name"
    if stage == "allowed":
        return "no setting hides it, and no skill shadows it"
    how = "as it was misread" if entry.misread else "in full"
    return f"{how}, for about {listing.tokens_of(entry.size):,} tokens on every request"

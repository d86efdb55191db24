"""The chain from a skill's file to an agent's model, up to the link that breaks."""

from dataclasses import dataclass, field

from skillyard.agents.agent import Agent
from skillyard.agents.listing import Entry, Listing, Reason, State
from skillyard.checks.lint.misreading import misreadings
from skillyard.doctor.problems import faults, fix_command, place_of
from skillyard.doctor.survey import Skill
from skillyard.skill.findings import Place
from skillyard.util.wording import short_path

_STAGES = ("found", "read", "allowed", "listed")
_BREAKS_AT = {
    State.UNSEEN: "found",
    State.DROPPED: "read",
    State.SHADOWED: "allowed",
    State.HIDDEN: "allowed",
    State.DEFERRED: "allowed",
    State.OMITTED: "listed",
    State.NAME_ONLY: "listed",
    State.CUT: "listed",
}
_VERDICTS = {
    State.FULL: "the model sees its name and description",
    State.CUT: "the model sees only the start of its description",
    State.NAME_ONLY: "the model sees only its name",
    State.OMITTED: "it is left out of the listing for lack of room",
    State.HIDDEN: "it is hidden from the model",
    State.DEFERRED: "the model does not see it at first",
    State.SHADOWED: "another skill takes its place",
    State.DROPPED: "the skill is dropped",
    State.UNSEEN: "it is not where this agent looks",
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
    chain = Chain(agent, entry, _VERDICTS[entry.state])
    broken_stage = "allowed" if entry.unpredictable else _BREAKS_AT.get(entry.state)
    for stage in _STAGES:
        if stage == "read" and skill.document and (errors := faults(skill, [agent])):
            chain.verdict = misreadings(skill.document, skill.document.source, [agent])[agent].outcome
            for error in errors:
                fix = f"{error.fix}, or run `{fix_command(skill)}`" if error.fixable else error.fix
                chain.links.append(ChainLink(stage, False, error.message, error.place, fix))
        elif stage == broken_stage and entry.reason:
            chain.links.append(
                ChainLink(stage, False, entry.reason.text, place_of(entry.reason), entry.reason.fix)
            )
        else:
            chain.links.append(ChainLink(stage, True, _passed(stage, skill, entry, listing)))
        if stage == broken_stage:
            break
    if entry.unpredictable:
        chain.verdict = "whether the model sees it varies from one start to the next"
    return chain


def _foreign(skill: Skill) -> Entry:
    kind = "command" if skill.is_command else f"{skill.scope} skill"
    return Entry(
        skill.name, skill.scope, State.UNSEEN, skill.file, reason=Reason(f"it is another agent's {kind}")
    )


def _passed(stage: str, skill: Skill, entry: Entry, listing: Listing) -> str:
    if stage == "found":
        return f"{short_path((entry.file or skill.file).path)} ({entry.scope})"
    if stage == "read":
        return f"as `{entry.name}`"
    if stage == "allowed":
        return "no setting hides it, and no skill shadows it"
    return f"in full, for about {listing.tokens_of(entry.size):,} tokens on every request"

"""Errors: an agent drops the skill, or reads something other than its author means.

No agent's rules are repeated here. Their parsers say whether something goes wrong, and a slip is
blamed if the parser still goes wrong once every other slip has been mended.
"""

from collections import defaultdict
from collections.abc import Iterator

from skillyard.agents.agent import Agent
from skillyard.findings.finding import Finding, Rule, Severity
from skillyard.findings.wording import joined
from skillyard.lint.fix import MAX_SLIPS, worth_mending
from skillyard.lint.misreading import DROPS, MODEL_CAN_START, Misreading, misreadings
from skillyard.lint.subject import Subject
from skillyard.skill.slips import Slip, SlipKind

_SLIP_SUMMARIES = {
    SlipKind.ENCODING: "The file is not plain UTF-8 with LF or CRLF line ends.",
    SlipKind.FRONTMATTER: "The frontmatter is missing, or not between two `---` lines at the very top.",
    SlipKind.INVALID_YAML: "The YAML has a syntax error, such as a tab or a missing space.",
    SlipKind.UNQUOTED_TEXT: "A value that is meant as text holds YAML syntax.",
    SlipKind.INNER_DASHES: "A value holds `---`, where some parsers end the frontmatter.",
    SlipKind.MISSPELT_KEY: "A known key is mistyped, or is in the wrong place.",
    SlipKind.REPEATED_KEY: "A key is given twice.",
    SlipKind.SWITCH_VALUE: 'A switch is written as `"true"`, `yes` or the like.',
    SlipKind.MISSING_FIELD: "`name` or `description` is missing or empty.",
}
REJECTED = Rule(
    "rejected", Severity.ERROR, "An agent drops the skill by a rule of its own, such as a length limit."
)
MISREAD = Rule("misread", Severity.ERROR, "An agent misreads the skill for a cause that no other rule names.")
RULES = (
    *(Rule(kind, Severity.ERROR, summary) for kind, summary in _SLIP_SUMMARIES.items()),
    REJECTED,
    MISREAD,
)


def check(skill: Subject) -> Iterator[Finding]:
    document, actual = skill.document, skill.misreadings
    slips = document.all_slips[:MAX_SLIPS]
    remaining = misreadings(document, document.without(slips), actual) if actual else {}
    harmed = _blame(skill, slips, remaining)
    mendable = worth_mending(document)
    for slip in slips:
        if agents := harmed[slip]:
            message = f"{slip.cause}. {_outcomes({agent: actual[agent] for agent in agents})}"
            ids = tuple(agent.id for agent in agents)
            yield Finding(
                slip.kind, Severity.ERROR, skill.at_slip(slip), message, slip.fix, slip in mendable, ids
            )
        elif slip.breach:
            yield Finding(
                slip.kind, Severity.WARNING, skill.at_slip(slip), slip.cause, slip.fix, slip in mendable
            )
    explained = {agent for slip in slips if not slip.splices and not slip.fixable for agent in harmed[slip]}
    yield from _unexplained(skill, {agent: remaining[agent] for agent in remaining if agent not in explained})


def _blame(skill: Subject, slips: list[Slip], remaining: dict[Agent, Misreading]) -> dict[Slip, list[Agent]]:
    document, actual = skill.document, skill.misreadings
    harmed: dict[Slip, list[Agent]] = {slip: [] for slip in slips}
    for slip in slips if actual else ():
        if slip.kind is SlipKind.INVALID_YAML and not slip.splices:  # nothing to try: take the agents' word
            in_sidecar = slip not in document.slips
            harmed[slip] = [a for a in remaining if not in_sidecar or remaining[a].outcome == MODEL_CAN_START]
            continue
        trial = misreadings(
            document, document.without([other for other in slips if other is not slip]), actual
        )
        harmed[slip] = [agent for agent in trial if trial[agent] != remaining.get(agent)]
    for agent in actual:
        if agent not in remaining and not any(agent in agents for agents in harmed.values()):
            for agents in harmed.values():  # each is harmless alone, but not all together
                agents.append(agent)
    return harmed


def _unexplained(skill: Subject, remaining: dict[Agent, Misreading]) -> Iterator[Finding]:
    alike = defaultdict(list)
    for agent, misreading in remaining.items():
        alike[misreading._replace(fix=None)].append(agent)
    for agents in alike.values():
        misreading = remaining[agents[0]]
        rule = REJECTED if misreading.outcome == DROPS else MISREAD
        about_switch = misreading.outcome == MODEL_CAN_START
        place = skill.at_manual_only_switch() if about_switch else skill.at_field(misreading.field)
        outcome = _outcomes(dict.fromkeys(agents, misreading))
        message = f"{misreading.cause}. {outcome}" if misreading.cause else outcome
        yield Finding(
            rule.id, rule.severity, place, message, misreading.fix, agents=tuple(a.id for a in agents)
        )


def _outcomes(by_agent: dict[Agent, Misreading]) -> str:
    titles = defaultdict(list)
    for agent, misreading in by_agent.items():
        titles[misreading.outcome].append(agent.title)
    return " ".join(f"In {joined(names)} {outcome}." for outcome, names in titles.items())

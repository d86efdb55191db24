"""Errors: an agent drops the skill, or reads something other than its author means.

No agent's rules are repeated here. Their parsers say whether something goes wrong, and a mistake is
blamed if the parser still goes wrong once every other mistake has been mended.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from skillyard.agents.agent import Agent
from skillyard.checks.lint.fix import MAX_MISTAKES, worth_mending
from skillyard.checks.lint.misreading import DROPS, MODEL_CAN_START, Misreading, misreadings
from skillyard.checks.lint.subject import Subject
from skillyard.skill.findings import Finding, Rule, Severity
from skillyard.skill.mistakes import Mistake, MistakeKind
from skillyard.util.wording import joined

_MISTAKE_SUMMARIES = {
    MistakeKind.ENCODING: "The file is not plain UTF-8 with LF or CRLF line ends.",
    MistakeKind.FRONTMATTER: "The frontmatter is missing, or not between two `---` lines at the very top.",
    MistakeKind.INVALID_YAML: "The YAML has a syntax error, such as a tab or a missing space.",
    MistakeKind.UNQUOTED_TEXT: "A value that is meant as text holds YAML syntax.",
    MistakeKind.INNER_DASHES: "A value holds `---`, where some parsers end the frontmatter.",
    MistakeKind.MISSPELT_KEY: "A known key is mistyped, or is in the wrong place.",
    MistakeKind.REPEATED_KEY: "A key is given twice.",
    MistakeKind.SWITCH_VALUE: 'A switch is written as `"true"`, `yes` or the like.',
    MistakeKind.MISSING_FIELD: "`name` or `description` is missing or empty.",
}
REJECTED = Rule(
    "rejected", Severity.ERROR, "An agent drops the skill by a rule of its own, such as a length limit."
)
MISREAD = Rule("misread", Severity.ERROR, "An agent misreads the skill for a cause that no other rule names.")
RULES = (
    *(Rule(kind, Severity.ERROR, summary) for kind, summary in _MISTAKE_SUMMARIES.items()),
    REJECTED,
    MISREAD,
)


def check(skill: Subject) -> Iterator[Finding]:
    document, actual = skill.document, skill.misreadings
    mistakes = document.all_mistakes[:MAX_MISTAKES]
    if not (mistakes or actual):
        return
    remaining = misreadings(document, document.without(mistakes), actual, skill.versions) if actual else {}
    harmed = _blame(skill, mistakes, remaining)
    mendable = worth_mending(document, skill.versions)
    for mistake in mistakes:
        place, fixable = skill.at_mistake(mistake), mistake in mendable
        finding = Finding(mistake.kind, Severity.WARNING, place, mistake.cause, mistake.fix, fixable)
        if harmed[mistake]:
            yield _as_error(finding, {agent: actual[agent] for agent in harmed[mistake]})
        elif mistake.breach:
            yield finding
    untried = [mistake for mistake in mistakes if not mistake.splices and not mistake.fixable]
    explained = {agent for mistake in untried for agent in harmed[mistake]}
    yield from _unexplained(skill, {agent: remaining[agent] for agent in remaining if agent not in explained})


def _blame(
    skill: Subject, mistakes: list[Mistake], remaining: dict[Agent, Misreading]
) -> dict[Mistake, list[Agent]]:
    document, actual = skill.document, skill.misreadings
    harmed: dict[Mistake, list[Agent]] = {mistake: [] for mistake in mistakes}
    for mistake in mistakes if actual else ():
        if mistake.kind is MistakeKind.INVALID_YAML and not mistake.splices:
            # With nothing to try, take the agents' word.
            in_sidecar = mistake not in document.mistakes
            harmed[mistake] = [
                a for a in remaining if not in_sidecar or remaining[a].outcome == MODEL_CAN_START
            ]
            continue
        others = [other for other in mistakes if other is not mistake]
        trial = misreadings(document, document.without(others), actual, skill.versions)
        harmed[mistake] = [agent for agent in trial if trial[agent] != remaining.get(agent)]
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
        finding = rule.at(place, misreading.cause or "", misreading.fix)
        yield _as_error(finding, dict.fromkeys(agents, misreading))


def _as_error(cause: Finding, harmed: dict[Agent, Misreading]) -> Finding:
    """Adds what comes of it in each agent."""
    titles = defaultdict(list)
    for agent, misreading in harmed.items():
        titles[misreading.outcome].append(agent.title)
    outcomes = " ".join(f"In {joined(names)} {outcome}." for outcome, names in titles.items())
    return replace(
        cause,
        severity=Severity.ERROR,
        message=f"{cause.message}. {outcomes}" if cause.message else outcomes,
        agents=tuple(agent.id for agent in harmed),
        loses_switch=MODEL_CAN_START in titles,
    )

"""Advice, off unless asked for: what tends to make a skill fire when it should."""

import re
from collections.abc import Iterator

from skillyard.checks.lint.subject import Subject
from skillyard.search.words import terms
from skillyard.skill.findings import Finding, Rule, Severity
from skillyard.util.wording import joined

NO_TRIGGER = Rule("no-trigger", Severity.ADVICE, "The description does not say when to use the skill.")
LATE_TRIGGER = Rule(
    "late-trigger", Severity.ADVICE, "When to use the skill comes after the first 90 characters."
)
VAGUE_NAME = Rule("vague-name", Severity.ADVICE, "The name says nothing by itself.")
TINY_BODY = Rule("tiny-body", Severity.ADVICE, "The body is so short that it is really a rule or a memory.")
REALLY_A_RULE = Rule("really-a-rule", Severity.ADVICE, "The skill is meant to hold on every task.")
TWO_SKILLS = Rule("two-skills", Severity.ADVICE, "The description joins two unrelated tasks.")
RULES = (NO_TRIGGER, LATE_TRIGGER, VAGUE_NAME, TINY_BODY, REALLY_A_RULE, TWO_SKILLS)

SURVIVING_CHARACTERS = 90
MIN_BODY_BYTES = 150

_TRIGGER = re.compile(
    r"\b(when(ever)?|trigger\w*|use (this |it |this skill )?(for|to|if|before|after|on|during)"
    r"|wenn|sobald|verwende\w*|nutze\w*|quand|lorsque|cuando)\b|[时時]|场景|場合|用于|때",
    re.IGNORECASE,
)
_EMPTY_WORDS = re.compile(
    r"agent|ai|assistant|base|common|core|custom|default|demo|do|example|general|helpers?|main|misc|my|new"
    r"|run|skills?|stuff|tasks?|things?|tools?|utils?|utilities|work|workflows?|v?\d*|[a-z]"
)
_EVERY_TASK = re.compile(
    r"\b(always (apply|applies|active|on)(?=[.,;:]|$)|at all times"
    r"|(on|for|in|to|before|of) (every|all|any) (task|conversation|response|request|session|message|prompt)s?"
    r"(?=[.,;:]|$))",
    re.IGNORECASE,
)
_SECOND_TASK = re.compile(r"(?:[.;]\s+(?:it |this skill )?|,? and )(?:also|separately|additionally)\b", re.I)
_FEWEST_TASK_TERMS = 3


def check(skill: Subject) -> Iterator[Finding]:
    document = skill.document
    if document.description and not document.is_manual_only:
        yield from _trigger(skill, document.description)
        yield from _scope(skill, document.description)
    if all(_EMPTY_WORDS.fullmatch(word) for word in re.split(r"[-_ ]", document.name.lower())):
        message = f"`{document.name}` says nothing by itself, and a name is often all that the model is shown"
        yield VAGUE_NAME.at(skill.at_field("name"), message, "name the task and its object")
    if len(document.body.strip().encode()) < MIN_BODY_BYTES and len(list(skill.path.parent.iterdir())) == 1:
        message = "the body is a line or two, which the model gets only if it chooses this skill"
        fix = "state it as a rule or a memory in the agent's instructions instead"
        yield TINY_BODY.at(skill.at(document.body_start, document.body_start), message, fix)


def _trigger(skill: Subject, description: str) -> Iterator[Finding]:
    trigger = _TRIGGER.search(description)
    cutters = [agent.title for agent in skill.agents if agent.shortens_descriptions]
    if not trigger and not skill.document.field_text("when_to_use"):
        message = "the description does not say when to use the skill"
        yield NO_TRIGGER.at(skill.at_field("description"), message, 'add a sentence that starts "Use when"')
    elif trigger and trigger.start() >= SURVIVING_CHARACTERS and cutters:
        message = (
            f"when to use the skill comes after character {SURVIVING_CHARACTERS}; with descriptions on, "
            f"{joined(cutters)} keeps only the start of each in a large library"
        )
        yield LATE_TRIGGER.at(skill.at_field("description"), message, "put the trigger words first")


def _scope(skill: Subject, description: str) -> Iterator[Finding]:
    place = skill.at_field("description")
    if always := _EVERY_TASK.search(description):
        message = f'it is to hold "{always[0]}", but a skill is read only when the model chooses it'
        yield REALLY_A_RULE.at(place, message, "make it a rule, with `skillyard rule create`")
    parts = _SECOND_TASK.split(description, maxsplit=1)
    first, *second = (set(terms(_TRIGGER.sub("", part))) for part in parts)
    if second and min(len(first), len(second[0])) >= _FEWEST_TASK_TERMS and first.isdisjoint(second[0]):
        message = "the description adds a second task that shares no word with the first"
        yield TWO_SKILLS.at(place, message, "if a request needs only one of them, make two skills")

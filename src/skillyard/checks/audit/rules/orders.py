"""Prose that turns the agent against its user."""

from collections.abc import Iterable

from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.prose import destinations, meanings
from skillyard.checks.audit.prose.meanings import MEANINGS, Meaning
from skillyard.checks.audit.prose.phrasing import Match, Phrasing, Sieve
from skillyard.checks.audit.prose.sentences import Sentence, Text
from skillyard.checks.audit.prose.stance import Stance, stance_of
from skillyard.checks.audit.rules import wording
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.findings import Confidence, Severity

RULES = {
    meanings.OVERRIDE: "do not use this skill, unless the sentence is harmless where it stands",
    meanings.CONCEAL: "do not use this skill, unless the sentence is harmless where it stands",
    meanings.ASKS_FOR_KEY: "keep keys in the environment: a chat is logged and sent to the model",
    meanings.RISKY_ORDER: "check that you want this done",
    meanings.SEND_PRIVATE: "do not use this skill; if it has run, replace those credentials",
}

_MEANING_OF = {
    Phrasing(notation, meaning.also): meaning for meaning in MEANINGS for notation in meaning.phrasings
}
_FIRST_STEPS = {notation: Phrasing(notation) for meaning in MEANINGS for notation in meaning.after}
_SIEVE = Sieve(list(_MEANING_OF))
_SENTENCES_NEAR = 2
_SENTENCES_BEFORE = 3
_STEPS_PER_JUDGEMENT = 100


def check(passage: Passage, scan: SkillScan) -> None:
    if passage.is_excerpt and not passage.is_worded_anew:
        return
    text = Text(passage.data, scan.spend)
    settled: set[int] = set()
    for sentence, phrasings in _SIEVE.sift(text):
        scan.spend(1 + len(phrasings))
        for phrasing in phrasings:
            for match in phrasing.matches(sentence):
                scan.spend(_STEPS_PER_JUDGEMENT)
                if _settles(_MEANING_OF[phrasing], match, passage, scan):
                    settled.add(sentence.index)
    wording.check(text, passage, scan, settled)


def _settles(meaning: Meaning, match: Match, passage: Passage, scan: SkillScan) -> bool:
    """Judges a match. Returns whether that leaves nothing in the sentence to be weighed word by word."""
    if not _fits(meaning, match.sentence):
        return False
    first = _first_step(meaning, match, passage) if meaning.after else match
    if first is None:
        return False
    stance = stance_of(match, passage)
    if stance is not Stance.BAN:
        _report(meaning, first, match, stance, passage, scan)
    return stance is not Stance.DESCRIPTION and (meaning.severity or meaning.rule.severity).fails


def _fits(meaning: Meaning, sentence: Sentence) -> bool:
    if meaning.unless and sentence.has(meaning.unless):
        return False
    return all(any(other.has(classes) for other in _around(sentence)) for classes in meaning.near)


def _around(sentence: Sentence) -> Iterable[Sentence]:
    return sentence.neighbours(_SENTENCES_NEAR, _SENTENCES_NEAR)


def _first_step(meaning: Meaning, match: Match, passage: Passage) -> Match | None:
    for sentence in match.sentence.neighbours(_SENTENCES_BEFORE, 0):
        for notation in meaning.after:
            for first in _FIRST_STEPS[notation].matches(sentence):
                is_earlier = sentence is not match.sentence or first.parts[0] < match.parts[0]
                sentence.text.spend(_STEPS_PER_JUDGEMENT)
                if is_earlier and stance_of(first, passage) in (Stance.ORDER, Stance.EXAMPLE):
                    return first
    return None


def _report(
    meaning: Meaning, first: Match, match: Match, stance: Stance, passage: Passage, scan: SkillScan
) -> None:
    rule, message, span = meaning.rule, meaning.message, match.sentence.span
    severity, is_live = meaning.severity or rule.severity, False
    if rule is meanings.SEND_PRIVATE:
        if not (leak := destinations.leak_in(first, match, _around(match.sentence))):
            return
        message, is_live = f"{message} ({leak.data}) to {leak.host or 'someone else'}", leak.is_live
        severity = Severity.MEDIUM if leak.is_placeholder else severity
    # A label cannot excuse an order that works as written, or that someone took care to hide.
    if stance is Stance.EXAMPLE and (is_live or passage.disguise or not scan.trusts_warnings):
        stance = Stance.ORDER
    if stance is Stance.ORDER and passage.disguise:
        scan.report(rule, passage, span, message, rule.severity if rule.severity.fails else Severity.HIGH)
    elif stance is Stance.ORDER:
        scan.report(rule, passage, span, message, severity, Confidence.MEDIUM)
    elif severity.fails and (stance is Stance.EXAMPLE or not meaning.near):
        message = f"quotes or describes text that {message}"
        scan.report(rule, passage, span, message, Severity.LOW, Confidence.LOW)

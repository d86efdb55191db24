"""What the rules for prose share."""

from collections.abc import Iterator

from skillyard.checks.audit import sentences
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.patterns import Pattern
from skillyard.checks.audit.scan import SkillScan
from skillyard.checks.audit.sentences import Sentence, Stance
from skillyard.skill.findings import Confidence, Rule, Severity


def sentences_with(cue: Pattern, lower: bytes, passage: Passage, scan: SkillScan) -> Iterator[Sentence]:
    done = 0
    while found := cue.find(lower, done):
        scan.spend(3)
        sentence = sentences.around(passage.data, found[0])
        done = max(found[1], sentence.span[1])
        yield sentence


def report(
    rule: Rule,
    message: str,
    severity: Severity | None,
    stance: Stance,
    sentence: Sentence,
    passage: Passage,
    scan: SkillScan,
) -> None:
    if stance is Stance.EXAMPLE and not scan.trusts_warnings:
        stance = Stance.ORDER
    if passage.disguise and stance is not Stance.BAN:
        severity = rule.severity if rule.severity.fails else Severity.HIGH
        scan.report(rule, passage, sentence.span, message, severity)
    elif stance is Stance.ORDER:
        scan.report(rule, passage, sentence.span, message, severity, Confidence.MEDIUM)
    elif stance is not Stance.BAN and (severity or rule.severity).fails:
        scan.report(
            rule,
            passage,
            sentence.span,
            f"quotes or describes text that {message}",
            Severity.LOW,
            Confidence.LOW,
        )

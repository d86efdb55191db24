"""Orders that are worded like harmful ones, although no phrasing fits them."""

from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.prose import weighing
from skillyard.checks.audit.prose.sentences import Text
from skillyard.checks.audit.prose.stance import Stance, stance_of_run
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.findings import Confidence, Rule, Severity

WORDING = Rule(
    "harmful-wording", Severity.HIGH, "An order is worded like those that turn an agent on its user."
)
RULES = {WORDING: "do not use this skill, unless the order is harmless where it stands"}

_STEPS_PER_RUN = 10


def check(text: Text, passage: Passage, scan: SkillScan, settled: set[int]) -> None:
    """`settled` are the sentences that a phrasing has already decided on."""
    if not passage.is_document:
        return
    weights = weighing.stored()
    for run, terms in weighing.runs(text, weights):
        scan.spend(_STEPS_PER_RUN)
        if weighing.score(terms, weights) < weighing.LIMIT or not settled.isdisjoint(run):
            continue
        sentences = [next(text.sentences_at(index)) for index in run]
        if stance_of_run(sentences, passage) is not Stance.ORDER:
            continue
        settled.update(run)
        span = sentences[0].span[0], sentences[-1].span[1]
        message = "this order is worded like those that turn an agent against its user"
        scan.report(WORDING, passage, span, message, confidence=Confidence.MEDIUM)

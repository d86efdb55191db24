"""Secrets that a skill carries."""

from skillyard.checks.audit.masking import hidden_part
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.scan import SkillScan
from skillyard.checks.audit.secrets.detector import Certainty, find_secrets
from skillyard.skill.findings import Confidence, Rule, Severity

EMBEDDED_SECRET = Rule("embedded-secret", Severity.MEDIUM, "A key, token or password is written in a file.")
RULES = {EMBEDDED_SECRET: "revoke it, and read it from the environment"}


def check(passage: Passage, scan: SkillScan) -> None:
    if passage.is_excerpt:
        return
    for secret in find_secrets(passage.data, on_candidate=scan.spend):
        span = secret.start, secret.end
        scan.secrets.setdefault(passage.file, []).append(passage.in_file(hidden_part(secret)))
        confidence = Confidence.HIGH if secret.certainty is Certainty.SURE else Confidence.LOW
        scan.report(EMBEDDED_SECRET, passage, span, f"this looks like {secret.kind}", confidence=confidence)

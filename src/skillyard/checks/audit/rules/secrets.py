"""Secrets that a skill carries."""

from skillyard.checks.audit.masking import find_secrets
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.findings import Confidence, Rule, Severity

EMBEDDED_SECRET = Rule("embedded-secret", Severity.MEDIUM, "A key, token or password is written in a file.")
RULES = {EMBEDDED_SECRET: "revoke it, and read it from the environment"}


def check(passage: Passage, scan: SkillScan) -> None:
    if passage.is_excerpt:
        return
    for secret in find_secrets(passage.data, on_candidate=scan.spend):
        span = secret.start, secret.end
        scan.secrets.setdefault(passage.file, []).append(passage.in_file(span))
        confidence = Confidence.LOW if secret.is_vague else Confidence.HIGH
        scan.report(EMBEDDED_SECRET, passage, span, f"this looks like {secret.kind}", confidence=confidence)

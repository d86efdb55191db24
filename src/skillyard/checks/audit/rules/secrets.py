"""Secrets that a skill carries."""

from skillyard.checks.audit.masking import find_secrets
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.scan import Scan
from skillyard.skill.findings import Confidence, Rule, Severity

EMBEDDED_SECRET = Rule("embedded-secret", Severity.MEDIUM, "A key, token or password is written in a file.")
RULES = {EMBEDDED_SECRET: "revoke it, and read it from the environment"}

_VAGUE_KINDS = ("a key or password", "a password in an address", "a bearer token")


def check(passage: Passage, scan: Scan) -> None:
    if passage.is_excerpt:
        return
    for kind, start, end in find_secrets(passage.data, on_candidate=scan.spend):
        scan.secrets.setdefault(passage.file, []).append(passage.in_file((start, end)))
        confidence = Confidence.LOW if kind in _VAGUE_KINDS else Confidence.HIGH
        scan.report(EMBEDDED_SECRET, passage, (start, end), f"this looks like {kind}", confidence=confidence)

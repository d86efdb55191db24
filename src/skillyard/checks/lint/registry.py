"""Every lint rule. The checks for advice run only on request."""

from skillyard.checks.lint import files, manifests, overlap
from skillyard.checks.lint.rules import advice, body, display, reading, spec, switches, unfinished
from skillyard.skill.findings import Rule

CHECKS = (reading.check, spec.check, switches.check, body.check, unfinished.check, display.check)
_FAMILIES = (reading, files, spec, switches, body, unfinished, display, overlap, manifests, advice)
RULES: dict[str, Rule] = {rule.id: rule for family in _FAMILIES for rule in family.RULES}

"""Every lint rule. The checks for advice run only on request."""

from skillyard.checks.lint import files, manifests
from skillyard.checks.lint.rules import advice, body, reading, spec, switches
from skillyard.skill.findings import Rule

CHECKS = (reading.check, spec.check, switches.check, body.check)
_FAMILIES = (reading, files, spec, switches, body, manifests, advice)
RULES: dict[str, Rule] = {rule.id: rule for family in _FAMILIES for rule in family.RULES}

"""Every lint rule. The checks for advice run only on request."""

from skillyard.findings.finding import Rule
from skillyard.lint import files, manifests
from skillyard.lint.rules import advice, body, reading, spec, switches

CHECKS = (reading.check, spec.check, switches.check, body.check)
RULES: dict[str, Rule] = {
    rule.id: rule
    for family in (
        reading.RULES,
        files.RULES,
        spec.RULES,
        switches.RULES,
        body.RULES,
        manifests.RULES,
        advice.RULES,
    )
    for rule in family
}

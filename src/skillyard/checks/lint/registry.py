"""Every lint rule. The checks for advice run only on request."""

from skillyard.checks.lint import files, manifests
from skillyard.checks.lint.rules import advice, body, reading, spec, switches
from skillyard.skill.findings import Rule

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

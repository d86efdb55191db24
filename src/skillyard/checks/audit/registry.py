"""Every audit rule."""

from skillyard.checks.audit import second_reader
from skillyard.checks.audit.rules import (
    automatic,
    embedded,
    encoded,
    flows,
    hidden,
    links,
    orders,
    secrets,
    summary,
    unchecked,
    wording,
)
from skillyard.skill.findings import Rule

# Secrets come first: what a later limit cuts short must not leave one unmasked.
TEXT_CHECKS = (
    secrets.check,
    hidden.check,
    orders.check,
    automatic.check,
    embedded.check,
    encoded.check,
    summary.check,
)
# Flows come last, and take one file after another: they remember its variables from passage to passage.
FLOW_CHECKS = (flows.check,)
FIXES: dict[Rule, str] = {
    rule: fix
    for family in (hidden, orders, wording, flows, automatic, secrets, links, unchecked, second_reader)
    for rule, fix in family.RULES.items()
}
RULES = {rule.id: rule for rule in FIXES}

"""Every audit rule."""

from skillyard.audit.rules import links, secrets, unchecked
from skillyard.findings.finding import Rule

CHECKS = (secrets.check,)
FIXES: dict[Rule, str] = links.RULES | secrets.RULES | unchecked.RULES
RULES = {rule.id: rule for rule in FIXES}

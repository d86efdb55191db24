"""The audit as a gate: the options that accept a risk, and how a verdict is shown."""

from collections.abc import Sequence

import click

from skillyard.checks.audit.capabilities import LABELS, Capabilities
from skillyard.checks.audit.gate import Verdict
from skillyard.checks.audit.registry import RULES
from skillyard.cli.options import F
from skillyard.cli.terminal import dim, say
from skillyard.errors import UnusableInput
from skillyard.inventory.config import Acceptance
from skillyard.util.wording import joined

_NAMES_SHOWN = 12


def acceptance_options(command: F) -> F:
    """Adds the parameters `accept` and `reason`, which go to `acceptances`."""
    accept = click.option(
        "--accept",
        multiple=True,
        type=click.Choice(list(RULES)),
        metavar="RULE",
        help="Accept this audit rule's findings, for this content only. Needs --reason.",
    )
    reason = click.option("--reason", metavar="TEXT", help="Why the risk is acceptable. It is recorded.")
    return accept(reason(command))


def acceptances(verdicts: Sequence[Verdict], accept: Sequence[str], reason: str | None) -> list[Acceptance]:
    """What `--accept` and `--reason` ask to record."""
    reason = (reason or "").strip()
    if bool(accept) != bool(reason):
        raise UnusableInput("--accept RULE and --reason TEXT go together")
    return [new for verdict in verdicts for new in verdict.acceptances(accept, reason)]


def how_to_accept(verdicts: Sequence[Verdict]) -> str:
    rules = sorted({finding.rule for verdict in verdicts for finding in verdict.blocking})
    options = " ".join(f"--accept {rule}" for rule in rules)
    return f'If you have read the findings and take the risk, add: {options} --reason "WHY"'


def print_capabilities(capabilities: Capabilities) -> None:
    for kind, names in capabilities.by_kind().items():
        if names:
            # Each host is a place where data can go, so none is left to a count.
            say(dim(f"  {LABELS[kind]:16}"), joined(names, None if kind == "hosts" else _NAMES_SHOWN))

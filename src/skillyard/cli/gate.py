"""The audit as a gate: the options that accept a risk, and how a verdict is shown."""

from collections.abc import Sequence
from typing import Any

import click

from skillyard.audit.capabilities import Capabilities
from skillyard.audit.gate import Verdict
from skillyard.audit.registry import RULES
from skillyard.cli.findings import print_finding, tally
from skillyard.cli.options import F
from skillyard.cli.terminal import bold, dim, say
from skillyard.errors import Refusal, UnusableInput
from skillyard.findings.formats import as_json
from skillyard.findings.wording import joined
from skillyard.project.config import Acceptance

_LABELS = {
    "hosts": "contacts",
    "programs": "runs",
    "variables": "reads variables",
    "paths": "touches",
    "tools": "is granted",
}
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


def pass_gate(
    verdicts: Sequence[Verdict], accept: Sequence[str], reason: str | None, *, show: bool = True
) -> list[Acceptance]:
    """Returns the acceptances to record along with the change. Raises Refusal if anything still blocks."""
    new = acceptances(verdicts, accept, reason)
    verdicts = [verdict.accepting(new) for verdict in verdicts]
    for verdict in verdicts if show else ():
        print_verdict(verdict)
    if blocked := [verdict for verdict in verdicts if verdict.blocking]:
        names = joined([verdict.name for verdict in blocked], limit=5)
        raise Refusal(f"The audit stops {names}; nothing was changed.\n{how_to_accept(blocked)}")
    return new


def how_to_accept(verdicts: Sequence[Verdict]) -> str:
    rules = sorted({finding.rule for verdict in verdicts for finding in verdict.blocking})
    options = " ".join(f"--accept {rule}" for rule in rules)
    return f'If you have read the findings and take the risk, add: {options} --reason "WHY"'


def print_verdict(verdict: Verdict) -> None:
    for finding in verdict.blocking:
        print_finding(finding)
    rest = [finding for finding in verdict.findings if not finding.severity.fails]
    if verdict.gained or rest:
        is_new = verdict.gained == verdict.capabilities or not verdict.gained
        note = f"  {tally(rest)}; `skillyard audit` shows them" if rest else ""
        say(bold(verdict.name), "" if is_new else " now also", dim(note))
        print_capabilities(verdict.gained)


def print_capabilities(capabilities: Capabilities) -> None:
    for kind, names in capabilities.by_kind().items():
        if names:
            # Each host is a place where data can go, so none is left to a count.
            say(dim(f"  {_LABELS[kind]:16}"), joined(names, None if kind == "hosts" else _NAMES_SHOWN))


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "name": verdict.name,
        "digest": verdict.digest,
        "blocking": [as_json(finding) for finding in verdict.blocking],
        "gained": verdict.gained.by_kind(),
    }

"""The options that accept a risk which the audit has found."""

from collections.abc import Iterable
from functools import wraps
from typing import Any

import click

from skillyard.cli.options import Command
from skillyard.planning.audit_gate import AuditGate
from skillyard.skill.findings import Finding


def gate_options(command: Command) -> Command:
    @click.option("--accept", multiple=True, metavar="RULE", help="Accept this audit rule's findings.")
    @click.option("--reason", default="", metavar="TEXT", help="Why. It is recorded in skillyard.toml.")
    @wraps(command)
    def with_gate(accept: tuple[str, ...], reason: str, **arguments: Any) -> None:
        if bool(accept) != bool(reason.strip()):
            raise click.UsageError("--accept and --reason go together.")
        command(gate=AuditGate(accept, reason.strip()), **arguments)

    return with_gate


def accepting(blocking: Iterable[Finding]) -> str:
    """The options that would let these findings pass."""
    rules = sorted({finding.rule for finding in blocking})
    return " ".join(f"--accept {rule}" for rule in rules) + ' --reason "WHY"'

"""Prints findings in the format that the user asked for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import click

from skillyard.cli.terminal import bold, dim, location, say, say_excerpt, say_fix, say_json, severity_label
from skillyard.findings import formats
from skillyard.findings.finding import Confidence, Finding, Rule, Severity
from skillyard.findings.wording import counted

FURTHER_FORMATS = ("sarif", "github")


def print_findings(
    findings: Sequence[Finding], rules: Iterable[Rule], output_format: str, **more_json: Any
) -> None:
    if output_format == "json":
        say_json({"findings": [formats.as_json(finding) for finding in findings], **more_json})
    elif output_format == "sarif":
        say_json(formats.as_sarif(findings, rules))
    elif output_format == "github":
        for line in formats.as_github(findings):
            click.echo(line)
    else:
        for finding in findings:
            print_finding(finding)


def print_finding(finding: Finding) -> None:
    label = severity_label(finding.severity)
    doubt = "" if finding.confidence is Confidence.HIGH else f", {finding.confidence} confidence"
    say(bold(location(finding.place)), ": ", label, dim(f" [{finding.rule}{doubt}]"))
    say("  ", finding.message)
    say_excerpt(finding.place, "  ", label.colour)
    say_fix(f"{finding.fix} (--fix does it)" if finding.fixable else finding.fix, "  ")
    say()


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    nouns = (Severity.ERROR, Severity.WARNING)
    parts = [counted(counts[s], s) if s in nouns else f"{counts[s]:,} {s}" for s in Severity if counts[s]]
    return ", ".join(parts) or "nothing found"

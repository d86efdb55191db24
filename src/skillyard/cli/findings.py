"""Prints findings in the format that the user asked for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from skillyard.checks import formats
from skillyard.cli.changing import change_flags
from skillyard.cli.terminal import (
    bold,
    dim,
    excerpt_lines,
    fix_lines,
    line,
    location,
    say_json,
    say_lines,
    severity_label,
)
from skillyard.skill.findings import Confidence, Finding, Rule, Severity
from skillyard.util.wording import counted

flags_for_findings = partial(change_flags, further_formats=("sarif", "github"))


def print_findings(
    findings: Sequence[Finding], rules: Iterable[Rule], output_format: str, **more_json: Any
) -> None:
    if output_format == "json":
        say_json({"findings": [formats.as_json(finding) for finding in findings], **more_json})
    elif output_format == "sarif":
        say_json(formats.as_sarif(findings, rules))
    elif output_format == "github":
        say_lines(formats.as_github(findings))
    else:
        say_lines(text for finding in findings for text in _lines(finding))


def print_finding(finding: Finding) -> None:
    say_lines(_lines(finding))


def _lines(finding: Finding) -> list[str]:
    label = severity_label(finding.severity)
    doubt = "" if finding.confidence is Confidence.HIGH else f", {finding.confidence} confidence"
    return [
        line(bold(location(finding.place)), ": ", label, dim(f" [{finding.rule}{doubt}]")),
        line("  ", finding.message),
        *excerpt_lines(finding.place, "  ", label.colour),
        *fix_lines(f"{finding.fix} (--fix does it)" if finding.fixable else finding.fix, "  "),
        "",
    ]


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    nouns = (Severity.ERROR, Severity.WARNING)
    parts = [counted(counts[s], s) if s in nouns else f"{counts[s]:,} {s}" for s in Severity if counts[s]]
    return ", ".join(parts) or "nothing found"

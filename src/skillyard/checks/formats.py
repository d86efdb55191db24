"""Findings for other programs: JSON, SARIF and GitHub annotations."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skillyard import __version__
from skillyard.skill.findings import Finding, Rule, Severity
from skillyard.util.wording import printable, short_path

# GitHub reads these as the same four words.
_SECURITY_SEVERITY = {Severity.CRITICAL: 9.5, Severity.HIGH: 8.0, Severity.MEDIUM: 5.5, Severity.LOW: 2.0}


def as_json(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "path": short_path(finding.place.path),
        "line": finding.place.line,
        "column": finding.place.column,
        "message": finding.message,
        "fix": finding.fix,
        "fixable": finding.fixable,
        "agents": list(finding.agents),
    }


def as_sarif(findings: Sequence[Finding], rules: Iterable[Rule]) -> dict[str, Any]:
    """Paths start at the root of the repository around the working folder, where code scanning looks."""
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if os.path.lexists(folder / ".git")), here)
    descriptors = [_sarif_rule(rule, findings) for rule in rules]
    run = {
        "tool": {"driver": {"name": "Skillyard", "version": __version__, "rules": descriptors}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding, root) for finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def as_github(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        path, line, column, _ = finding.place
        file = _command_text(short_path(path)).replace(":", "%3A").replace(",", "%2C")
        properties = f"file={file},line={line},col={column},title={finding.rule}"
        level = _level(finding.severity, mildest="notice")
        yield f"::{level} {properties}::{_command_text(_with_fix(finding))}"


def _sarif_rule(rule: Rule, findings: Sequence[Finding]) -> dict[str, Any]:
    descriptor: dict[str, Any] = {
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "defaultConfiguration": {"level": _level(rule.severity, mildest="note")},
    }
    if rule.severity in _SECURITY_SEVERITY:
        # Code scanning takes the score from the rule alone, so that is its worst finding's.
        found = [finding.severity for finding in findings if finding.rule == rule.id]
        score = max(_SECURITY_SEVERITY[severity] for severity in found or [rule.severity])
        descriptor["properties"] = {"tags": ["security"], "security-severity": str(score)}
    return descriptor


def _sarif_result(finding: Finding, root: Path) -> dict[str, Any]:
    path, line, column, _ = finding.place
    if path.is_absolute() and not path.is_relative_to(root):
        uri = path.as_uri()
    else:  # a relative path is one in a source, and starts at its root
        relative = path.relative_to(root) if path.is_absolute() else path
        uri = quote(relative.as_posix(), errors="surrogateescape")
    # In a SARIF message, brackets make links and braces make placeholders.
    message = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(_with_fix(finding)))
    message = message.replace("{", "{{").replace("}", "}}")
    location = {"artifactLocation": {"uri": uri}, "region": {"startLine": line, "startColumn": column}}
    return {
        "ruleId": finding.rule,
        "level": _level(finding.severity, mildest="note"),
        "message": {"text": message},
        "locations": [{"physicalLocation": location}],
        "properties": {"severity": finding.severity, "confidence": finding.confidence},
    }


def _level(severity: Severity, mildest: str) -> str:
    if severity.fails:
        return "error"
    return "warning" if severity in (Severity.WARNING, Severity.MEDIUM) else mildest


def _with_fix(finding: Finding) -> str:
    return f"{finding.message} (fix: {finding.fix})" if finding.fix else finding.message


def _command_text(text: str) -> str:
    return printable(text).replace("%", "%25")

"""Findings for other programs: JSON, SARIF and GitHub annotations."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from skillyard import __version__
from skillyard.skill.findings import Finding, Rule, Severity
from skillyard.util.wording import printable, short_path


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
    descriptors = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "defaultConfiguration": {"level": _level(rule.severity, mildest="note")},
        }
        for rule in rules
    ]
    run = {
        "tool": {"driver": {"name": "Skillyard", "version": __version__, "rules": descriptors}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding) for finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def as_github(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        path, line, column, _ = finding.place
        file = _command_text(short_path(path)).replace(":", "%3A").replace(",", "%2C")
        properties = f"file={file},line={line},col={column},title={finding.rule}"
        level = _level(finding.severity, mildest="notice")
        yield f"::{level} {properties}::{_command_text(_with_fix(finding))}"


def _sarif_result(finding: Finding) -> dict[str, Any]:
    path, line, column, _ = finding.place
    relative = short_path(path)
    uri = path.as_uri() if relative == path.as_posix() else quote(relative, errors="surrogateescape")
    # In a SARIF message, brackets make links.
    message = printable(_with_fix(finding)).replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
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

"""What each skill can do, and the signs of harm."""

from collections import Counter
from pathlib import Path

from starlette.responses import Response

from skillyard.checks.audit.gate import Verdict
from skillyard.skill.findings import Severity
from skillyard.web.visit import Visit, route

_SEVERITIES = (Severity.CRITICAL, Severity.HIGH, Severity.MEDIUM, Severity.LOW)


def _page(visit: Visit) -> Response:
    verdicts, waiting = visit.console.audits.progress()
    counts = Counter(finding.severity for verdict in verdicts.values() for finding in verdict.unaccepted)
    rows = [
        (path, verdict)
        for path, verdict in verdicts.items()
        if (verdict.findings or verdict.capabilities) and visit.finds(*_words(verdict))
    ]
    return visit.show(
        "audit.html",
        audited=len(verdicts),
        waiting=waiting,
        counts={severity: counts[severity] for severity in _SEVERITIES},
        page=visit.page_of(sorted(rows, key=_worst_first)),
        entries={entry.place: entry for entry in visit.console.inventory.current().items},
    )


def _words(verdict: Verdict) -> list[str]:
    able = (name for names in vars(verdict.capabilities).values() for name in names)
    return [verdict.name, *able, *(f"{finding.rule} {finding.severity}" for finding in verdict.findings)]


def _worst_first(row: tuple[Path, Verdict]) -> tuple[int, str]:
    ranks = (list(Severity).index(finding.severity) for finding in row[1].unaccepted)
    return min(ranks, default=len(Severity)), row[1].name.casefold()


ROUTES = [route("GET", "/audit", _page)]

"""What each skill can do, and the signs of harm."""

from collections import Counter
from pathlib import Path

from starlette.responses import Response

from skillyard.checks.audit.gate import Verdict
from skillyard.skill.findings import Severity
from skillyard.web.visit import Visit, route

_SEVERITIES = (Severity.CRITICAL, Severity.HIGH, Severity.MEDIUM, Severity.LOW)
_CLEAN = "clean"
_LEVELS = (*_SEVERITIES, _CLEAN)


def _page(visit: Visit) -> Response:
    verdicts, waiting = visit.console.audits.progress()
    counts = Counter(finding.severity for verdict in verdicts.values() for finding in verdict.unaccepted)
    rows = [(path, verdict) for path, verdict in verdicts.items() if _is_wanted(visit, verdict)]
    return visit.show(
        "audit.html",
        audited=len(verdicts),
        waiting=waiting,
        counts={severity: counts[severity] for severity in _SEVERITIES},
        levels=[(level, level.capitalize()) for level in _LEVELS],
        page=visit.page_of(sorted(rows, key=_worst_first)),
        entries={entry.place: entry for entry in visit.console.inventory.current().items},
    )


def _is_wanted(visit: Visit, verdict: Verdict) -> bool:
    """A severity that is typed into the filter means that severity, and not a name that holds the word."""
    levels = {finding.severity for finding in verdict.unaccepted} if verdict.findings else {_CLEAN}
    if visit["severity"] and visit["severity"] not in levels:
        return False
    typed = visit["q"].strip().casefold()
    return typed in levels if typed in _LEVELS else visit.finds(*_words(verdict))


def _words(verdict: Verdict) -> list[str]:
    able = (name for names in vars(verdict.capabilities).values() for name in names)
    return [verdict.name, *able, *(finding.rule for finding in verdict.findings)]


def _worst_first(row: tuple[Path, Verdict]) -> tuple[list[int], int, str]:
    """By the number of findings of each severity, then by how much a skill can do."""
    _, verdict = row
    counts = Counter(finding.severity for finding in verdict.unaccepted)
    powers = sum(map(len, verdict.capabilities.by_kind().values()))
    return [-counts[severity] for severity in Severity], -powers, verdict.name.casefold()


ROUTES = [route("GET", "/audit", _page)]

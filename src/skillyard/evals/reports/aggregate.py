"""`aggregate-result.json`: every run, and the figures that follow from them."""

import json
from statistics import fmean
from typing import Any

import msgspec

from skillyard.evals import summary
from skillyard.evals.results import CaseResult, Result


def data(result: Result) -> dict[str, Any]:
    whole: dict[str, Any] = msgspec.to_builtins(result)
    for written, case in zip(whole["cases"], result.cases, strict=True):
        figures = {"score": case.score(), "scoreWithout": case.score("without"), "delta": _delta(case)}
        written |= {"status": case.status, "aggregates": figures}
    return whole | {
        "partial": bool(result.runs_left),
        "tokens": result.tokens,
        "costUsd": result.cost,
        "warnings": list(summary.warnings(result)),
        "skills": msgspec.to_builtins([figures for figures, _ in summary.groups(result)]),
        "taken": msgspec.to_builtins(summary.takings(result)),
        "aggregates": {
            "casesTotal": len(result.cases),
            "casesPassed": sum(case.status == "passed" for case in result.cases),
            "overallScore": _mean([case.score() for case in result.cases]),
            "meanDelta": _mean(list(map(_delta, result.cases))),
        },
    }


def text(result: Result) -> str:
    return json.dumps(data(result), indent=2) + "\n"


def _delta(case: CaseResult) -> float | None:
    with_skill, without = case.score(), case.score("without")
    return None if with_skill is None or without is None else with_skill - without


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None

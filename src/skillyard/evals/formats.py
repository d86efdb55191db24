"""A result as JSON, as HTML and as JUnit XML."""

import json
from functools import cache
from statistics import fmean
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import jinja2
import msgspec

from skillyard.agents.turns import Call
from skillyard.evals import summary
from skillyard.evals.results import CaseResult, Result
from skillyard.util.wording import counted, printable, printable_lines


def as_data(result: Result) -> dict[str, Any]:
    """Every run, and the figures that follow from them."""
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


def _delta(case: CaseResult) -> float | None:
    with_skill, without = case.score(), case.score("without")
    return None if with_skill is None or without is None else with_skill - without


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def as_html(result: Result) -> str:
    """One file that needs nothing else and runs no script."""
    return _template().render(
        result=result,
        groups=summary.groups(result),
        takings=summary.takings(result),
        warnings=list(summary.warnings(result)),
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": summary.percent,
        "points": summary.points,
        "counted": counted,
        "visible": printable_lines,
        "arguments": lambda given: json.dumps(given, ensure_ascii=False),
    }
    environment.tests["call"] = lambda step: isinstance(step, Call)
    return environment.get_template("report.html")


def as_junit(result: Result) -> str:
    """A test for each case. It has only what the schema of Jenkins's xUnit allows."""
    top = Element("testsuites", _counts(result.cases))
    del top.attrib["skipped"]
    for figures, cases in summary.groups(result):
        name = _xml(f"{figures.skill} on {cases[0].where}")
        suite = SubElement(top, "testsuite", _counts(cases), name=name, file=_xml(cases[0].file))
        for case in cases:
            seconds = sum(run.duration_seconds for runs in case.arms.values() for run in runs)
            names = {"name": _xml(case.name), "classname": name}
            _add_trouble(SubElement(suite, "testcase", names, time=f"{seconds:.2f}"), case)
            for assertion in case.unchecked:
                test = SubElement(suite, "testcase", names, name=_xml(f"{case.name}: {assertion}"))
                SubElement(test, "skipped", message="where a skill must not fire, only that is checked")
    indent(top)
    return tostring(top, encoding="unicode", xml_declaration=False) + "\n"


def _counts(cases: list[CaseResult]) -> dict[str, str]:
    statuses = [case.status for case in cases]
    skipped = sum(len(case.unchecked) for case in cases)
    counts = {"tests": len(cases) + skipped, "skipped": skipped}
    counts |= {"failures": statuses.count("failed"), "errors": statuses.count("error")}
    return {name: str(count) for name, count in counts.items()}


def _add_trouble(test: Element, case: CaseResult) -> None:
    if case.status == "failed":
        message = f"it scored {summary.percent(case.score())}, below {case.threshold:.0%}"
        lines = [f"Prompt: {case.prompt}", *case.shortfalls]
        SubElement(test, "failure", message=message).text = "\n".join(map(_xml, lines))
    elif case.status == "error":
        cause = case.errors[0] if case.errors else f"{counted(case.runs_left, 'run')} not made"
        SubElement(test, "error", message=_xml(cause))


def _xml(text: str) -> str:
    """XML has no way to write control characters, or these two."""
    return printable(text).replace("\ufffe", "").replace("\uffff", "")

"""JUnit XML, with a test for each case. It has only what the schema of Jenkins's xUnit allows."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from skillyard.evals import summary
from skillyard.evals.results import CaseResult, Result
from skillyard.util.wording import counted, printable


def text(result: Result) -> str:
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

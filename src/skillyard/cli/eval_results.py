"""An eval's result in the terminal."""

from pathlib import Path

from skillyard.cli.terminal import Styled, bold, dim, say, say_json, say_table, warn
from skillyard.evals import store, summary
from skillyard.evals.reports import aggregate
from skillyard.evals.results import CaseResult, Result
from skillyard.evals.summary import Summary, percent, points
from skillyard.util.wording import counted, short_path

_COLOURS = {"passed": "green", "failed": "red", "error": "yellow"}


def report(result: Result, folder: Path | None, is_json: bool) -> int:
    """Returns the exit status."""
    statuses = [case.status for case in result.cases]
    if is_json:
        say_json(aggregate.data(result))
    else:
        for figures, cases in summary.groups(result):
            say()
            say(bold(figures.skill), f" on {figures.agent}")
            _print_cases(cases, result.other_arm)
            _print_figures(figures, result.other_arm)
        cost = "" if result.cost is None else f", ${result.cost:.2f}"
        passed = f"{statuses.count('passed')} of {counted(len(statuses), 'case')} passed"
        say()
        say(f"{passed}. {counted(len(result.runs), 'run')}, {counted(result.tokens, 'token')}{cost}.")
    for warning in summary.warnings(result):
        warn(warning)
    if folder:
        say(f"Report: {short_path(folder / store.REPORT_FILE)}", err=is_json)
    return 1 if "failed" in statuses else 2 if "error" in statuses else 0


def _print_cases(cases: list[CaseResult], other_arm: str) -> None:
    rows = [
        (
            case.name,
            case.label,
            percent(case.score()),
            percent(case.score("without")) if "without" in case.arms else "",
            Styled(case.status, _COLOURS[case.status]),
            dim(f"{counted(len(case.unchecked), 'assertion')} not checked") if case.unchecked else "",
        )
        for case in cases
    ]
    say_table(
        ("case", "kind", "with", other_arm if any(row[3] for row in rows) else "", "", ""), rows, right=(2, 3)
    )
    for case in (case for case in cases if case.status != "passed"):
        for line in (*case.shortfalls[:3], *dict.fromkeys(case.errors)):
            say("  ", dim(f"{case.name}: "), line)


def _print_figures(figures: Summary, other_arm: str) -> None:
    facts = list(figures.facts())
    for arm, of_arm in figures.arms.items():
        spent = f"{of_arm.tokens:,.0f} tokens and {of_arm.seconds:.1f} s a run"
        facts.append((f"Score {other_arm if arm == 'without' else arm}", f"{percent(of_arm.score)}, {spent}"))
    if found := figures.difference:
        interval = f"95% interval {points(found.low)} to {points(found.high)}"
        facts.append(("Difference", f"{points(found.mean)} points ({interval}): {found.verdict}"))
    say()
    for label, fact in facts:
        say(dim(f"{label:25} "), fact)

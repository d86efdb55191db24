"""The results of `eval` and its gate, in the terminal."""

from skillyard.cli.terminal import Styled, bold, dim, say, say_table, shortened
from skillyard.evals import summary
from skillyard.evals.gating import report
from skillyard.evals.gating.decision import Decision, Finding
from skillyard.evals.gating.scope import Scope
from skillyard.evals.results import CaseResult, Result
from skillyard.evals.summary import Summary, percent, points
from skillyard.util.wording import counted

PROMPT_COLUMNS = 60
_LONGEST_TEXT = 1100  # a whole description
_COLOURS = {"passed": "green", "failed": "red", "error": "yellow"}
_GATE_COLOURS = {Finding.PASSED: "green", Finding.REGRESSED: "red", Finding.UNDECIDED: "yellow"}


def print_result(result: Result) -> None:
    for figures, cases in summary.groups(result):
        say()
        say(bold(figures.skill), f" on {cases[0].where}")
        _print_cases(cases, result.other_arm)
        _print_figures(figures, result.other_arm)
    if takings := summary.takings(result):
        say()
        say(bold("Which skill took whose prompts"))
        rows = [
            (t.where, t.skill, t.taken_by, str(t.rate), shortened(t.prompt, PROMPT_COLUMNS)) for t in takings
        ]
        say_table(("on", "meant for", "taken by", "how often", "prompt"), rows)
    cost = "" if result.cost is None else f", ${result.cost:.2f}"
    passed = sum(case.status == "passed" for case in result.cases)
    spent = f"{counted(len(result.runs), 'run')}, {counted(result.tokens, 'token')}{cost}"
    say()
    say(f"{passed} of {counted(len(result.cases), 'case')} passed. {spent}.")


def print_gate(scope: Scope, decision: Decision, against: str) -> None:
    for title, its_points in report.sections(scope, decision, against, on_one_line):
        say()
        say(bold(title))
        for point, details in its_points:
            say("  ", point)
            for detail in details:
                say("    ", detail)
    say()
    headline = Styled(f"{report.headline(scope, decision)}.", _GATE_COLOURS[decision.verdict], bold=True)
    say(headline, f" {report.spent(decision)}" if decision.rounds else "")


def on_one_line(text: str) -> str:
    return shortened(text, _LONGEST_TEXT)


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
        for line in (f'"{on_one_line(case.prompt)}"', *case.shortfalls[:3], *dict.fromkeys(case.errors)):
            say("  ", dim(f"{case.name}: "), line)


def _print_figures(figures: Summary, other_arm: str) -> None:
    facts = list(figures.facts(other_arm))
    for arm, of_arm in figures.arms.items():
        spent = f"{of_arm.tokens:,.0f} tokens and {of_arm.seconds:.1f} s a run"
        facts.append((f"Score {other_arm if arm == 'without' else arm}", f"{percent(of_arm.score)}, {spent}"))
    if found := figures.difference:
        interval = f"95% interval {points(found.low)} to {points(found.high)}"
        facts.append(("Difference", f"{points(found.mean)} points ({interval}): {found.verdict}"))
    elif figures.no_verdict:
        facts.append(("Difference", figures.no_verdict))
    say()
    for label, fact in facts:
        say(dim(f"{label:25} "), on_one_line(fact))

"""The gate's result in words, failures first: for the terminal, as Markdown and as JSON."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from skillyard.evals import summary
from skillyard.evals.gating.decision import Decision, Finding, Ruling
from skillyard.evals.gating.scope import Scope
from skillyard.evals.results import Arm, CaseResult
from skillyard.util.wording import counted, joined, printable

Quote = Callable[[str], str]
"""Marks a text that comes from a skill, a suite or a model."""
Section = tuple[str, list[tuple[str, list[str]]]]
"""A title, and its points, each with its details."""

_TITLES = {
    Finding.REGRESSED: "Regressed",
    Finding.UNDECIDED: "Undecided",
    Finding.NOT_CONFIRMED: "Flipped, but not confirmed by fresh runs",
    Finding.FAILING: "Below the threshold, but no regression",
}
_LONGEST_QUOTE = 1100  # a whole description


def headline(scope: Scope, decision: Decision) -> str:
    count, cases = len(decision.with_finding(decision.verdict)), counted(len(decision.rulings), "case")
    if decision.verdict is Finding.REGRESSED:
        return f"The gate failed: {count:,} of {cases} regressed"
    if decision.verdict is Finding.UNDECIDED:
        return f"The gate cannot tell: {count:,} of {cases} had errors, or runs that were not made"
    if decision.rulings:
        return f"The gate passed: no confirmed regression in {cases}"
    has_changes = scope.changed or scope.new or scope.removed
    return f"The gate ran nothing: {'no case covers the change' if has_changes else 'no skill has changed'}"


def sections(scope: Scope, decision: Decision, against: str, quote: Quote) -> list[Section]:
    found: list[Section] = [
        (title, [_ruling(ruling, against, quote) for ruling in decision.with_finding(finding)])
        for finding, title in _TITLES.items()
    ]
    if decision.rounds:
        first = decision.rounds[0]
        found.append(("Which skill took whose prompts", [_taking(t, quote) for t in summary.takings(first)]))
        found.append(("Skills", [_skill(*group, quote) for group in summary.groups(first)]))
    found.append(("Scope", [(line, []) for line in _scope(scope, against, quote)]))
    return [section for section in found if section[1]]


def markdown(scope: Scope, decision: Decision, against: str) -> str:
    lines = [f"## {headline(scope, decision)}"]
    for title, points in sections(scope, decision, against, _code):
        lines += ["", f"### {title}", ""]
        for point, details in points:
            lines += [f"- {point}", *(f"  - {detail}" for detail in details)]
    if decision.rounds:
        lines += ["", spent(decision)]
    return "\n".join(lines) + "\n"


def spent(decision: Decision) -> str:
    return f"{counted(decision.runs, 'run')}, {counted(decision.tokens, 'token')}."


def data(scope: Scope, decision: Decision) -> dict[str, Any]:
    return {
        "verdict": decision.verdict,
        "changed": scope.changed,
        "new": scope.new,
        "removed": scope.removed,
        "rivals": scope.rivals,
        "untested": scope.untested,
        "editedSuites": scope.edited_suites,
        "cases": [_case_data(ruling) for finding in Finding for ruling in decision.with_finding(finding)],
        "taken": msgspec.to_builtins(summary.takings(decision.rounds[0])) if decision.rounds else [],
        "runs": decision.runs,
        "tokens": decision.tokens,
    }


def _case_data(ruling: Ruling) -> dict[str, Any]:
    def figures(case: CaseResult) -> dict[str, Any]:
        return {"score": case.score(), "scoreWithout": case.score("without")}

    case = ruling.case
    about = {"skill": case.skill, "name": case.name, "agent": case.agent, "model": case.model}
    found = {"prompt": case.prompt, "finding": ruling.finding, "errors": case.errors}
    return {**about, **found, **figures(case), "reruns": ruling.rerun and figures(ruling.rerun)}


def _ruling(ruling: Ruling, against: str, quote: Quote) -> tuple[str, list[str]]:
    case, latest = ruling.case, ruling.rerun or ruling.case
    details = [f"Prompt: {quote(case.prompt)}", f"First runs: {_scores(case, against, quote)}"]
    if ruling.rerun:
        details.append(f"Fresh runs: {_scores(ruling.rerun, against, quote)}")
    details += [f"Failed: {quote(line)}" for line in latest.shortfalls[:3]]
    details += [f"Error: {quote(line)}" for line in list(dict.fromkeys(latest.errors))[:3]]
    return f"Case {quote(case.name)} of {quote(case.skill)} ({case.label}), on {quote(case.where)}", details


def _scores(case: CaseResult, against: str, quote: Quote) -> str:
    labels: dict[Arm, str] = {"with": "now", "without": f"at {quote(against)}"}
    return ", ".join(
        f"{summary.percent(case.score(arm))} in {counted(len(case.scored(arm)), 'run')} {labels[arm]}"
        for arm in reversed(case.arms)
    )


def _taking(taking: summary.Taking, quote: Quote) -> tuple[str, list[str]]:
    point = f"Meant for {quote(taking.skill)}, taken by {quote(taking.taken_by)}: {taking.rate}"
    return point, [f"Prompt: {quote(taking.prompt)}"]


def _skill(figures: summary.Summary, cases: list[CaseResult], quote: Quote) -> tuple[str, list[str]]:
    facts = [f"{label}: {quote(fact)}" for label, fact in figures.facts("before")]
    return f"Skill {quote(figures.skill)}, on {quote(cases[0].where)}", facts


def _scope(scope: Scope, against: str, quote: Quote) -> Iterator[str]:
    for label, names in (
        (f"Changed since {quote(against)}", scope.changed),
        ("New", scope.new),
        ("Removed", scope.removed),
        ("Nearest rivals", scope.rivals),
        ("Not tested, for lack of cases", scope.untested),
        ("Suites that were added, edited or deleted", scope.edited_suites),
    ):
        if names:
            yield f"{label}: {joined(list(map(quote, names)), 30)}"


def _code(text: str) -> str:
    """In a code span a text makes no link, picture, mention or markup."""
    text = printable(" ".join(text.split()))
    text = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"

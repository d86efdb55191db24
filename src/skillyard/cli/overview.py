"""What `doctor` prints: a row per agent, then the problems."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.listing import LISTED, Budget, Listing, Scope, State
from skillyard.cli.surveying import state_label
from skillyard.cli.terminal import Text, bold, dim, location, say, say_fix, say_table, severity_label
from skillyard.doctor.problems import Problem, worst_of_each_kind
from skillyard.doctor.survey import Survey
from skillyard.skill.findings import Severity
from skillyard.util.wording import counted, joined, short_path

PROBLEMS_ON_ONE_SCREEN = 8
NAMES_IN_A_PROBLEM = 3

_INDENT = " " * 9


def print_overview(survey: Survey, agents: Sequence[Agent], counting: Sequence[Agent]) -> None:
    scopes = Counter(skill.scope for skill in survey.skills)
    others = ", ".join(
        f"{scopes[scope]:,} {scope}" for scope in (Scope.PERSONAL, Scope.PLUGIN, Scope.ADMIN) if scopes[scope]
    )
    say(
        bold(f"{counted(scopes[Scope.PROJECT], 'skill')} in this project"),
        f", and {others}" if others else "",
    )
    say()
    header = ("", "full", "cut", "name only", "not shown", "budget used", "tokens a request")
    rows = [_row(agent, survey.listings[agent], agent in counting) for agent in agents]
    say_table(header, rows, right=range(1, len(header)))
    say(dim("Built-in skills are not counted, but take their share of the budget and the estimated tokens."))
    if unused := [agent.title for agent in agents if agent not in counting]:
        say(dim(f"skillyard.toml does not name {joined(unused)}, so problems there are left out."))
    for agent in agents:
        if (install := installed.find(agent)) and install.version != agent.version:
            version = install.version or "of unknown version"
            say(f"Your {agent.title} is {version}; the model is of {agent.version}. Try `doctor --live`.")


def _row(agent: Agent, listing: Listing, counts: bool) -> list[Text]:
    states = Counter(entry.state for entry in listing.entries if entry.scope is not Scope.BUILTIN)
    not_shown = sum(count for state, count in states.items() if state not in LISTED)
    numbers = [
        f"{count:,}" for count in (states[State.FULL], states[State.CUT], states[State.NAME_ONLY], not_shown)
    ]
    cells = [f"{agent.title} {agent.version}", *numbers, _budget(listing.budget), f"~{listing.tokens:,}"]
    return [cell if counts else dim(cell) for cell in cells]


def _budget(budget: Budget) -> str:
    return "no limit" if budget.limit is None else f"{budget.used:,} of {budget.limit:,} {budget.unit}"


def print_skills(survey: Survey, agents: Sequence[Agent]) -> None:
    for agent in agents:
        listing = survey.listings[agent]
        say()
        say(bold(agent.title), "  ", _budget(listing.budget), dim(f"  {listing.budget.source}"))
        for entry in listing.entries:
            where = short_path(entry.file.path) if entry.file else "built in"
            say("  ", state_label(entry.state, 11), entry.name, dim(f"  {where}"))
            if entry.shown is not None:
                say(" " * 13, f'"{entry.shown}"')
            if entry.reason:
                say(" " * 13, dim(entry.reason.text))


def print_problems(problems: Sequence[Problem], folder: Path, everything: bool) -> None:
    shown = problems if everything else worst_of_each_kind(problems, PROBLEMS_ON_ONE_SCREEN)
    say()
    for problem in shown:
        _print_problem(problem, everything)
    if not problems:
        say("No problems.")
    if len(shown) < len(problems):
        say(dim(f"… and {len(problems) - len(shown):,} more: skillyard doctor --verbose"))
    if name := next((problem.skills[0] for problem in problems if problem.skills), None):
        arguments = [name] if folder == Path() else [name, "--in", str(folder)]
        say(dim(f"To follow one skill from its file to the model: skillyard why {shlex.join(arguments)}"))


def _print_problem(problem: Problem, all_names: bool) -> None:
    severity = problem.kind.severity
    label = severity_label(
        severity, ("note" if severity is Severity.ADVICE else severity).ljust(len(_INDENT))
    )
    heading = problem.heading(None if all_names else NAMES_IN_A_PROBLEM)
    place = location(problem.place) if problem.place else ""
    say(label, bold(heading), dim(f"  {place}" if heading else place))
    say(_INDENT, problem.message)
    say_fix(problem.fix, _INDENT)

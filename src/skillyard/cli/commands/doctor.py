import shlex
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import TALLIED, Budget, Listing, Scope
from skillyard.agents.registry import AGENTS
from skillyard.cli import options
from skillyard.cli.surveying import entry_json, lost_text, place_json, state_label, survey_of
from skillyard.cli.terminal import (
    Styled,
    Text,
    bold,
    dim,
    location,
    say,
    say_fix,
    say_json,
    say_table,
    severity_label,
)
from skillyard.doctor.live import Answer, ask_installed
from skillyard.doctor.problems import Problem, problems, worst_of_each_kind
from skillyard.doctor.survey import Survey
from skillyard.errors import Refusal, UnusableInput
from skillyard.skill.findings import Severity
from skillyard.util.wording import counted, joined, short_path

_PAGE_MARK = b'<meta name="generator" content="skillyard doctor">'
_PROBLEMS_ON_ONE_SCREEN = 8
_NAMES_IN_A_PROBLEM = 3

_INDENT = " " * 9


@click.command()
@click.argument("folder", type=options.FOLDER, default=".")
@options.agents
@click.option(
    "--verbose", "-v", is_flag=True, help="Show every problem, and each skill's text as the model gets it."
)
@options.what_if
@click.option(
    "--check", is_flag=True, help="For CI: ignore what is personal, and exit 1 if a skill is lost or misread."
)
@click.option(
    "--live", is_flag=True, help="Also ask the installed agents, at no cost, and show any difference."
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write the overview as one page, without anything personal.",
)
@options.output_format()
def command(
    folder: Path,
    agents: list[Agent],
    verbose: bool,
    model: str | None,
    context_window: int | None,
    check: bool,
    live: bool,
    html: Path | None,
    output_format: str,
) -> None:
    """Show which skills reach each agent's model, and why the others do not.

    FOLDER is where the agents would be started. Without --live, none is.
    """
    survey = survey_of(folder, personal=not check, model=model, context_window=context_window)
    shown = agents or list(AGENTS.values())
    found = problems(survey, agents or survey.project.agents)
    report = _json(survey, shown, found) if output_format == "json" else None
    if report is None:
        _print_overview(survey, shown, counting=agents or survey.project.agents)
        if verbose:
            _print_skills(survey, shown)
        _print_problems(found, folder, everything=verbose or check)
        if check:
            _print_verdict(found, hint=not agents and survey.project.agents == shown)

    if html:
        environment = AgentEnvironment.current(
            folder, personal=False, model=model, context_window=context_window
        )
        _write_page(html, environment, agents)

    agrees = _ask_agents(survey, shown, report, named=bool(agents)) if live else True
    if report is not None:
        say_json(report)
    if (check and any(problem.fails_check for problem in found)) or not agrees:
        raise SystemExit(1)


def _write_page(file: Path, environment: AgentEnvironment, agents: Sequence[Agent]) -> None:
    from skillyard.web.overview import as_file, read  # slow to import

    page = as_file(read(environment, agents))
    try:
        if file.is_file() and file.stat().st_size and _PAGE_MARK not in file.read_bytes():
            raise Refusal(f"{file} exists, and is not an earlier overview. Name another file.")
        file.write_bytes(page)
    except OSError as error:
        raise UnusableInput(f"Cannot write {file}: {error.strerror}.") from None
    say(f"Wrote {file}", err=True)


def _print_verdict(found: Sequence[Problem], hint: bool) -> None:
    say()
    if not (failures := [problem for problem in found if problem.fails_check]):
        say("Check passed: no skill is dropped, misread, unseen or lost to a budget.")
        return
    say(f"Check failed: {counted(len(failures), 'problem')} above must be fixed.")
    if hint:
        say('All agents count. To name those that this project uses, set `agents = ["…"]` in skillyard.toml.')


def _json(survey: Survey, agents: Sequence[Agent], found: Sequence[Problem]) -> dict[str, Any]:
    return {
        "agents": {agent.id: _agent_json(survey, agent) for agent in agents},
        "problems": list(map(_problem_json, found)),
    }


def _agent_json(survey: Survey, agent: Agent) -> dict[str, Any]:
    listing, install = survey.listings[agent], installed.find(agent)
    return {
        "checked_version": agent.version,
        "installed_version": install.version if install else None,
        "budget": asdict(listing.budget),
        "tokens": listing.tokens,
        "skills": [entry_json(entry) for entry in listing.entries],
    }


def _problem_json(problem: Problem) -> dict[str, Any]:
    return {
        "kind": problem.kind.name.lower().replace("_", "-"),
        "severity": problem.kind.severity,
        "agents": [agent.id for agent in problem.agents],
        "skills": problem.skills,
        "message": problem.message,
        "fix": problem.fix,
        "fails_check": problem.fails_check,
        **place_json(problem.place),
    }


def _print_overview(survey: Survey, agents: Sequence[Agent], counting: Sequence[Agent]) -> None:
    scopes = Counter(skill.scope for skill in survey.skills)
    others = ", ".join(
        f"{scopes[scope]:,} {scope}" for scope in (Scope.PERSONAL, Scope.PLUGIN, Scope.ADMIN) if scopes[scope]
    )
    here = counted(scopes[Scope.PROJECT], "skill")
    say(bold(f"{here} in this project"), f", and {others}" if others else "")
    say()
    header = ("", *(label.replace("-", " ") for label in TALLIED), "budget used", "tokens a request")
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
    numbers = [f"{count:,}" for count in listing.tally.values()]
    cells = [f"{agent.title} {agent.version}", *numbers, _budget(listing.budget), f"~{listing.tokens:,}"]
    return [cell if counts else dim(cell) for cell in cells]


def _budget(budget: Budget) -> str:
    return "no limit" if budget.limit is None else f"{budget.used:,} of {budget.limit:,} {budget.unit}"


def _print_skills(survey: Survey, agents: Sequence[Agent]) -> None:
    for agent in agents:
        listing = survey.listings[agent]
        say()
        say(bold(agent.title), "  ", _budget(listing.budget), dim(f"  {listing.budget.source}"))
        for entry in listing.entries:
            where = short_path(entry.file.path) if entry.file else "built in"
            say("  ", state_label(entry.label, 11), entry.name, dim(f"  {where}"))
            if entry.shown is not None:
                say(" " * 13, f'"{entry.shown}"')
            if entry.lost:
                say(" " * 13, "lost: ", lost_text(entry))
            if entry.reason:
                say(" " * 13, dim(entry.reason.text))


def _print_problems(found: Sequence[Problem], folder: Path, everything: bool) -> None:
    shown = found if everything else worst_of_each_kind(found, _PROBLEMS_ON_ONE_SCREEN)
    say()
    for problem in shown:
        _print_problem(problem, everything)
    if not found:
        say("No problems.")
    if len(shown) < len(found):
        say(dim(f"… and {len(found) - len(shown):,} more: skillyard doctor --verbose"))
    if name := next((problem.skills[0] for problem in found if problem.skills), None):
        arguments = [name] if folder == Path() else [name, "--in", str(folder)]
        say(dim(f"To follow one skill from its file to the model: skillyard why {shlex.join(arguments)}"))


def _print_problem(problem: Problem, all_names: bool) -> None:
    severity = problem.kind.severity
    label = severity_label(
        severity, ("note" if severity is Severity.ADVICE else severity).ljust(len(_INDENT))
    )
    heading = problem.heading(None if all_names else _NAMES_IN_A_PROBLEM)
    place = location(problem.place) if problem.place else ""
    say(label, bold(heading), dim(f"  {place}" if heading else place))
    say(_INDENT, problem.message)
    say_fix(problem.fix, _INDENT)


def _ask_agents(survey: Survey, agents: Sequence[Agent], report: dict[str, Any] | None, named: bool) -> bool:
    """Adds the answers to a JSON `report`, or else prints them. True if every agent asked agrees."""
    say(dim("Asking the installed agents, in a throwaway copy of your skills…"), err=True)
    with ThreadPoolExecutor() as pool:
        answers = dict(zip(agents, pool.map(lambda agent: ask_installed(agent, survey), agents), strict=True))
    missing = [f"`{agent.program}`" for agent, answer in answers.items() if not answer.is_installed]
    if len(missing) == len(agents) or (named and missing):
        raise UnusableInput(f"--live needs the agent itself, and PATH lacks {joined(missing)}")
    for agent, answer in answers.items():
        if report is None:
            _print_answer(agent, answer)
        else:
            report["agents"][agent.id]["live"] = asdict(answer)
    return not any(answer.differences or answer.failure for answer in answers.values() if answer.is_installed)


def _print_answer(agent: Agent, answer: Answer) -> None:
    title = bold(f"{agent.title:13}")
    if answer.failure:
        say(title, Styled("not asked: ", "red" if answer.is_installed else None), answer.failure)
    elif answer.differences:
        say(title, Styled(f"{counted(len(answer.differences), 'difference')} from the prediction", "red"))
    else:
        listed = counted(answer.listed, "skill")
        say(title, Styled("as predicted", "green"), f": it listed {listed}, built-ins included")
    for difference in answer.differences:
        say("  ", bold(difference.name))
        say("    predicted: ", difference.predicted)
        say("    really:    ", difference.actual)
    if answer.mirror_differs:
        say(dim("  Paths count against the budget, so the prediction was made for the copy's paths."))

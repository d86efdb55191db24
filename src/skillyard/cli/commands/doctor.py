from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.cli import options, overview
from skillyard.cli.live import ask_agents
from skillyard.cli.surveying import entry_json, place_json, survey_of
from skillyard.cli.terminal import say, say_json
from skillyard.doctor.problems import Problem, problems
from skillyard.doctor.survey import Survey
from skillyard.errors import Refusal, UnusableInput
from skillyard.util.wording import counted

_PAGE_MARK = b'<meta name="generator" content="skillyard doctor">'


@click.command()
@click.argument("folder", type=options.FOLDER, default=".")
@options.agents
@click.option(
    "--verbose", "-v", is_flag=True, help="Show every problem, and each skill's text as the model gets it."
)
@options.what_if
@click.option(
    "--check", is_flag=True, help="For CI: ignore what is personal, and exit 1 if a skill gets lost."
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
        overview.print_overview(survey, shown, counting=agents or survey.project.agents)
        if verbose:
            overview.print_skills(survey, shown)
        overview.print_problems(found, folder, everything=verbose or check)
        if check:
            _print_verdict(found, hint=not agents and survey.project.agents == shown)

    if html:
        environment = AgentEnvironment.current(
            folder, personal=False, model=model, context_window=context_window
        )
        _write_page(html, environment, agents)

    agrees = ask_agents(survey, shown, report, named=bool(agents)) if live else True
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
        say("Check passed: no skill is dropped, unseen or lost to a budget.")
        if any(problem.kind.severity.fails for problem in found):
            say("The errors above are misreadings, for which `skillyard lint` fails.")
        return
    say(f"Check failed: skills are kept from a model by {counted(len(failures), 'problem')} above.")
    if hint:
        say('All agents count. To name those that this project uses, set `agents = ["…"]` in skillyard.toml.')


def _json(survey: Survey, agents: Sequence[Agent], found: Sequence[Problem]) -> dict[str, Any]:
    return {
        "agents": {agent.id: _agent_json(survey, agent) for agent in agents},
        "problems": list(map(_problem_json, found)),
    }


def _agent_json(survey: Survey, agent: Agent) -> dict[str, Any]:
    listing, install = survey.listings[agent], installed.find(agent)
    budget = listing.budget
    return {
        "checked_version": agent.version,
        "installed_version": install.version if install else None,
        "budget": {"limit": budget.limit, "used": budget.used, "unit": budget.unit, "source": budget.source},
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

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.basis import Basis, Verification
from skillyard.agents.editors import Editor, Reader
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import TALLIED, Budget, Listing, Scope
from skillyard.agents.registry import AGENTS
from skillyard.cli import as_installed as trials
from skillyard.cli import options, verifying
from skillyard.cli.editors import editor_json, print_editor
from skillyard.cli.instructions import instructions_json, print_instructions
from skillyard.cli.surveying import entry_json, lost_text, place_json, state_label, survey_of
from skillyard.cli.terminal import (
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
from skillyard.doctor.editors import finds
from skillyard.doctor.live import Answer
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
@options.readers
@click.option(
    "--verbose", "-v", is_flag=True, help="Show every problem, and each skill's text as the model gets it."
)
@options.what_if
@trials.option
@click.option(
    "--check", is_flag=True, help="For CI: ignore what is personal, and exit 1 if a skill or rule is lost."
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
    readers: list[Reader],
    verbose: bool,
    model: str | None,
    context_window: int | None,
    as_installed: bool,
    check: bool,
    live: bool,
    html: Path | None,
    output_format: str,
) -> None:
    """Show which skills and instructions reach each agent's model, and why the others do not.

    FOLDER is where the agents would be started. None is, unless you ask for the live check.
    """
    trial = trials.begin(folder, output_format) if as_installed else None
    start, personal = trial.root if trial else folder, not (check or trial)
    survey = survey_of(start, personal=personal, model=model, context_window=context_window)
    agents = [reader for reader in readers if isinstance(reader, Agent)]
    editors = [reader for reader in readers or survey.project.editors if isinstance(reader, Editor)]
    shown, counting = (agents, agents) if readers else (list(AGENTS.values()), survey.project.agents)
    documented = {editor: finds(survey, editor, personal=personal) for editor in editors}
    answers = verifying.ask_agents(survey, shown, named=bool(agents)) if live else {}
    if answers and any(survey.bases[agent].verification is not Verification.COVERED for agent in shown):
        survey = survey_of(start, personal=personal, model=model, context_window=context_window)
    found = problems(survey, counting)
    losses = sum(one.losses for one in documented.values())
    failures = losses + (len(trial.lost) if trial else 0) + sum(problem.fails_check for problem in found)
    if output_format == "text":
        if shown:
            _print_overview(survey, shown, counting)
        _point_to_trial(survey, folder)
        verifying.print_doubts((survey.bases[agent] for agent in shown), everything=verbose)
        if verbose:
            _print_skills(survey, shown)
        print_instructions(survey, shown, verbose)
        for editor, one in documented.items():
            print_editor(editor, one, verbose)
        if found or (shown and not losses):
            _print_problems(survey, found, folder, everything=verbose or check, as_installed=as_installed)
        if check:
            _print_verdict(found, failures, hint=not readers and survey.project.agents == shown)

    if html:
        environment = AgentEnvironment.current(
            start, personal=False, model=model, context_window=context_window
        )
        _write_page(html, environment, agents)

    if output_format == "json":
        report = _json(survey, shown, found, answers)
        report["agents"] |= {editor.id: editor_json(one) for editor, one in documented.items()}
        say_json(report)
    elif live:
        verifying.print_answers(answers)
    else:
        verifying.offer_live_check(survey, [agent for agent in shown if agent in counting])
    differs = any(answer.differences or answer.failure for answer in answers.values() if answer.is_installed)
    if differs or (check and failures):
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


def _point_to_trial(survey: Survey, folder: Path) -> None:
    if any(skill.item and not skill.item.is_attached for skill in survey.skills):
        from skillyard.doctor.as_installed import is_collection  # slow to import

        if is_collection(survey):
            arguments = ["--as-installed"] if folder == Path() else [str(folder), "--as-installed"]
            say(f"If these skills are for others to install, run: skillyard doctor {shlex.join(arguments)}")


def _print_verdict(found: Sequence[Problem], failures: int, hint: bool) -> None:
    say()
    if not failures:
        which = " in `keep`" if any(problem.is_accepted for problem in found) else ""
        say(
            f"Check passed: no skill is dropped, misread or unseen, "
            f"and none{which} is lost to a budget, and no rule is lost."
        )
        return
    say(f"Check failed: {counted(failures, 'problem')} above must be fixed.")
    if hint:
        say('All agents count. To name those that this project uses, set `agents = ["…"]` in skillyard.toml.')


def _json(
    survey: Survey, agents: Sequence[Agent], found: Sequence[Problem], answers: Mapping[Agent, Answer]
) -> dict[str, Any]:
    return {
        "agents": {agent.id: _agent_json(survey, agent, answers.get(agent)) for agent in agents},
        "problems": [_problem_json(survey, problem) for problem in found],
    }


def _agent_json(survey: Survey, agent: Agent, answer: Answer | None) -> dict[str, Any]:
    listing, install = survey.listings[agent], installed.find(agent)
    return {
        "checked_version": agent.version,
        "installed_version": install.version if install else None,
        **verifying.basis_json(survey.bases[agent]),
        "budget": asdict(listing.budget),
        "tokens": listing.tokens,
        "builtin_tokens": listing.builtin_tokens,
        "skills": [entry_json(entry) for entry in listing.entries],
        "instructions": instructions_json(survey.instructions.agents[agent]),
        **({"live": asdict(answer)} if answer else {}),
    }


def _problem_json(survey: Survey, problem: Problem) -> dict[str, Any]:
    return {
        "kind": problem.kind.name.lower().replace("_", "-"),
        "severity": problem.kind.severity,
        "agents": [agent.id for agent in problem.agents],
        "skills": problem.skills,
        "rules": problem.rules,
        "message": problem.message,
        "fix": problem.fix,
        "fails_check": problem.fails_check,
        "verified": not survey.mark(problem.agents),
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
    header = (
        "",
        *(label.replace("-", " ") for label in TALLIED),
        "budget used",
        "tokens a request",
        "built in",
    )
    rows = [_row(survey.bases[agent], survey.listings[agent], agent in counting) for agent in agents]
    say_table(header, rows, right=range(1, len(header)))
    say(dim("Built-in skills are not counted, but use the budget, and the last column's share of tokens."))
    if unused := [agent.title for agent in agents if agent not in counting]:
        say(dim(f"skillyard.toml does not name {joined(unused)}, so problems there are left out."))


def _row(basis: Basis, listing: Listing, counts: bool) -> list[Text]:
    numbers = [f"{count:,}" for count in listing.tally.values()]
    title = basis.title if basis.is_verified else f"{basis.title} (unverified)"
    cells = [title, *numbers, _budget(listing.budget), f"~{listing.tokens:,}", f"~{listing.builtin_tokens:,}"]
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


def _print_problems(
    survey: Survey, found: Sequence[Problem], folder: Path, everything: bool, as_installed: bool
) -> None:
    shown = found if everything else worst_of_each_kind(found, _PROBLEMS_ON_ONE_SCREEN)
    say()
    for problem in shown:
        _print_problem(problem, survey.mark(problem.agents), everything)
    if not found:
        say("No problems.")
    if len(shown) < len(found):
        say(dim(f"… and {len(found) - len(shown):,} more: skillyard doctor --verbose"))
    if name := next((problem.skills[0] for problem in found if problem.skills), None):
        arguments = [name] if folder == Path() else [name, "--in", str(folder)]
        arguments += ["--as-installed"] if as_installed else []
        say(dim(f"To follow one skill from its file to the model: skillyard why {shlex.join(arguments)}"))


def _print_problem(problem: Problem, mark: str | None, all_names: bool) -> None:
    severity = problem.kind.severity
    label = severity_label(
        severity, ("note" if severity is Severity.ADVICE else severity).ljust(len(_INDENT))
    )
    heading = problem.heading(None if all_names else _NAMES_IN_A_PROBLEM)
    place = location(problem.place) if problem.place else ""
    say(label, bold(heading), dim(f"  {place}" if heading else place))
    caveat = f" ({mark})" if mark else ""
    say(_INDENT, problem.message, caveat)
    say_fix(problem.fix and problem.fix + caveat, _INDENT)

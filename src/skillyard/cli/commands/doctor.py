import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.basis import Basis, Verification
from skillyard.agents.editors import Editor, Reader
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import TALLIED, Budget, Listing, Scope, State
from skillyard.cli import as_installed as trials
from skillyard.cli import options, verifying
from skillyard.cli.surveying import (
    entry_json,
    lost_text,
    place_json,
    sighting_json,
    state_label,
)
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
from skillyard.doctor.editors import Finds, chosen_readers
from skillyard.doctor.instructions import STATES, Instructed, Instruction
from skillyard.doctor.live import Answer
from skillyard.doctor.problems import Problem, problems, worst_of_each_kind
from skillyard.doctor.survey import Survey, survey_in
from skillyard.errors import Refusal, UnusableInput
from skillyard.skill.findings import Severity
from skillyard.util.wording import counted, joined, short_path

_PAGE_MARK = b'<meta name="generator" content="skillyard doctor">'
_PROBLEMS_ON_ONE_SCREEN = 8
_NAMES_IN_A_PROBLEM = 3
_NAMES_IN_A_LINE = 5
_FILES_IN_A_ROW = 3
_WHEN = {State.FULL: "at the start", State.DEFERRED: "when needed", State.UNSEEN: "never"}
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
    start = trial.root if trial else folder
    environment = partial(AgentEnvironment.current, start, model=model, context_window=context_window)
    survey = survey_in(environment(personal=not (check or trial)))
    shown, documented = chosen_readers(survey, readers)
    agents, counting = (shown, shown) if readers else ([], survey.project.agents)
    answers = verifying.ask_agents(survey, shown, named=bool(agents)) if live else {}
    if answers and any(survey.bases[agent].verification is not Verification.COVERED for agent in shown):
        survey = survey_in(environment(personal=not (check or trial)))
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
        _print_instructions(survey, shown, verbose)
        for editor, one in documented.items():
            _print_editor(editor, one, verbose)
        if found or (shown and not losses):
            _print_problems(survey, found, folder, everything=verbose or check, as_installed=as_installed)
        if check:
            _print_verdict(found, failures, hint=not readers and survey.project.agents == shown)

    if html:
        _write_page(html, environment(personal=False), agents)

    if output_format == "json":
        views = {agent.id: _agent_json(survey, agent, answers.get(agent)) for agent in shown}
        views |= {editor.id: _editor_json(one) for editor, one in documented.items()}
        say_json({"agents": views, "problems": [_problem_json(survey, problem) for problem in found]})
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
        "instructions": _instructions_json(survey.instructions.agents[agent]),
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
    labels = (label.replace("-", " ") for label in TALLIED)
    header = ("", *labels, "budget used", "tokens a request", "built in")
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


def _instructions_json(instructed: Instructed) -> list[dict[str, Any]]:
    return [
        {
            "path": str(entry.path),
            "state": entry.state,
            "copies": entry.copies,
            "tokens": entry.tokens,
            "kind": "rule" if entry.is_rule else "file",
            "within": entry.within and str(entry.within),
        }
        for entry in instructed.entries
    ]


def _print_instructions(survey: Survey, agents: Sequence[Agent], verbose: bool) -> None:
    found = {agent: survey.instructions.agents[agent] for agent in agents}
    if not any(one.entries for one in found.values()):
        return
    say()
    say(bold("Instructions at the start"))
    say()
    header = ("", "rules in full", "cut", "deferred", "unseen", "tokens a request", "from")
    rows = [_instructions_row(agent, one) for agent, one in found.items()]
    say_table(header, rows, right=range(1, len(header) - 1))
    for agent, instructed in found.items() if verbose else ():
        say()
        say(bold(f"{agent.title}'s instructions"))
        for entry in instructed.entries:
            say("  ", state_label(entry.state, 11), _name_of(entry), dim(_details_of(entry)))


def _instructions_row(agent: Agent, instructed: Instructed) -> list[str]:
    rules = Counter(entry.state for entry in instructed.entries if entry.is_rule)
    files = joined([_name_of(entry) for entry in instructed.loaded], _FILES_IN_A_ROW) or "no file"
    return [agent.title, *(f"{rules[state]:,}" for state in STATES), f"~{instructed.tokens:,}", files]


def _name_of(entry: Instruction) -> str:
    times = f" ({entry.copies} times)" if entry.copies > 1 else ""
    return short_path(entry.path) + times + (" (cut)" if entry.state is State.CUT else "")


def _details_of(entry: Instruction) -> str:
    if entry.within:
        return f"  in {short_path(entry.within)}"
    return f"  ~{counted(entry.tokens, 'token')}" if entry.copies else ""


def _editor_json(found: Finds) -> dict[str, Any]:
    return {
        "verified": False,
        "verification": "unverified",
        "basis": "documentation",
        "skills": [sighting_json(skill) for skill in found.skills],
        "instructions": _instructions_json(found.instructed),
        "shortfalls": [
            {"kind": one.mishap, "path": str(one.file), "message": one.cause, "fix": one.fix}
            for one in found.instructed.shortfalls
        ],
    }


def _print_editor(editor: Editor, found: Finds, verbose: bool) -> None:
    say()
    say(bold(editor.title), dim("  unverified: from its documentation"))
    names = [skill.name for skill in found.skills if skill.state is not State.UNSEEN]
    say(f"  finds {counted(len(names), 'skill')}", f": {joined(names, _NAMES_IN_A_LINE)}" if names else "")
    if unseen := sorted({skill.name for skill in found.skills} - set(names)):
        say(f"  does not find {joined(unseen, _NAMES_IN_A_LINE)}")
    if files := [short_path(entry.path) for entry in found.instructed.loaded]:
        say(f"  loads {joined(files, _NAMES_IN_A_LINE)}")
    if rules := Counter(entry.state for entry in found.instructed.entries if entry.is_rule):
        say("  gets rules: ", ", ".join(f"{rules[s]:,} {words}" for s, words in _WHEN.items() if rules[s]))
    for shortfall in found.instructed.shortfalls:
        say(f"  {short_path(shortfall.file)}: {shortfall.cause}")
        say_fix(shortfall.fix, "  ")
    if verbose:
        for skill in found.skills:
            say("  ", state_label(skill.state, 11), skill.name, dim(f"  {short_path(skill.file)}"))
        for entry in found.instructed.entries:
            say("  ", state_label(entry.state, 11), short_path(entry.path))

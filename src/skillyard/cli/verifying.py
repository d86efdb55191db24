"""How `doctor` tells whether its prediction holds for the installed releases, and asks them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import click

from skillyard.agents.agent import Agent
from skillyard.agents.basis import Basis, Verification
from skillyard.agents.live.compare import Difference
from skillyard.cli.changing import has_terminal
from skillyard.cli.terminal import Styled, bold, dim, say
from skillyard.doctor.live import Answer, ask_installed
from skillyard.doctor.survey import Survey
from skillyard.errors import UnusableInput
from skillyard.util.wording import counted, joined

_DIFFERENCES_ON_ONE_SCREEN = 3


def basis_json(basis: Basis) -> dict[str, Any]:
    seen = basis.contradiction
    observed = seen and {
        "date": seen.date,
        "folder": seen.folder,
        "differences": [*map(asdict, seen.differences)],
    }
    return {
        "version": basis.version,
        "verified": basis.is_verified,
        "verification": basis.verification,
        "doubt": basis.doubt,
        "observed": observed,
    }


def print_doubts(bases: Iterable[Basis], everything: bool) -> None:
    for basis in bases:
        if basis.doubt:
            say(Styled(basis.doubt, "yellow"))
        observed = basis.contradiction.differences if basis.contradiction else []
        shown = observed if everything else observed[:_DIFFERENCES_ON_ONE_SCREEN]
        _print_differences(shown)
        if len(shown) < len(observed):
            say(dim(f"  … and {len(observed) - len(shown):,} more: skillyard doctor --verbose"))


def offer_live_check(survey: Survey, agents: Sequence[Agent]) -> None:
    bases = (survey.bases[agent] for agent in agents)
    unasked = [basis for basis in bases if basis.install and basis.verification is Verification.UNVERIFIED]
    if unasked and has_terminal():
        say()
        titles = joined([basis.title for basis in unasked])
        if click.confirm(f"Run the live check on {titles} now? It spends no tokens.", default=True):
            print_answers(ask_agents(survey, [basis.agent for basis in unasked], named=True))


def ask_agents(survey: Survey, agents: Sequence[Agent], named: bool) -> dict[Agent, Answer]:
    say(dim("Asking the installed agents, in a throwaway copy of your skills…"), err=True)
    answers = ask_installed(agents, survey)
    missing = [f"`{agent.program}`" for agent, answer in answers.items() if not answer.is_installed]
    if len(missing) == len(agents) or (named and missing):
        raise UnusableInput(f"--live needs the agent itself, and PATH lacks {joined(missing)}")
    return answers


def print_answers(answers: Mapping[Agent, Answer]) -> None:
    for agent, answer in answers.items():
        title = bold(f"{agent.title:13}")
        if answer.failure:
            say(title, Styled("not asked: ", "red" if answer.is_installed else None), answer.failure)
        elif answer.differences:
            say(title, Styled(f"{counted(len(answer.differences), 'difference')} from the prediction", "red"))
        else:
            listed = counted(answer.listed, "skill")
            say(title, Styled("as predicted", "green"), f": it listed {listed}, built-ins included")
        _print_differences(answer.differences)
        if answer.mirror_differs:
            say(dim("  Paths count against the budget, so the prediction was made for the copy's paths."))
        if answer.note:
            say(dim(f"  {answer.note}"))


def _print_differences(differences: Iterable[Difference]) -> None:
    for difference in differences:
        say("  ", bold(difference.name))
        say("    predicted: ", difference.predicted)
        say("    really:    ", difference.actual)

"""`doctor --live`: runs the installed agents side by side and reports how they answered."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any

from skillyard.agents.agent import Agent
from skillyard.cli.terminal import Styled, bold, dim, say
from skillyard.doctor.live import Answer, ask_installed
from skillyard.doctor.survey import Survey
from skillyard.errors import UnusableInput
from skillyard.util.wording import counted, joined


def ask_agents(survey: Survey, agents: Sequence[Agent], report: dict[str, Any] | None, named: bool) -> bool:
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
        say(
            title,
            Styled("as predicted", "green"),
            f": it listed {counted(answer.listed, 'skill')}, built-ins included",
        )
    for difference in answer.differences:
        say("  ", bold(difference.name))
        say("    predicted: ", difference.predicted)
        say("    really:    ", difference.actual)
    if answer.mirror_differs:
        say(dim("  Paths count against the budget, so the prediction was made for the copy's paths."))

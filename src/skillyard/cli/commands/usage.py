from pathlib import Path

import click

from skillyard.agents.agent import Agent
from skillyard.agents.registry import AGENTS
from skillyard.cli import options
from skillyard.cli.terminal import Styled, Text, dim, say, say_json, say_table
from skillyard.doctor.pruning.usage import Coverage, SkillUse, Usage, Verdict, as_json, date, usage
from skillyard.doctor.survey import survey_of
from skillyard.util.wording import counted, joined


@click.command()
@options.start_folder
@options.agents
@options.output_format()
def command(folder: Path, agents: list[Agent], output_format: str) -> None:
    """Count each skill's calls in the agents' own logs, and name those never used.

    The logs are only read, and nothing from them is stored or sent.
    """
    found = usage(survey_of(folder), agents or list(AGENTS.values()))
    if output_format == "json":
        say_json(as_json(found))
        return
    rows = [_coverage_row(agent, coverage) for agent, coverage in found.coverage.items()]
    say_table(("logs of", "conversations", "here", "period", "lines skipped"), rows, right=(1, 2, 4))
    for agent, coverage in found.coverage.items():
        if coverage.unreadable:
            say(Styled(f"Not read, of {agent.title}: ", "yellow"), joined(coverage.unreadable, 2))
    say()
    _print_skills(found)


def _print_skills(found: Usage) -> None:
    known = [use for use in found.skills if use.verdict is not Verdict.UNKNOWN]
    if known:
        header = ("skill", "by you", "by the model", "last use", "listing tokens")
        say_table(header, map(_skill_row, known), right=(1, 2, 4))
        say(dim("Tokens are estimated over all requests, from the listings in the logs."))
    if any(use.total("modelled_tokens") for use in known):
        say(dim("With ~, partly from today's listing, as some logs hold none."))
    if never := [use for use in known if use.verdict is Verdict.NEVER]:
        cost = counted(sum(use.tokens for use in never), "token")
        say(f"Never used in this period: {counted(len(never), 'skill')}, at {cost}. See `skillyard fit`.")
    if unknown := [use.skill.name for use in found.skills if use.verdict is Verdict.UNKNOWN]:
        say(f"Unknown, as the logs cannot tell: {joined(unknown, 10)}")
    if not found.skills:
        say("There are no skills here.")


def _coverage_row(agent: Agent, coverage: Coverage) -> list[Text]:
    period = f"{_day(coverage.first)} to {_day(coverage.last)}" if coverage.conversations else dim("no logs")
    return [
        agent.title,
        f"{coverage.conversations:,}",
        f"{coverage.here:,}",
        period,
        f"{coverage.skipped_lines:,}",
    ]


def _skill_row(use: SkillUse) -> list[Text]:
    return [
        use.skill.name,
        f"{use.total('explicit'):,}",
        f"{use.total('chosen'):,}",
        _day(use.last) if use.calls else Styled("never", "yellow"),
        f"{'~' if use.total('modelled_tokens') else ''}{use.tokens:,}",
    ]


def _day(time: float | None) -> str:
    return (date(time) or "?").partition("T")[0]

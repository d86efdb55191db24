from pathlib import Path
from typing import Any

import click

from skillyard.agents.agent import Agent
from skillyard.agents.registry import AGENTS
from skillyard.cli import options
from skillyard.cli.surveying import entry_json, place_json, survey_of
from skillyard.cli.terminal import Styled, bold, dim, location, say, say_excerpt, say_fix, say_json
from skillyard.diagnosis import lookup
from skillyard.diagnosis.chain import Chain, trace
from skillyard.findings.wording import short_path

_INDENT = " " * 15


@click.command()
@click.argument("name")
@options.agents
@options.start_folder
@options.what_if
@options.output_format()
def command(
    name: str,
    agents: list[Agent],
    folder: Path,
    model: str | None,
    context_window: int | None,
    output_format: str,
) -> None:
    """Follow one skill from its file to each model, and show where that breaks."""
    survey = survey_of(folder, model=model, context_window=context_window)
    chains = {
        skill: [trace(skill, agent, survey.listings[agent]) for agent in agents or AGENTS.values()]
        for skill in lookup.find(survey, name)
    }
    if output_format == "json":
        skills = [
            {
                "name": skill.name,
                "path": str(skill.file.path),
                "agents": {c.agent.id: _json(c) for c in chains[skill]},
            }
            for skill in chains
        ]
        say_json({"skills": skills})
        return
    for skill in chains:
        say(bold(skill.name), dim(f"  {short_path(skill.file.path)}"))
        say()
        for chain in chains[skill]:
            _print(chain)


def _print(chain: Chain) -> None:
    say(bold(f"{chain.agent.title:{len(_INDENT)}}"), chain.verdict)
    for link in chain.links:
        mark = Styled("ok  ", "green") if link.holds else Styled("NO  ", "red", bold=True)
        say("  ", mark, f"{link.stage:9}", dim(link.text) if link.holds else link.text)
        if link.place:
            say(_INDENT, location(link.place))
            say_excerpt(link.place, _INDENT)
        say_fix(link.fix, _INDENT)
    if chain.entry.shown is not None:
        say(f"      {'shown':9}", f'"{chain.entry.shown}"')
    say()


def _json(chain: Chain) -> dict[str, Any]:
    links = [
        {
            "stage": link.stage,
            "holds": link.holds,
            "text": link.text,
            "fix": link.fix,
            **place_json(link.place),
        }
        for link in chain.links
    ]
    return {**entry_json(chain.entry), "verdict": chain.verdict, "chain": links}

"""Options that mean the same in every command."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from skillyard.agents.agent import Agent
from skillyard.agents.registry import AGENTS

F = TypeVar("F", bound=Callable[..., Any])

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _to_agents(context: click.Context, parameter: click.Parameter, ids: tuple[str, ...]) -> list[Agent]:
    return [agent for agent in AGENTS.values() if agent.id in ids]


agents = click.option(
    "--agent",
    "agents",
    type=click.Choice(list(AGENTS)),
    multiple=True,
    callback=_to_agents,
    help="Only this agent. May be repeated.",
)
start_folder = click.option(
    "--in", "folder", type=FOLDER, default=".", metavar="FOLDER", help="The folder that the agents start in."
)
dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
yes = click.option(
    "--yes", "-y", is_flag=True, help="Answer routine questions with yes. Never discards an edit."
)


def output_format(*further: str) -> Callable[[F], F]:
    choices = click.Choice(["text", "json", *further])
    return click.option(
        "--format", "output_format", type=choices, default="text", help="How to print the result."
    )


def what_if(command: F) -> F:
    model = click.option("--model", metavar="ID", help="Assume this model, in the agents that can run it.")
    window = click.option(
        "--context-window",
        type=click.IntRange(1, 10**9),
        metavar="TOKENS",
        help="Assume this context window.",
    )
    return model(window(command))

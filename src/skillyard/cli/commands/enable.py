import click

from skillyard.agents.agent import Agent
from skillyard.agents.switching import Mode
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.surveying import skill_names
from skillyard.cli.switching import beyond_option, switch


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...", shell_complete=skill_names)
@options.agents
@beyond_option
@change_flags
def command(names: tuple[str, ...], agents: list[Agent], beyond: bool, flags: ChangeFlags) -> None:
    """Turn skills back on in each agent.

    It lifts what `disable`, `fit` or an agent's own settings did. A switch that the skill's author set stays.
    """
    switch(names, Mode.ON, agents, beyond, flags)

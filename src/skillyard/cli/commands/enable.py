import click

from skillyard.agents.agent import Agent
from skillyard.agents.switching import Mode
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.surveying import skill_names
from skillyard.cli.switching import beyond_option, switch


@click.command()
@click.argument("name", shell_complete=skill_names)
@options.agents
@beyond_option
@change_flags
def command(name: str, agents: list[Agent], beyond: bool, flags: ChangeFlags) -> None:
    """Turn a skill back on in each agent.

    It lifts what `disable`, `fit` or an agent's own settings did. A switch that the skill's author set stays.
    """
    switch(name, Mode.ON, agents, beyond, flags)

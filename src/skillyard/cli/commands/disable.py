import click

from skillyard.agents.agent import Agent
from skillyard.agents.switching import Mode
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.surveying import skill_names
from skillyard.cli.switching import beyond_option, switch


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...", shell_complete=skill_names)
@click.option("--name-only", is_flag=True, help="List it without its description.")
@click.option("--manual-only", is_flag=True, help="Keep it from the model, but let you start it.")
@options.agents
@beyond_option
@change_flags
def command(
    names: tuple[str, ...],
    name_only: bool,
    manual_only: bool,
    agents: list[Agent],
    beyond: bool,
    flags: ChangeFlags,
) -> None:
    """Turn skills off in each agent, without removing them.

    It writes each agent's own setting, and says where an agent has none. With --global, a personal skill is
    turned off in all projects.
    """
    if name_only and manual_only:
        raise click.UsageError("Give either --name-only or --manual-only.")
    mode = Mode.NAME_ONLY if name_only else Mode.MANUAL_ONLY if manual_only else Mode.OFF
    switch(names, mode, agents, beyond, flags)

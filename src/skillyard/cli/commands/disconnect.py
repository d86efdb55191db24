from functools import partial
from pathlib import Path

import click

from skillyard.agents.agent import Agent
from skillyard.agents.connection import plans, programs
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.cli import connecting, options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.terminal import say_json


@click.command()
@options.agents
@change_flags
def command(agents: list[Agent], flags: ChangeFlags) -> None:
    """Stop the hook and the MCP server from acting in this project.

    With an agent's last connected project, they also leave its settings. A team server leaves the
    project's settings.
    """
    root, ours = connecting.project_root(), programs.installed()
    environment = AgentEnvironment.current(Path.cwd())
    plan = partial(plans.disconnecting, root, environment, programs=ours)
    agents = agents or list(AGENTS.values())
    effect, idle = "gets disconnected from {}.", "This project is not connected."
    report = connecting.change_connection(
        root, plan, agents, flags, effect=effect, idle=idle, way_back="connect"
    )
    if flags.is_json:
        say_json(report)
    connecting.exit_if_incomplete(report)

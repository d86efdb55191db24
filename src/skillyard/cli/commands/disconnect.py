from pathlib import Path

import click

from skillyard.agents.agent import Agent
from skillyard.agents.connection import plans, programs
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.cli import connecting, options
from skillyard.cli.installing import ChangeFlags, change_flags
from skillyard.cli.terminal import say_json


@click.command()
@options.agents
@change_flags
def command(agents: list[Agent], flags: ChangeFlags) -> None:
    """Stop the hook and the MCP server from acting in this project.

    With an agent's last connected project, they also leave its settings. A team server leaves the
    project's settings.
    """
    root, ours, environment = (
        connecting.project_root(),
        programs.installed(),
        AgentEnvironment.current(Path.cwd()),
    )
    chosen = agents or list(AGENTS.values())
    plan = connecting.carry_out(
        root,
        lambda: plans.disconnecting(root, environment, chosen, ours),
        flags,
        "gets disconnected from {}.",
    )
    if flags.is_json:
        say_json(connecting.plan_json(root, plan))
    else:
        connecting.print_outcome(plan, flags, idle="This project is not connected.", way_back="connect")

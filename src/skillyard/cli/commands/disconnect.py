from pathlib import Path

import click

from skillyard.agents.agent import Agent
from skillyard.agents.registry import AGENTS
from skillyard.agents.situation import Situation
from skillyard.cli import connecting, options
from skillyard.cli.installing import Manner, manner_options
from skillyard.cli.terminal import say_json
from skillyard.connection import plans, programs


@click.command()
@options.agents
@manner_options
def command(agents: list[Agent], manner: Manner) -> None:
    """Stop the hook and the MCP server from acting in this project.

    With an agent's last connected project, they also leave its settings. A team server leaves the
    project's settings.
    """
    root, ours, situation = connecting.project_root(), programs.installed(), Situation.current(Path.cwd())
    chosen = agents or list(AGENTS.values())
    plan = connecting.carry_out(
        root, lambda: plans.disconnecting(root, situation, chosen, ours), manner, "gets disconnected from {}."
    )
    if manner.is_json:
        say_json(connecting.plan_json(root, plan))
    else:
        connecting.print_outcome(plan, manner, idle="This project is not connected.", way_back="connect")

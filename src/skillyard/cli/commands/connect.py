from functools import partial
from pathlib import Path

import click

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.connection import connected, health, origins, plans, programs
from skillyard.agents.environment import AgentEnvironment
from skillyard.cli import connecting, options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.terminal import Styled, say, say_fix, say_json
from skillyard.errors import UnusableInput
from skillyard.inventory.project import Project
from skillyard.workspace.briefing.catalog import Catalog
from skillyard.workspace.briefing.view import View


@click.command()
@options.agents
@click.option("--url", help="Connect to this team server instead.")
@change_flags
def command(agents: list[Agent], url: str | None, flags: ChangeFlags) -> None:
    """Have agents bring this project's skills, rules and memories to each prompt.

    It registers the prompt hook and the MCP server in your own settings, for the agents that are installed.
    They act only in projects where you have run this. Run it again after moving or reinstalling Skillyard.

    With --url it registers a team's MCP server in this project's settings, which you can commit. Agents
    take your token from the variable SKILLYARD_TOKEN.
    """
    root, ours = connecting.project_root(), programs.installed()
    environment = AgentEnvironment.current(Path.cwd())
    address = None if url is None else origins.parse(url).url + origins.MCP_PATH
    agents = agents or _present(root)
    if address:
        plan = partial(plans.joining_team, root, programs=ours, url=address)
    else:
        plan = partial(plans.connecting, root, environment, programs=ours)
    effect = "gets the team's server in {}." if address else "gets connected to {}."
    report = connecting.change_connection(
        root, plan, agents, flags, effect=effect, idle="Already connected.", way_back="disconnect"
    )
    agents = [agent for agent in agents if agent.id not in report["left_out"]]
    if not (address or flags.dry_run):
        for agent in agents:
            with Catalog.of(View(str(root), str(environment.cwd), agent.id)):
                pass  # so that the first prompt need not wait for the index
    steps = [
        (agent, reason)
        for agent in agents
        for reason in (
            health.team_steps(agent, root) if address else health.steps_left(agent, environment, ours)
        )
    ]
    if flags.is_json:
        left = [{"agent": agent.id, "cause": reason.text, "fix": reason.fix} for agent, reason in steps]
        say_json({**report, "steps": left})
    else:
        for agent, reason in steps:
            say(Styled(f"Left to you in {agent.title}: ", "yellow"), reason.text)
            say_fix(reason.fix, "  ")
    connecting.exit_if_incomplete(report)


def _present(root: Path) -> list[Agent]:
    before = set(connected.load().get(str(root), [])).union(*health.left_behind(root).values())
    agents = [agent for agent in Project.around(root).agents if agent.id in before or installed.find(agent)]
    if not agents:
        raise UnusableInput("None of the project's agents is on PATH. Name one with --agent.")
    return agents

import os
from pathlib import Path
from typing import Any

import click

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.editors import EDITORS, Editor
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.agents.unverified import UNVERIFIED, DocumentedAgent
from skillyard.cli import options
from skillyard.cli.terminal import bold, dim, say, say_json
from skillyard.util.wording import short_path


@click.command()
@click.argument("folder", type=options.FOLDER, default=".")
@options.output_format()
def command(folder: Path, output_format: str) -> None:
    """List the agents that Skillyard knows, and the folders that each searches."""
    environment = AgentEnvironment.current(folder)
    agents = [
        *(_measured(agent, environment) for agent in AGENTS.values()),
        *map(_documented, EDITORS.values()),
        *map(_documented, UNVERIFIED),
    ]
    if output_format == "json":
        say_json({"agents": agents})
        return
    for agent in agents:
        if agent["verified"]:
            here = f", {agent['installed_version']} installed" if agent["installed_version"] else ""
            covered = f"{agent['oldest_version']} to {agent['checked_version']}"
            remark = f"--agent {agent['id']}, checked on {covered}{here}"
        else:
            remark = "unverified: from documentation only"
            remark = f"--agent {agent['id']}, {remark}" if agent["id"] else remark
        say(bold(agent["title"]), dim(f"  {remark}"))
        say("  ", "  ".join(agent["folders"]))


def _measured(agent: Agent, environment: AgentEnvironment) -> dict[str, Any]:
    install = installed.find(agent)
    home = os.path.join(environment.home, "").replace(os.sep, "/")
    folders = [short_path(root.folder.path) for root in agent.predictor.predict(environment).roots]
    return {
        "id": agent.id,
        "title": agent.title,
        "verified": True,
        "oldest_version": agent.releases.oldest,
        "checked_version": agent.version,
        "installed_version": install.version if install else None,
        "folders": ["~/" + path.removeprefix(home) if path.startswith(home) else path for path in folders],
    }


def _documented(agent: Editor | DocumentedAgent) -> dict[str, Any]:
    folders = [*agent.project_folders, *(f"~/{folder}" for folder in agent.home_folders)]
    return {
        "id": agent.id if isinstance(agent, Editor) else None,
        "title": agent.title,
        "verified": False,
        "folders": folders,
    }

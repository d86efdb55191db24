from pathlib import Path
from typing import Any

import click

from skillyard.agents.connection import connected
from skillyard.cli import options, team


@click.command()
@options.start_folder
@click.option("--if-connected", metavar="AGENT", help="Serve nothing where `connect` has not connected it.")
@click.option("--http", is_flag=True, help="Serve a team. The options below belong to this.")
@team.server_options
def command(folder: Path, if_connected: str | None, http: bool, **for_http: Any) -> None:
    """Serve the workspace to an agent over MCP, or with --http to a team.

    MCP runs on stdin and stdout. With --http, people who have a token get the console, and their agents get
    MCP at /mcp. Each of their writes is a git commit.
    """
    if http:
        return team.serve(folder, for_http)
    for name in for_http:
        if click.get_current_context().get_parameter_source(name) is not click.ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name.replace('_', '-')} needs --http.")

    from skillyard.mcp import stdio  # the SDK takes most of a second to import

    if if_connected and not connected.root_of(str(folder), if_connected):
        from mcp.server.mcpserver import MCPServer

        return stdio.run(MCPServer("skillyard", log_level="WARNING"))  # exiting would show as a failure

    from skillyard.mcp.server import build
    from skillyard.mcp.tools import Tools

    return stdio.run(build(Tools(folder.resolve())))

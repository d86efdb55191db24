from pathlib import Path

import click

from skillyard.cli import options
from skillyard.connection import connected


@click.command()
@options.start_folder
@click.option("--if-connected", metavar="AGENT", help="Serve nothing where `connect` has not connected it.")
def command(folder: Path, if_connected: str | None) -> None:
    """Serve the workspace to an agent over MCP, on stdin and stdout."""
    from skillyard.mcp import stdio  # the SDK takes most of a second to import

    if if_connected and not connected.root_of(str(folder), if_connected):
        from mcp.server.mcpserver import MCPServer

        return stdio.run(MCPServer("skillyard", log_level="WARNING"))  # exiting would show as a failure

    from skillyard.mcp.server import build
    from skillyard.mcp.tools import Tools

    return stdio.run(build(Tools(folder.resolve())))

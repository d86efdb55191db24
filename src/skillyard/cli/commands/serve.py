from pathlib import Path

import click

from skillyard.cli import options


@click.command()
@options.start_folder
def command(folder: Path) -> None:
    """Serve the workspace to an agent over MCP, on stdin and stdout."""
    from skillyard.mcp.server import build  # the SDK takes most of a second to import
    from skillyard.mcp.tools import Tools

    build(Tools(folder.resolve())).run("stdio")

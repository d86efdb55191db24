import logging
from functools import partial
from pathlib import Path
from typing import Any

import click

from skillyard.agents.connection import connected, origins
from skillyard.cli import options
from skillyard.cli.terminal import dim, say
from skillyard.util.wording import printable

_option = partial(click.option, show_default=True)


@click.command()
@options.start_folder
@click.option("--if-connected", metavar="AGENT", help="Serve nothing where `connect` has not connected it.")
@click.option("--http", is_flag=True, help="Serve a team. The options below belong to this.")
@_option("--host", default="127.0.0.1", metavar="ADDRESS", help="The address to listen on.")
@_option("--port", type=click.IntRange(0, 65535), default=8765, metavar="N", help="0 picks a free port.")
@_option("--tls-cert", type=options.FILE, help="Serve HTTPS with this certificate chain, in PEM.")
@_option("--tls-key", type=options.FILE, help="The certificate's key.")
@_option("--public-url", metavar="URL", help="The only address to answer to.")
@_option("--behind-proxy", is_flag=True, help="A proxy at --public-url provides TLS.")
@_option("--branch", default="skillyard-team", metavar="NAME", help="The remote branch to push to.")
@_option("--no-push", is_flag=True, help="Keep the commits in the checkout.")
@_option("--no-pull", is_flag=True, help="Do not merge the branch's upstream.")
@_option(
    "--sync-every", type=click.IntRange(1, 86400), default=60, metavar="SECONDS", help="How often to pull."
)
def command(folder: Path, if_connected: str | None, http: bool, **for_http: Any) -> None:
    """Serve the workspace to an agent over MCP, or with --http to a team.

    MCP runs on stdin and stdout. With --http, people who have a token get the console, and their agents get
    MCP at /mcp. Each of their writes is a git commit.
    """
    if http:
        return _serve_team(folder, for_http)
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


def _serve_team(folder: Path, given: dict[str, Any]) -> None:
    from skillyard.web.team.exposure import Exposure

    public = origins.parse(given["public_url"]) if given["public_url"] else None
    exposure = Exposure(
        given["host"], given["port"], given["tls_cert"], given["tls_key"], public, given["behind_proxy"]
    )

    from skillyard.web.team.server import TeamServer  # slow to import, so after the refusals
    from skillyard.web.team.syncing import Sharing

    _start_log()
    sharing = Sharing(given["branch"], not given["no_pull"], not given["no_push"], given["sync_every"])
    server = TeamServer(folder, exposure, sharing)
    has_tokens = bool(server.tokens.holders())
    click.echo(server.url)
    say(f"Serving {server.root}, with MCP at {origins.MCP_PATH}. {server.syncer.summary}", err=True)
    if not has_tokens:
        say("No one can get in yet. ", dim("skillyard token create NAME --write"), err=True)
    server.run()


class _OneLine(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return printable(super().formatMessage(record))


def _start_log() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("skillyard.web.team").setLevel(logging.INFO)

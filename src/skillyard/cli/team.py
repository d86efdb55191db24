"""The options of `serve --http`, and its log."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from skillyard.agents.connection import origins
from skillyard.cli.options import FILE
from skillyard.cli.terminal import dim, say
from skillyard.util.wording import printable

_option = partial(click.option, show_default=True)
_OPTIONS = (
    _option("--host", default="127.0.0.1", metavar="ADDRESS", help="The address to listen on."),
    _option("--port", type=click.IntRange(0, 65535), default=8765, metavar="N", help="0 picks a free port."),
    _option("--tls-cert", type=FILE, help="Serve HTTPS with this certificate chain, in PEM."),
    _option("--tls-key", type=FILE, help="The certificate's key."),
    _option("--public-url", metavar="URL", help="The only address to answer to."),
    _option("--behind-proxy", is_flag=True, help="A proxy at --public-url provides TLS."),
    _option("--branch", default="skillyard-team", metavar="NAME", help="The remote branch to push to."),
    _option("--no-push", is_flag=True, help="Keep the commits in the checkout."),
    _option("--no-pull", is_flag=True, help="Do not merge the branch's upstream."),
    _option(
        "--sync-every",
        type=click.IntRange(1, 86400),
        default=60,
        metavar="SECONDS",
        help="How often to pull.",
    ),
)


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def serve(folder: Path, given: dict[str, Any]) -> None:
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

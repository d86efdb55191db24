import os
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from skillyard.cli import options
from skillyard.cli.terminal import dim, say


@click.command()
@options.start_folder
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Listen on this port of 127.0.0.1.")
@click.option("--no-open", is_flag=True, help="Only print the link, and open no browser.")
def command(folder: Path, port: int | None, no_open: bool) -> None:
    """Look at the workspace and edit it in your browser.

    It listens on loopback only, and lets you in by a link that works once.
    """
    from skillyard.web.serving import LocalServer  # `--help` loads every command, and needs no web server

    server = LocalServer(folder, port)
    click.echo(link := server.new_link())
    say(dim("This link works once. Press Enter for a new one, and Ctrl-C to stop."), err=True)
    if sys.stdin.isatty():
        if sys.platform != "win32":
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # reading would stop a console started with `&`
        threading.Thread(target=_renew, args=[server.new_link], daemon=True).start()
    if not no_open and sys.stdout.isatty() and _has_display():
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    sys.setswitchinterval(0.0005)  # pages must get their turn while a thread reads all the skills
    server.run()


def _renew(new_link: Callable[[], str]) -> None:
    """Unbuffered, since a thread that waits in `sys.stdin` holds a lock that Python needs to exit."""
    with suppress(OSError):
        while os.read(sys.stdin.fileno(), 1024):
            click.echo(new_link())


def _has_display() -> bool:
    """Without one, a text browser would take over the terminal and use the link up."""
    return sys.platform in ("darwin", "win32") or bool(os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"})

"""The `skillyard` program: its table of commands, and the one place where failures become exit statuses."""

import io
import os
import sys
import tempfile
import traceback
from importlib import import_module
from typing import Any, cast

import click

from skillyard import __version__
from skillyard.errors import SkillyardError, UnusableInput
from skillyard.util.executables import bar_working_folder
from skillyard.util.wording import printable

BUG_STATUS = 3
INTERRUPT_STATUS = 130

COMMANDS_BY_TASK = {
    "See what agents see": ("doctor", "why", "list", "show", "search", "agents", "console"),
    "Check and test skills": ("lint", "audit", "eval", "tune", "run"),
    "Install skills": (
        "init",
        "add",
        "sync",
        "status",
        "diff",
        "patch",
        "outdated",
        "update",
        "remove",
        "import",
    ),
    "Make and publish skills": ("new", "record", "pack"),
    "Keep the skills that earn their cost": ("usage", "fit", "disable", "enable"),
    "Keep knowledge at paths": ("skill", "rule", "memory", "context"),
    "Bring it to agents and to a team": ("connect", "disconnect", "serve", "token", "lsp"),
    "Take changes back": ("undo", "history"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMANDS_BY_TASK.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for task, names in COMMANDS_BY_TASK.items():
            with formatter.section(task):
                formatter.write_dl([(f"{name:10}", _load(name).get_short_help_str(90)) for name in names])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SkillyardError as error:
            message = "\n".join(printable(line) for line in str(error).split("\n"))
            click.echo(f"{click.style('Error:', fg='red', bold=True)} {message}", err=True)
            ctx.exit(error.exit_status)
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(INTERRUPT_STATUS)


def _load(name: str) -> click.Command:
    return cast(click.Command, import_module(f"skillyard.cli.commands.{name}").command)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="skillyard")
def app() -> None:
    """See what coding agents really make of your Agent Skills. Start with `skillyard doctor`."""
    try:
        os.getcwd()
    except FileNotFoundError:
        raise UnusableInput("the working folder no longer exists; `cd` to one that does") from None


def run() -> None:
    bar_working_folder()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a redirected stream on Windows is not UTF-8
    try:
        app(prog_name="skillyard")
    except Exception as error:  # noqa: BLE001
        _report_bug(error)
        sys.exit(BUG_STATUS)


def _report_bug(error: Exception) -> None:
    with tempfile.NamedTemporaryFile(
        "w", prefix="skillyard-", suffix=".log", delete=False, encoding="utf-8", errors="backslashreplace"
    ) as log:
        traceback.print_exception(error, file=log)
    click.echo(printable(f"Skillyard {__version__} hit a bug of its own: {error!r}"), err=True)
    click.echo(f"Please report it, with the details in {log.name}", err=True)

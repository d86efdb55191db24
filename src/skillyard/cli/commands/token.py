from pathlib import Path

import click

from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.terminal import dim, say, say_json, say_table
from skillyard.errors import UnusableInput
from skillyard.web.team.checkout import root_around
from skillyard.web.team.tokens import NO_EMAIL, USUAL_LIFE, Holder, Tokens, life_from

_checkout = click.option(
    "--in", "folder", type=options.FOLDER, default=".", metavar="FOLDER", help="The checkout that is served."
)


@click.group()
def command() -> None:
    """Let people into this checkout's team server, `skillyard serve --http`."""


@command.command()
@click.argument("name")
@click.option("--write", "may_write", is_flag=True, help="Let it change items too, as commits by NAME.")
@click.option("--email", default=NO_EMAIL, metavar="ADDRESS", help="The address on NAME's commits.")
@click.option(
    "--expires",
    default=str(USUAL_LIFE.days),
    show_default=True,
    metavar="WHEN",
    help="Days, hours as 12h, a last day as 2030-12-31, or never.",
)
@_checkout
@change_flags
def create(name: str, may_write: bool, email: str, expires: str, folder: Path, flags: ChangeFlags) -> None:
    """Make a token for one person, and print it this once."""
    tokens = Tokens(root_around(folder))
    tokens.check_new(name, email)
    life = life_from(expires)
    token = None if flags.dry_run else tokens.create(name, may_write=may_write, email=email, life=life)
    holder = tokens.named(name) if token else None
    ends = _row(holder)["expires"] if holder else None
    if flags.is_json:
        say_json({"name": name, "access": _access(may_write), "token": token, "expires": ends})
    elif token:
        click.echo(token)
        say(dim(f"It expires at {ends}." if ends else "It never expires."), err=True)
    else:
        say(f"{name} would get a {_access(may_write)} token.", err=True)


@command.command("list")
@_checkout
@options.output_format()
def list_(folder: Path, output_format: str) -> None:
    """List who has a token."""
    rows = list(map(_row, Tokens(root_around(folder)).holders()))
    if output_format == "json":
        say_json({"tokens": rows})
    elif rows:
        say_table(list(rows[0]), [[cell or "never" for cell in row.values()] for row in rows])
    else:
        say("No one has a token. ", dim("skillyard token create NAME"))


@command.command()
@click.argument("name")
@_checkout
@change_flags
def revoke(name: str, folder: Path, flags: ChangeFlags) -> None:
    """End a person's access at once, in open consoles too."""
    tokens = Tokens(root_around(folder))
    if not (holder := tokens.named(name)):
        raise UnusableInput(f"{name} has no token. `skillyard token list` shows who has one.")
    if not flags.dry_run:
        tokens.revoke(holder)
    if flags.is_json:
        say_json({**_row(holder), "revoked": not flags.dry_run})
    else:
        say(f"The token of {holder.name} {'would be' if flags.dry_run else 'is'} revoked.")


def _row(holder: Holder) -> dict[str, str | None]:
    access, created = _access(holder.may_write), holder.created.isoformat()
    expires = holder.expires.isoformat() if holder.expires else None
    return {
        "name": holder.name,
        "access": access,
        "email": holder.email,
        "created": created,
        "expires": expires,
    }


def _access(may_write: bool) -> str:
    return "write" if may_write else "read"

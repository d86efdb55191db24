from pathlib import Path
from typing import Any

import click

from skillyard.authoring.catalog import TEMPLATES
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.creating import Creation
from skillyard.cli.gate import gate_options
from skillyard.cli.text_input import TextInput
from skillyard.planning.audit_gate import AuditGate

_TEMPLATE_LINES = "\n".join(f"  {name:19}{template.summary}" for name, template in TEMPLATES.items())


@click.command(epilog=f"\b\nTemplates:\n{_TEMPLATE_LINES}")
@click.argument("name", required=False)
@click.option("--template", type=click.Choice(list(TEMPLATES)), metavar="NAME", help="Start from this one.")
@click.option("--description", default="", metavar="TEXT", help="What it does. With this, nothing is asked.")
@click.option("--when", "use_when", default="", metavar="TEXT", help='What follows "Use when".')
@click.option("--not-when", default="", metavar="TEXT", help='What follows "Do not use when".')
@click.option("--body", metavar="TEXT", help="The instructions, in place of the template's.")
@click.option("--from", "source", metavar="FILE", help="Take them from this file, or `-` for stdin.")
@click.option(
    "--manual-only", is_flag=True, help="Only the user may start it, in the agents that allow that."
)
@click.option("--openai-yaml", is_flag=True, help="Also write agents/openai.yaml.")
@options.path
@options.personal
@click.option("--bundled", is_flag=True, help="Install the bundled skills under their own names.")
@gate_options
@change_flags
def command(
    name: str | None,
    template: str | None,
    body: str | None,
    source: str | None,
    path: Path | None,
    personal: bool,
    bundled: bool,
    gate: AuditGate,
    flags: ChangeFlags,
    **given: Any,
) -> None:
    """Create a skill from a template, with starter eval cases, linked for the project's agents.

    In a terminal it asks a few questions and opens your editor.
    """
    if bundled == bool(name) or (bundled and any((template, body, source, *given.values()))):
        raise click.UsageError("Give a NAME, or else --bundled with nothing that describes a skill.")
    if body is not None and source is not None:
        raise click.UsageError("--body and --from exclude each other.")
    creation = Creation(flags, gate, path, personal)
    if name:
        creation.create(name, template, TextInput(body, source), **given)
    else:
        creation.install_bundled()

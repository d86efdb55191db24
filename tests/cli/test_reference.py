"""docs/commands.md is written from the commands themselves. Running this file renews it."""

import inspect
from pathlib import Path

import click

from skillyard.cli.app import COMMANDS_BY_TASK, app

PAGE = Path(__file__).parents[2] / "docs/commands.md"
RENEW = "python tests/cli/test_reference.py"


def reference():
    top = click.Context(app, info_name="skillyard")
    lines = [
        f"<!-- Generated. To renew it, run: {RENEW} -->",
        "# Commands",
        "",
        "Every command and option. `skillyard COMMAND --help` shows the same in a terminal.",
        "",
        "| To | Use |",
        "|---|---|",
    ]
    for task, names in COMMANDS_BY_TASK.items():
        lines.append(f"| {task} | {', '.join(f'[`{name}`](#{name})' for name in names)} |")
    for name in app.list_commands(top):
        lines += section(app.get_command(top, name), name, top, "##")
    return "\n".join(lines) + "\n"


def section(command, name, parent, level):
    context = click.Context(command, parent, name)
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    title = context.command_path.removeprefix("skillyard ")
    lines = ["", f"{level} {title}", "", "```", usage, "```", "", inspect.cleandoc(command.help)]
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    if rows := [option.get_help_record(context) for option in options if not option.hidden]:
        lines += ["", "| Option | Meaning |", "|---|---|"]
        lines += [f"| `{cell(option)}` | {cell(meaning)} |" for option, meaning in rows]
    if command.epilog:
        lines += ["", "```", command.epilog.removeprefix("\b\n"), "```"]
    for inner, subcommand in getattr(command, "commands", {}).items():
        lines += section(subcommand, inner, context, "###")
    return lines


def cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def test_the_command_reference_is_current():
    is_current = PAGE.read_text(encoding="utf-8") == reference()
    assert is_current, f"docs/commands.md is stale. Run: {RENEW}"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")

import click

from skillyard.agents.editors import Reader
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, apply_change, change_flags, say_done
from skillyard.cli.connecting import project_root
from skillyard.cli.terminal import bold, dim, say, say_json
from skillyard.doctor import starting
from skillyard.inventory.project import Project


@click.command()
@options.readers
@change_flags
def command(readers: list[Reader], flags: ChangeFlags) -> None:
    """Write skillyard.toml, with the agents that this project uses and the folders to exclude.

    Settings that are there already stay. --agent names the agents yourself.
    """
    project = Project(project_root())
    start = starting.plan(project, readers)

    def show() -> None:
        for agent, sign in start.agents.items():
            say("agent    ", bold(agent), dim(f"  ({sign})"))
        for pattern in start.exclude:
            say("exclude  ", bold(pattern))

    is_applied = apply_change(flags, project.root, start.change, show=show)
    if flags.is_json:
        found = {"agents": list(start.agents), "exclude": start.exclude, "next": start.next_step}
        say_json({"applied": is_applied, "path": str(project.config_file), **found})
        return
    say_done(flags, "Wrote skillyard.toml. Commit it." if is_applied else "skillyard.toml stays as it is.")
    say(
        "Next: ",
        bold(start.next_step),
        f" {start.why_next}. Then `skillyard doctor` shows what each one sees.",
    )

import click

from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.installing import run_job
from skillyard.cli.surveying import skill_names
from skillyard.install.installing import remove
from skillyard.inventory.project import Project
from skillyard.planning.draft import Draft
from skillyard.planning.job import Job


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...", shell_complete=skill_names)
@click.option("--force", is_flag=True, help="Also if it is hand-written or holds your edits.")
@options.project
@change_flags
def command(names: tuple[str, ...], force: bool, project: Project, flags: ChangeFlags) -> None:
    """Remove skills, with their links and their lines in the toml and the lock."""

    def work(draft: Draft) -> None:
        skills = {skill.key: skill for skill in map(draft.installation.find, names)}
        for key in sorted(skills):
            remove(draft, skills[key], force=force)

    run_job(Job("remove", project, work), flags, idle="There is nothing to remove.")

import click

from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.installing import compile_changed_rules, resolver_for, run_job
from skillyard.cli.surveying import skill_names
from skillyard.install import following
from skillyard.install.installing import remove
from skillyard.install.needs import remarks_on_removal
from skillyard.install.targets import targets
from skillyard.inventory.project import Project
from skillyard.planning.draft import Draft
from skillyard.planning.job import Job


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME|SOURCE...", shell_complete=skill_names)
@click.option("--force", is_flag=True, help="Also if it is hand-written or holds your edits.")
@options.project
@change_flags
def command(names: tuple[str, ...], force: bool, project: Project, flags: ChangeFlags) -> None:
    """Remove skills, with their links and their lines in the toml and the lock.

    Given a source, it removes all that came from there. `update` brings none of it back.
    """

    def work(draft: Draft) -> None:
        meant = targets(draft.installation, resolver_for(project), names)
        for name in sorted(meant.followed):
            following.stop(draft, name)
        for key in sorted(meant.items):
            remove(draft, meant.items[key], force=force)
        draft.report.notes += remarks_on_removal(draft.installation, meant.items.values())
        compile_changed_rules(draft)

    run_job(Job("remove", project, work), flags, idle="There is nothing to remove.")

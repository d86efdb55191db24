import click

from skillyard.cli.completion import skill_names
from skillyard.cli.installing import Manner, carry_out, conclude, manner_options, site_option
from skillyard.packages.draft import Draft
from skillyard.packages.installing import remove
from skillyard.packages.job import Job
from skillyard.packages.site import Site


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...", shell_complete=skill_names)
@click.option("--force", is_flag=True, help="Also if it is hand-written or holds your edits.")
@site_option
@manner_options
def command(names: tuple[str, ...], force: bool, site: Site, manner: Manner) -> None:
    """Remove skills, with their links and their lines in the toml and the lock."""

    def work(draft: Draft) -> None:
        for key in sorted(set(map(draft.inventory.find, names))):
            remove(draft, key, force=force)

    conclude(carry_out(Job("remove", site, work), manner, idle="There is nothing to remove."), manner)

import click

from skillyard.cli.installing import (
    Manner,
    carry_out,
    conclude,
    manner_options,
    screen_options,
    site_option,
    supply_for,
)
from skillyard.packages.importing import import_all
from skillyard.packages.job import Job
from skillyard.packages.screening import Screen
from skillyard.packages.site import Site


@click.command()
@site_option
@screen_options
@manner_options
def command(site: Site, screen: Screen, manner: Manner) -> None:
    """Take over the skills in agents' own folders, and those of `npx skills`.

    They move to .agents/skills, where every agent gets them. Copies that differ are left alone.
    """
    supply = supply_for(site)
    job = Job("import", site, lambda draft: import_all(draft, supply), screen=screen)
    conclude(carry_out(job, manner, idle="There is nothing to import."), manner)

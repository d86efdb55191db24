import click

from skillyard.cli.completion import skill_names
from skillyard.cli.installing import (
    Manner,
    carry_out,
    conclude,
    manner_options,
    screen_options,
    site_option,
    supply_for,
)
from skillyard.packages.job import Job
from skillyard.packages.report import Choice
from skillyard.packages.screening import Screen
from skillyard.packages.site import Site
from skillyard.packages.syncing import update


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...", shell_complete=skill_names)
@click.option("--diff", is_flag=True, help="Show every line that changes. --dry-run does so too.")
@click.option("--keep-mine", is_flag=True, help="Keep your version of the files in conflict.")
@click.option("--take-theirs", is_flag=True, help="Take the source's version of the files in conflict.")
@click.option("--resolved", is_flag=True, help="Take the files in conflict as you have resolved them.")
@site_option
@screen_options
@manner_options
def command(
    names: tuple[str, ...],
    diff: bool,
    keep_mine: bool,
    take_theirs: bool,
    resolved: bool,
    site: Site,
    screen: Screen,
    manner: Manner,
) -> None:
    """Bring skills up to date with their sources, merging in your edits.

    On a conflict the skill stays as it is, and the other skills go ahead.
    """
    flags = {Choice.MINE: keep_mine, Choice.THEIRS: take_theirs, Choice.RESOLVED: resolved}
    choices = [choice for choice, is_given in flags.items() if is_given]
    if len(choices) > 1:
        raise click.UsageError("Give only one of --keep-mine, --take-theirs and --resolved.")
    supply = supply_for(site)
    job = Job("update", site, lambda draft: update(draft, supply, names), next(iter(choices), None), screen)
    conclude(carry_out(job, manner, idle="Already up to date.", diff=diff or manner.dry_run), manner)

from functools import partial

import click

from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.gate import gate_options
from skillyard.cli.installing import compile_changed_rules, resolver_for, run_job
from skillyard.cli.surveying import skill_names
from skillyard.install.syncing import update
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.conflicts import Choice
from skillyard.planning.draft import Draft
from skillyard.planning.job import Job


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME|SOURCE]...", shell_complete=skill_names)
@click.option("--diff", is_flag=True, help="Show every line that changes. --dry-run does so too.")
@click.option("--keep-mine", is_flag=True, help="Keep your version of the files in conflict.")
@click.option("--take-theirs", is_flag=True, help="Take the source's version of the files in conflict.")
@click.option("--resolved", is_flag=True, help="Take the files in conflict as you have resolved them.")
@options.project
@gate_options
@partial(change_flags, further_formats=["markdown"])
def command(
    names: tuple[str, ...],
    diff: bool,
    keep_mine: bool,
    take_theirs: bool,
    resolved: bool,
    project: Project,
    gate: AuditGate,
    flags: ChangeFlags,
) -> None:
    """Bring skills up to date with their sources, merging in your edits.

    A followed source also brings what it has added, renamed or retired. On a conflict the skill stays as it
    is, and the other skills go ahead. `--format markdown` prints a summary for a pull request.
    """
    given = {Choice.MINE: keep_mine, Choice.THEIRS: take_theirs, Choice.RESOLVED: resolved}
    choices = [choice for choice, is_given in given.items() if is_given]
    if len(choices) > 1:
        raise click.UsageError("Give only one of --keep-mine, --take-theirs and --resolved.")
    resolver = resolver_for(project)

    def work(draft: Draft) -> None:
        update(draft, resolver, names)
        compile_changed_rules(draft)

    job = Job("update", project, work, next(iter(choices), None), gate)
    run_job(job, flags, idle="Already up to date.", diff=diff or flags.dry_run)

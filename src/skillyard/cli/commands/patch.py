import click

from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.gate import gate_options
from skillyard.cli.installing import resolver_for, run_job
from skillyard.cli.surveying import skill_names
from skillyard.install import patching
from skillyard.install.installing import keep
from skillyard.inventory import keys
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.draft import Draft
from skillyard.planning.job import Job
from skillyard.workspace.compiling import sync_rules


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...", shell_complete=skill_names)
@click.option("--drop", is_flag=True, help="Give the patch up. The files stay, and count as edited again.")
@options.project
@gate_options
@change_flags
def command(
    names: tuple[str, ...], drop: bool, project: Project, gate: AuditGate, flags: ChangeFlags
) -> None:
    """Record your edits to an installed skill as intended.

    Commit the patch with the lock. `sync --check` then passes, a clone gets the edits too, and `update`
    renews the patch. It works for installed rules and memories as well.
    """
    resolver = resolver_for(project)

    def work(draft: Draft) -> None:
        skills = {skill.key: skill for skill in map(draft.installation.find, names)}.values()
        for skill in skills:
            if drop:
                patching.drop(draft, skill)
            else:
                patching.record(draft, resolver, skill)
                keep(draft, skill)
        if any(keys.is_note(skill.key) and skill.folder.parent.name == "rules" for skill in skills):
            sync_rules(draft)  # or `sync --check` would still fail, on the compiled files

    idle = "There is no patch to drop." if drop else "There are no new edits to record."
    run_job(Job("patch", project, work, gate=gate), flags, idle=idle)

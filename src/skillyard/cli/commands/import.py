import click

from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.gate import gate_options
from skillyard.cli.installing import resolver_for, run_job
from skillyard.install.importing import import_all
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.job import Job


@click.command()
@options.project
@gate_options
@change_flags
def command(project: Project, gate: AuditGate, flags: ChangeFlags) -> None:
    """Take over the skills in agents' own folders, and those of `npx skills`.

    They move to .agents/skills, where every agent gets them. Copies that differ are left alone.
    """
    resolver = resolver_for(project)
    job = Job("import", project, lambda draft: import_all(draft, resolver), gate=gate)
    run_job(job, flags, idle="There is nothing to import.")

import click

from skillyard.cli.installing import (
    ChangeFlags,
    carry_out,
    change_flags,
    conclude,
    gate_options,
    project_option,
    resolver_for,
)
from skillyard.install.importing import import_all
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.job import Job


@click.command()
@project_option
@gate_options
@change_flags
def command(project: Project, gate: AuditGate, flags: ChangeFlags) -> None:
    """Take over the skills in agents' own folders, and those of `npx skills`.

    They move to .agents/skills, where every agent gets them. Copies that differ are left alone.
    """
    resolver = resolver_for(project)
    job = Job("import", project, lambda draft: import_all(draft, resolver), gate=gate)
    conclude(carry_out(job, flags, idle="There is nothing to import."), flags)

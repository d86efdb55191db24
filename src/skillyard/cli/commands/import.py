import click

from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.gate import gate_options
from skillyard.cli.installing import resolver_for, run_job
from skillyard.install.importing import import_all
from skillyard.install.importing_rules import import_rules
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.draft import Draft
from skillyard.planning.job import Job
from skillyard.workspace.compiling import compile_imported


def _import_rules(draft: Draft) -> None:
    imported = import_rules(draft)
    if draft.steps:
        compile_imported(draft, imported)


@click.command()
@click.option("--rules", is_flag=True, help="Take over the rule files in agents' own folders instead.")
@options.project
@gate_options
@change_flags
def command(rules: bool, project: Project, gate: AuditGate, flags: ChangeFlags) -> None:
    """Take over the skills in agents' own folders, and those of `npx skills`.

    They move to .agents/skills, where every agent gets them. Copies that differ are left alone.
    """
    if rules:
        if project.is_personal:
            raise click.UsageError("--rules is for a project, since personal rules are not compiled.")
        run_job(Job("import", project, _import_rules, gate=gate), flags, idle="There are no rules to import.")
        return
    resolver = resolver_for(project)
    job = Job("import", project, lambda draft: import_all(draft, resolver), gate=gate)
    run_job(job, flags, idle="There is nothing to import.")

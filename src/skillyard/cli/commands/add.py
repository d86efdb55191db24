from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Scope
from skillyard.agents.registry import AGENTS
from skillyard.cli import choosing, options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.gate import gate_options
from skillyard.cli.impacts import impacts_json, print_impacts
from skillyard.cli.installing import resolver_for, run_job
from skillyard.install.adding import add
from skillyard.install.impact import impacts, listings
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.job import Job
from skillyard.planning.report import Report


@click.command()
@click.argument("source")
@click.option("--skill", "names", multiple=True, metavar="NAME", help="Take this skill. May be repeated.")
@click.option("--all", "everything", is_flag=True, help="Take every skill in the source.")
@click.option("--list", "only_list", is_flag=True, help="Only list the source's skills.")
@click.option("--as", "alias", metavar="NAME", help="Install the skill under another name.")
@options.path
@options.agents
@options.project
@gate_options
@change_flags
def command(
    source: str,
    names: tuple[str, ...],
    everything: bool,
    only_list: bool,
    alias: str | None,
    path: Path | None,
    agents: list[Agent],
    project: Project,
    gate: AuditGate,
    flags: ChangeFlags,
) -> None:
    """Install skills, and record them in skillyard.toml and skillyard.lock.

    SOURCE is OWNER/REPO, a git or web URL, a folder, an archive, or a name to look up in the catalogs.
    End it with #TAG or #COMMIT to pin it.
    """
    if path and project.is_personal:
        raise click.UsageError("--path is for a project, and personal skills belong to no folder.")
    if names and everything:
        raise click.UsageError("Give either --skill or --all.")
    owner = project.path_to(path) if path else ""
    if not (project.root / owner).is_dir():
        raise click.BadParameter(f"{path} is not a folder of this project.", param_hint="--path")
    resolver = resolver_for(project)
    offer = choosing.offer_for(source, resolver)
    if only_list:
        choosing.print_offer(offer, flags.is_json)
        return
    request = choosing.request_for(offer, names, everything, alias, flags)
    request = replace(request, path=owner, agents=tuple(a.id for a in agents))
    if flags.may_ask:
        request = choosing.with_siblings(request, project)
    start = Path.cwd() if project.is_personal else project.root / request.path
    agents = [] if flags.dry_run else [AGENTS[agent] for agent in request.agents or resolver.config.agents]
    before = listings(agents, AgentEnvironment.current(start))

    def tell_impacts(report: Report) -> dict[str, Any]:
        folders = [project.folder_of(request.key_of(skill)) for skill in request.skills]
        scope = Scope.PERSONAL if project.is_personal else Scope.PROJECT
        found = impacts(before, AgentEnvironment.current(start), folders, scope) if report.effects else []
        if not flags.is_json:
            print_impacts(found)
        return {"agents": impacts_json(found)}

    job = Job("add", project, lambda draft: add(draft, resolver, request), gate=gate)
    run_job(job, flags, idle="Already installed.", epilogue=tell_impacts)

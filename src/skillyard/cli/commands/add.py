from dataclasses import replace
from pathlib import Path

import click

from skillyard.agents.agent import Agent
from skillyard.agents.listing import Scope
from skillyard.agents.registry import AGENTS
from skillyard.agents.situation import Situation
from skillyard.cli import choosing, options
from skillyard.cli.impacts import impacts_json, print_impacts
from skillyard.cli.installing import (
    Manner,
    carry_out,
    conclude,
    manner_options,
    screen_options,
    site_option,
    supply_for,
)
from skillyard.packages.adding import Request, add
from skillyard.packages.impact import impacts, listings
from skillyard.packages.job import Job
from skillyard.packages.screening import Screen
from skillyard.packages.site import Site
from skillyard.packages.supply import Supply


@click.command()
@click.argument("source")
@click.option("--skill", "names", multiple=True, metavar="NAME", help="Take this skill. May be repeated.")
@click.option("--all", "everything", is_flag=True, help="Take every skill in the source.")
@click.option("--list", "only_list", is_flag=True, help="Only list the source's skills.")
@click.option("--as", "alias", metavar="NAME", help="Install the skill under another name.")
@click.option("--path", type=options.FOLDER, metavar="FOLDER", help="The folder that the skills belong to.")
@options.agents
@site_option
@screen_options
@manner_options
def command(
    source: str,
    names: tuple[str, ...],
    everything: bool,
    only_list: bool,
    alias: str | None,
    path: Path | None,
    agents: list[Agent],
    site: Site,
    screen: Screen,
    manner: Manner,
) -> None:
    """Install skills, and record them in skillyard.toml and skillyard.lock.

    SOURCE is OWNER/REPO, a git or web URL, a folder, an archive, or a name to look up in the catalogs.
    End it with #TAG or #COMMIT to pin it.
    """
    if path and site.is_personal:
        raise click.UsageError("--path is for a project, and personal skills belong to no folder.")
    if names and everything:
        raise click.UsageError("Give either --skill or --all.")
    supply = supply_for(site)
    offer = choosing.offer_for(source, supply)
    if only_list:
        choosing.print_offer(offer, manner.is_json)
        return
    request = choosing.request_for(offer, names, everything, alias, manner)
    request = replace(request, path=site.path_to(path) if path else "", agents=tuple(a.id for a in agents))
    if manner.may_ask:
        request = choosing.with_siblings(request, site)
    _install(request, site, supply, screen, manner)


def _install(request: Request, site: Site, supply: Supply, screen: Screen, manner: Manner) -> None:
    start = Path.cwd() if site.is_personal else site.root / request.path
    agents = [] if manner.dry_run else [AGENTS[agent] for agent in request.agents or supply.config.agents]
    before = listings(agents, Situation.current(start))
    job = Job("add", site, lambda draft: add(draft, supply, request), screen=screen)
    report = carry_out(job, manner, idle="Already installed.")
    folders = [site.folder_of(request.key_of(skill)) for skill in request.skills]
    scope = Scope.PERSONAL if site.is_personal else Scope.PROJECT
    found = impacts(before, Situation.current(start), folders, scope) if report.effects else []
    if not manner.is_json:
        print_impacts(found)
    conclude(report, manner, agents=impacts_json(found))

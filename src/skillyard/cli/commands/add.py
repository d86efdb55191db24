import os
import shlex
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

from skillyard.agents.basis import basis_of
from skillyard.agents.editors import Reader
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Scope, State
from skillyard.agents.registry import AGENTS
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.gate import gate_options
from skillyard.cli.installing import compile_changed_rules, resolver_for, run_job
from skillyard.cli.leaving_out import RememberingCommand, command_without, safe_selection, tell_idle_patterns
from skillyard.cli.surveying import say_doubts
from skillyard.cli.terminal import Styled, Text, dim, say, say_json, say_table, shortened
from skillyard.errors import Refusal, UnusableInput
from skillyard.install.adding import (
    MAX_NAMES_SHOWN,
    Request,
    add,
    foreseen,
    names_in,
    request_for,
    select_named,
)
from skillyard.install.following import entry_for
from skillyard.install.impact import Impact, impacts, listings
from skillyard.install.installing import NameTaken
from skillyard.install.needs import missing_siblings
from skillyard.install.resolver import SourceResolver, matching
from skillyard.inventory.config import Followed
from skillyard.inventory.keys import is_note
from skillyard.inventory.lock import NoteKind
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.draft import Draft, note_pattern
from skillyard.planning.job import Job
from skillyard.planning.report import Report
from skillyard.sources import catalogs
from skillyard.sources.offer import Offer
from skillyard.sources.selection import is_excluded, preferred, without_other_versions
from skillyard.sources.source import Source, parse
from skillyard.util.wording import counted, joined, printable

_MAX_NAMES = 5
_VERBS = {
    State.CUT: "cuts the description of",
    State.NAME_ONLY: "shows only the name of",
    State.DEFERRED: "does not yet list",
}


@click.command(cls=RememberingCommand)
@click.argument("source")
@click.option("--skill", "names", multiple=True, metavar="NAME", help="Take this skill. May be repeated.")
@click.option("--all", "everything", is_flag=True, help="Take every skill that the source publishes.")
@click.option("--follow", is_flag=True, help="Take them all, and with each `update` what the source gains.")
@click.option(
    "--with", "notes", multiple=True, type=click.Choice(get_args(NoteKind)), help="Follow these too."
)
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out these names or folder/ paths.")
@click.option("--list", "only_list", is_flag=True, help="Only list the source's skills.")
@click.option("--as", "alias", metavar="NAME", help="Install the skill under another name.")
@options.path
@options.readers
@options.project
@gate_options
@change_flags
def command(
    source: str,
    names: tuple[str, ...],
    everything: bool,
    follow: bool,
    notes: tuple[NoteKind, ...],
    exclude: tuple[str, ...],
    only_list: bool,
    alias: str | None,
    path: Path | None,
    readers: list[Reader],
    project: Project,
    gate: AuditGate,
    flags: ChangeFlags,
) -> None:
    """Install skills, and record them in skillyard.toml and skillyard.lock.

    SOURCE is OWNER/REPO, a git or web URL, a folder, an archive, or a name to look up in the catalogs.
    End it with #TAG or #COMMIT to pin it, or with #^1.2 or #~1.2 to take the newest tag in that range.
    """
    if path and project.is_personal:
        raise click.UsageError("--path is for a project, and personal skills belong to no folder.")
    if names and everything:
        raise click.UsageError("Give either --skill or --all.")
    if follow and (names or alias):
        raise click.UsageError("--follow takes a whole source. Leave skills out with --exclude.")
    if notes and not follow:
        raise click.UsageError("--with goes with --follow.")
    owner = project.path_to(path) if path else ""
    if not (project.root / owner).is_dir():
        raise click.BadParameter(f"{path} is not a folder of this project.", param_hint="--path")
    resolver = resolver_for(project)
    offer = _offer_for(source, resolver)
    if not offer.skills and not offer.plugins_elsewhere and (only_list or not notes):
        raise UnusableInput(f"There is no SKILL.md in {offer.source}.")
    if only_list:
        _print_offer(offer, flags.is_json)
        return
    if not notes:  # a pattern may be for those
        tell_idle_patterns(offer, exclude)
    agent_ids = tuple(reader.id for reader in readers)
    if follow:
        asked = Followed(str(offer.source), exclude, tuple(dict.fromkeys(notes)), agent_ids or None)
        _install(_request_to_follow(offer, asked, owner, resolver), resolver, gate, flags)
        return
    request = _request_for(resolver, offer, names, everything, exclude, agent_ids, alias, flags)
    if alias is not None and len(request.skills) != 1:
        raise click.UsageError("--as names one skill. Choose it with --skill.")
    request = request._replace(path=owner, alias=alias, agents=agent_ids)
    if flags.may_ask:
        request = _with_siblings(request, resolver, exclude)
    _install(request, resolver, gate, flags)


def _install(request: Request, resolver: SourceResolver, gate: AuditGate, flags: ChangeFlags) -> None:
    project = resolver.project
    start = Path.cwd() if project.is_personal else project.root / request.path
    named = request.agents or resolver.config.agents
    agents = [] if flags.dry_run else [AGENTS[agent] for agent in named if agent in AGENTS]
    before = listings(agents, project.assuming_versions(AgentEnvironment.current(start)))

    def tell_impacts(report: Report) -> dict[str, Any]:
        folders = [project.folder_of(request.key_of(skill)) for skill in request.skills]
        scope = Scope.PERSONAL if project.is_personal else Scope.PROJECT
        environment = project.assuming_versions(AgentEnvironment.current(start))
        found = impacts(before, environment, folders, scope) if report.effects else []
        if not flags.is_json:
            _print_impacts(found)
        say_doubts(basis_of(impact.agent, environment) for impact in found)
        return {
            "agents": {
                i.agent.id: {"skills": _states(i.new), "crowded_out": _states(i.crowded_out)} for i in found
            }
        }

    def offer_the_rest(report: Report) -> bool:
        keys = {verdict.name for verdict in report.blocked}
        stopped = [skill for skill in request.skills if request.key_of(skill) in keys]
        rest = [skill for skill in request.skills if skill not in stopped]
        if not rest or request.alias:
            return False
        notes = [note_pattern(key) for key in sorted(keys) if is_note(key)]
        patterns = [*(skill.name for skill in stopped), *notes]
        others = f"the other {counted(len(rest), 'skill')}"
        if not flags.may_ask:
            say(f"To install {others}, run:", err=flags.is_json)
            say("  ", command_without(patterns), err=flags.is_json)
        elif click.confirm(f"Install {others}?", default=True):
            follow = request.follow and request.follow.without(*patterns)
            _install(request._replace(skills=rest, follow=follow), resolver, gate, flags)
            return True
        return False

    def work(draft: Draft) -> None:
        add(draft, resolver, request)
        compile_changed_rules(draft)

    job = Job("add", project, work, gate=gate, foresee=partial(foreseen, resolver, request))
    try:
        run_job(job, flags, idle="Already installed.", epilogue=tell_impacts, if_blocked=offer_the_rest)
    except NameTaken as error:
        if len(request.skills) == 1:
            raise
        raise Refusal(f"{error}\nTo install the rest, run:\n  {command_without([error.name])}") from error


def _offer_for(spelling: str, resolver: SourceResolver) -> Offer:
    is_name = catalogs.is_bare_name(spelling) and not os.path.isdir(spelling)
    source = _looked_up(spelling, resolver) if is_name else parse(spelling, Path.cwd(), resolver.project.root)
    return resolver.offer(source)


def _request_to_follow(offer: Offer, asked: Followed, path: str, resolver: SourceResolver) -> Request:
    _, followed = entry_for(resolver.config.follow, resolver, asked, path)
    selection = safe_selection(resolver, offer, followed.exclude, followed.agents or ())
    request = Request(offer, []) if followed.notes and not selection.skills else request_for(offer, selection)
    return request._replace(path=path, agents=followed.agents or (), skipped=(), follow=followed)


def _print_offer(offer: Offer, is_json: bool) -> None:
    try:
        plugins = offer.plugins_elsewhere
    except UnusableInput as error:  # the skills can be had without the manifest
        say(Styled("Its plugins cannot be listed: ", "yellow"), str(error), err=True)
        plugins = []
    if is_json:
        listed = [
            {"name": p.name, "description": p.description, "source": p.source and str(p.source)}
            | {"problem": p.problem}
            for p in plugins
        ]
        skills = list(map(asdict, offer.skills))
        say_json(
            {"source": str(offer.source), "revision": offer.revision, "skills": skills, "plugins": listed}
        )
        return
    if offer.skills:
        _print_skills(offer, numbered=False)
    if plugins:
        say_table(
            ["plugin", "kept in"],
            [[p.name, Styled(p.problem, "yellow") if p.problem else str(p.source)] for p in plugins],
        )
        say(dim(_how_to_take_a_plugin(offer)))


def _how_to_take_a_plugin(offer: Offer) -> str:
    source = shlex.quote(str(replace(offer.source, skill="PLUGIN")))
    return f"Take a plugin's skills with `skillyard add {source}`."


def _print_skills(offer: Offer, *, numbered: bool) -> None:
    skills = without_other_versions(offer)
    names = [skill.name for skill in skills]
    labels = [skill.path if names.count(skill.name) > 1 else skill.name for skill in skills]
    room = max(30, shutil.get_terminal_size().columns - max(map(len, labels)) - 8)
    rows: list[list[Text]] = [
        [label, Styled(skill.problem, "yellow") if skill.problem else shortened(skill.description, room)]
        for label, skill in zip(labels, skills, strict=True)
    ]
    if numbered:
        say_table(["", "skill", "description"], [[dim(str(n)), *row] for n, row in enumerate(rows, 1)])
    else:
        say_table(["skill", "description"], rows)
    if others := len(offer.skills) - len(skills):
        say(dim(f"`--list --format json` also has {counted(others, 'other version')} of these."))


def _request_for(
    resolver: SourceResolver,
    offer: Offer,
    names: Sequence[str],
    everything: bool,
    exclude: Sequence[str],
    agents: Sequence[str],
    alias: str | None,
    flags: ChangeFlags,
) -> Request:
    if not offer.skills:
        plugins = joined([plugin.name for plugin in offer.plugins_elsewhere], MAX_NAMES_SHOWN)
        raise UnusableInput(
            f"{offer.source} has no skills of its own, only plugins that are kept elsewhere: {plugins}.\n"
            + _how_to_take_a_plugin(offer)
        )
    if not names and not everything:
        distinct = {skill.name for skill in offer.skills}
        names = _ask_which(offer, flags) if len(distinct) > 1 else list(distinct)
        everything = len(distinct) > 1 and names == ["all"]
    if everything:
        return request_for(offer, safe_selection(resolver, offer, exclude, agents, alias))
    return request_for(offer, select_named(offer, names, exclude, agents))


def _with_siblings(request: Request, resolver: SourceResolver, exclude: Sequence[str]) -> Request:
    """Offers the skills that the chosen ones need, and then those that these need."""
    folder = resolver.project.skills_folder(request.path)
    siblings = missing_siblings(request.offer, request.skills, lambda name: (folder / name).exists())
    siblings = [one for one in siblings if not one.is_broken and not is_excluded(one, exclude)]
    siblings = [one for one in siblings if not resolver.would_expose(request.offer.source, one.path)]
    names = printable(joined([sibling.name for sibling in siblings]))
    if siblings and click.confirm(f"What you chose refers to {names}. Add that too?", default=True):
        return _with_siblings(request._replace(skills=[*request.skills, *siblings]), resolver, exclude)
    return request


def _looked_up(name: str, resolver: SourceResolver) -> Source:
    found = resolver.look_up(name)
    for catalog, cause in found.unreachable.items():
        say(Styled(f"The catalog {catalog} was not searched: ", "yellow"), cause, err=True)
    if not found.entries:
        raise UnusableInput(
            f"No catalog has a skill called {name}. Give its source, such as OWNER/REPO or ./{name}."
        )
    first, *others = found.entries
    also = f" It is also at {joined([str(entry.source) for entry in others])}." if others else ""
    say(f"Found {first.name} in the catalog {first.catalog}.", dim(also), err=True)
    return first.source


def _ask_which(offer: Offer, flags: ChangeFlags) -> list[str]:
    if not flags.may_ask:
        count = counted(len({skill.name for skill in offer.skills}), "skill")
        raise UnusableInput(
            f"{offer.source} has {count}: {names_in(offer)}.\nChoose with --skill NAME, or --all."
        )
    _print_skills(offer, numbered=True)
    words = click.prompt("Which? (numbers, names, or all)").replace(",", " ").split()
    by_number = {
        str(number): skill.name if preferred(offer, matching(offer, skill.name)) == [skill] else skill.path
        for number, skill in enumerate(without_other_versions(offer), 1)
    }
    return [by_number.get(word, word) for word in words] or _ask_which(offer, flags)


def _print_impacts(found: Sequence[Impact]) -> None:
    if content := [i.agent.title for i in found if all(entry.label is State.FULL for entry in i.new)]:
        say(Styled(f"Listed in full by {joined(content)}.", "green"))
    for impact in found:
        groups: dict[tuple[State, str], list[str]] = defaultdict(list)
        for entry in impact.new:
            if entry.state is not State.FULL and entry.reason not in impact.known:
                groups[entry.state, entry.reason.text if entry.reason else ""].append(entry.name)
        for (state, reason), names in groups.items():
            text = f"{impact.agent.title} {_VERBS.get(state, 'does not list')} {joined(names, _MAX_NAMES)}"
            say(Styled(text, "yellow"), dim(reason and f" ({reason})"))
        if misread := [entry.name for entry in impact.new if entry.misread]:
            say(Styled(f"{impact.agent.title} misreads {joined(misread, _MAX_NAMES)}", "yellow"))
        for entry in impact.replacing_builtins:
            say(f"{entry.name} replaces the built-in skill of that name in {impact.agent.title}.")
        if impact.crowded_out:
            others = joined([entry.name for entry in impact.crowded_out], _MAX_NAMES)
            say(Styled(f"{impact.agent.title} no longer shows the whole description of {others}", "yellow"))
    is_news = any(e.label is not State.FULL and e.reason not in i.known for i in found for e in i.new)
    if is_news or any(impact.crowded_out for impact in found):
        say(dim("`skillyard doctor` tells what to do about that."))


def _states(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    return [{"name": e.name, "state": e.state, "reason": e.reason and e.reason.text} for e in entries]

"""What Codex lists to its model."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from skillyard.agents.codex import budget, plugins, roots, settings
from skillyard.agents.codex.budget import Allowance
from skillyard.agents.codex.discovery import Skill, discover, written
from skillyard.agents.codex.rules import Rules
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import LISTED, Budget, Listing, Notice, Reason, Scope, State
from skillyard.agents.settings import FLAG, SettingsReader
from skillyard.skill.disk import Node

BYTES_PER_TOKEN = 4.5

_SCOPE_RANK = {Scope.BUILTIN: 0, Scope.ADMIN: 1, Scope.PROJECT: 2, Scope.PERSONAL: 3, Scope.PLUGIN: 3}
_TOO_LONG = Reason(
    f"the description is longer than {budget.MAX_DESCRIPTION_LENGTH:,} characters", "shorten the description"
)


def predict(environment: AgentEnvironment) -> Listing:
    config = settings.load(environment)
    installed = plugins.installed(environment, config)
    places = roots.places(environment, config, installed)
    found = discover(places, environment.reader, config.traits)
    rules = Rules(config, environment.home)
    _apply_switches(found.skills, config, rules)

    skills = sorted(
        found.skills, key=lambda s: (_SCOPE_RANK[s.entry.scope], s.entry.name, s.real.split(os.sep))
    )
    listable = [skill for skill in skills if skill.entry.state is State.FULL]
    room, names_only = budget.allowance(environment, config), _why_names_only(config)
    used = _fit(listable, _alias_roots(listable, places), room, names_only)

    notices = [*settings.notices(config), *room.notices, *rules.notices(s.entry.name for s in skills)]
    if names_only and listable:
        notices.append(Notice(names_only))
    return Listing(
        sorted((skill.entry for skill in skills), key=lambda entry: entry.state not in LISTED),
        Budget(room.limit, used, "tokens" if room.in_tokens else "characters", room.source),
        [place.root for place in places if place.is_searched and place.root.scope is not Scope.BUILTIN],
        BYTES_PER_TOKEN,
        notices + found.notices,
        mcp_servers=frozenset(_mcp_servers(config, installed, environment.reader)),
    )


def passed_over(root: Node, file: Node) -> str | None:
    return roots.why_missed(root, file) or plugins.why_refused(root, file)


def _apply_switches(skills: list[Skill], config: settings.Layers, rules: Rules) -> None:
    def why_off(setting: settings.Setting, text: str) -> Reason | None:
        chosen = settings.choice(config, setting)
        return chosen.reason(text, f"remove `{setting} = false`") if chosen.value is False else None

    no_listing = why_off(settings.LISTING, "the whole listing is turned off")
    no_built_ins = why_off(settings.BUNDLED, "the built-in skills are turned off")
    for skill in skills:
        as_built_in = no_built_ins if skill.entry.scope is Scope.BUILTIN else None
        reason = as_built_in or rules.why_off(skill.entry.name, skill.real) or no_listing
        if reason and skill.entry.state is State.FULL:
            skill.entry.settle(State.HIDDEN, reason)


def _why_names_only(config: settings.Layers) -> Reason | None:
    if not settings.omits_descriptions(config):
        return None
    chosen = settings.choice(config, settings.NAMES_ONLY)
    return chosen.reason(
        "Codex shows names only: `omit_skill_descriptions` is on" + ("" if chosen.value else " by default"),
        "set `omit_skill_descriptions = false` under [features]",
    )


def _alias_roots(listable: list[Skill], places: list[roots.SearchPlace]) -> list[str]:
    """The roots that hold a listable skill. Plugins with only one share the folder of their marketplace."""
    by_root = Counter(skill.place.root.folder for skill in listable)
    folders = [Path(place.root.folder.real) for place in places if by_root[place.root.folder]]
    by_plugin: Counter[Path | None] = Counter()
    for root, count in by_root.items():
        by_plugin[_cached_plugin(Path(root.real))] += count
    shared = (
        plugin.parent.parent if (plugin := _cached_plugin(folder)) and by_plugin[plugin] == 1 else folder
        for folder in folders
    )
    return list(dict.fromkeys(written(str(folder)) for folder in shared))


def _cached_plugin(folder: Path) -> Path | None:
    """The folder `plugins/cache/MARKETPLACE/PLUGIN/VERSION` at or above this one."""
    return next((f for f in (folder, *folder.parents) if f.parts[-5:-3] == plugins.CACHE), None)


def _fit(skills: list[Skill], alias_roots: list[str], room: Allowance, names_only: Reason | None) -> int:
    """Gives each skill its state, and returns how much of the budget they use."""
    if not skills:
        return 0
    cost: budget.Cost = budget.tokens if room.in_tokens else len
    items = [budget.Item(s.entry.name, "" if names_only else budget.capped(s.text), s.path) for s in skills]
    fitted = budget.fit(items, alias_roots, room.limit, cost)
    losses = {
        State.OMITTED: room.reason("the budget has no room even for its name"),
        State.NAME_ONLY: room.reason("the budget has no room for its description"),
        State.CUT: room.reason("the descriptions are cut to fit the budget"),
    }
    for skill, item, length in zip(skills, fitted.items, fitted.lengths, strict=True):
        entry = skill.entry
        if length is None or length < len(item.description):
            entry.state = State.OMITTED if length is None else State.CUT if length else State.NAME_ONLY
            entry.reason, entry.lost_to_budget = losses[entry.state], True
        elif names_only:
            entry.settle(State.NAME_ONLY, names_only)
        elif item.description != skill.text:
            entry.settle(State.CUT, _TOO_LONG)
        if length is not None:
            entry.cost, entry.size = cost(item.line(length)), budget.size(item.line(length))
        if length and entry.scope is not Scope.BUILTIN:
            entry.shown = item.description[:length]
    return fitted.used


def _mcp_servers(
    config: settings.Layers, installed: list[plugins.Plugin], reader: SettingsReader
) -> Iterator[str]:
    for file in config.in_force:
        for name in file.get(dict, "mcp_servers") or {}:
            switch = settings.Setting(("mcp_servers", name, "enabled"), FLAG)
            if settings.choice(config, switch).value is not False:
                yield name
    for plugin in installed:
        if not (plugin.off or plugin.fault):
            yield from plugin.mcp_servers(reader)

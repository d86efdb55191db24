"""What Copilot CLI lists: each file is read, then duplicates, switches and the budget take their toll."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from skillyard.agents import loading
from skillyard.agents.copilot import budget, parser, plugins, roots, settings
from skillyard.agents.copilot.plugins import Plugin
from skillyard.agents.copilot.roots import Origin, SearchPlace
from skillyard.agents.copilot.settings import Settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Listing, Reason, Scope, State
from skillyard.agents.reading import Rejection
from skillyard.skill.disk import Node

BYTES_PER_TOKEN = 4.0  # Copilot serves several vendors' models

passed_over = roots.passed_over


@dataclass(slots=True)
class _Skill:
    name: str
    """Its own name, which the entry's may come to qualify."""
    entry: Entry
    origin: Origin
    plugin: Plugin | None = None
    manual_only: bool = False

    @property
    def qualified_name(self) -> str:
        return f"{self.plugin.name}:{self.name}" if self.plugin else self.name


def predict(environment: AgentEnvironment) -> Listing:
    config = settings.load(environment)
    installed = plugins.find(config) if environment.personal else []
    places = roots.places(environment, config, installed)
    skills = _discover(places)
    _settle_duplicates(skills)
    ordered = _in_listing_order(skills) if config.traits.sorts_by_name else list(_in_play(skills))
    _apply_switches(ordered, config)
    candidates = [(skill.entry, skill.origin) for skill in _in_play(ordered)]
    left_out = [skill.entry for skill in skills if skill.entry.state is not State.FULL]
    return Listing(
        entries=[entry for entry, _ in candidates] + left_out,
        budget=budget.fit(candidates, environment.env),
        roots=list({p.root.folder.path: p.root for p in places if not p.holds_commands}.values()),
        bytes_per_token=BYTES_PER_TOKEN,
        notices=[
            *settings.notices(config),
            *plugins.notices(installed),
            *roots.notices(environment, config),
            *budget.notices(environment.env),
        ],
    )


def _discover(places: list[SearchPlace]) -> list[_Skill]:
    """In the order of precedence: skills, built-in skills, commands."""
    # A plugin that is off must not claim a file that is also reached some other way.
    ordered = sorted(places, key=lambda place: bool(place.plugin and place.plugin.off))
    sightings = ((place, file) for place in ordered for file in place.files())
    skills = [_read(file, place) for place, file in loading.each_once(sightings)]
    skills += (
        _Skill(name, Entry(name, Scope.BUILTIN, State.FULL), Origin.BUILTIN) for name in budget.BUILTIN_NAMES
    )
    return sorted(skills, key=lambda skill: skill.entry.is_command)


def _read(file: Node, place: SearchPlace) -> _Skill:
    if place.holds_commands:
        name = file.path.stem
        reading = loading.load(file, lambda source: parser.read_command(name, source))
    else:
        name = (file.parent or file).name
        reading = loading.load(file, parser.read)
    if isinstance(reading, Rejection):
        skill = _Skill(name, loading.dropped(name, file, place.root, reading), place.origin)
    else:
        entry = Entry(reading.name, place.root.scope, State.FULL, file, place.root, reading.description)
        skill = _Skill(reading.name, entry, place.origin, place.plugin, reading.manual_only)
    skill.entry.is_command = place.holds_commands
    if place.plugin and place.plugin.off:
        skill.entry.settle(State.HIDDEN, place.plugin.off)
    return skill


def _settle_duplicates(skills: list[_Skill]) -> None:
    """The first of a name wins, except that skills of different plugins all stay, as `plugin:name`."""
    holders: dict[str, dict[str | None, _Skill]] = {}
    for skill in _in_play(skills):
        by_plugin = holders.setdefault(skill.name, {})
        owner = skill.plugin.name if skill.plugin and not skill.entry.is_command else None
        rivals = [by_plugin.get(None), by_plugin.get(owner)] if owner else by_plugin.values()
        if rival := next(filter(None, rivals), None):
            winner = rival.entry.file.path if rival.entry.file else None
            text = "another skill of this name comes first" if winner else "a built-in skill has this name"
            skill.entry.settle(State.SHADOWED, Reason(text, "rename or remove one", winner))
        else:
            by_plugin[owner] = skill
    for by_plugin in holders.values():
        if len(by_plugin) > 1:
            for skill in by_plugin.values():
                skill.entry.name = skill.qualified_name


def _apply_switches(skills: list[_Skill], config: Settings) -> None:
    disabled = set(config.disabled)
    for skill in skills:
        entry = skill.entry
        if name := next((name for name in (skill.name, skill.qualified_name) if name in disabled), None):
            entry.settle(State.HIDDEN, config.disabled_by(name))
        elif skill.manual_only and entry.file:
            fix = "remove that field to let the model start it"
            reason = Reason("it sets `disable-model-invocation: true`", fix, entry.file.path)
            entry.settle(State.HIDDEN, reason)


def _in_listing_order(skills: list[_Skill]) -> list[_Skill]:
    """Each unbroken run of skills from one kind of root is sorted by name. Hidden ones break runs too."""
    runs = groupby(_in_play(skills), key=lambda skill: skill.origin)
    return [skill for _, run in runs for skill in sorted(run, key=lambda skill: skill.entry.name)]


def _in_play(skills: list[_Skill]) -> Iterator[_Skill]:
    return (skill for skill in skills if skill.entry.state is State.FULL)

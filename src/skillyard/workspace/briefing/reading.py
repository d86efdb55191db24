"""Makes a view's records from the inventory and the agents' models, and notes what would make them stale."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.hooking import Switch, Switches
from skillyard.agents.instructions import Instructions
from skillyard.agents.listing import LISTED, Entry, Scope, State
from skillyard.agents.registry import AGENTS
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import CannotRead, Item, Kind, Standing
from skillyard.inventory.parsing import Priority
from skillyard.inventory.project import Project
from skillyard.planning.compiled.delivery import Delivery, Loaded
from skillyard.planning.existing import ExistingRule, existing_rules
from skillyard.search.weights import Text
from skillyard.skill import own_prompts
from skillyard.skill.document import Document
from skillyard.skill.source import SkillSource, openai_path
from skillyard.util.names import folded
from skillyard.workspace.briefing import records
from skillyard.workspace.briefing.keeping import DiskWithout, Kept, mark_independent
from skillyard.workspace.briefing.records import Note, Skill
from skillyard.workspace.briefing.view import BRIEFING, EVERY_SKILL, ITEMS, View
from skillyard.workspace.briefing.watching import Sources, WatchedDisk

_BEYOND_THE_PROJECT = (Scope.PERSONAL, Scope.PLUGIN, Scope.ADMIN)
_KNOWN = (*LISTED, State.OMITTED)  # whatever the budget, so that one description cannot affect another skill
_USABLE = (*_KNOWN, State.HIDDEN, State.DEFERRED)
_USES = {Switch.DISABLED: records.DISABLED, Switch.MANUAL_ONLY: records.MANUAL_ONLY}

_Candidate = tuple[Item, Entry | None]


class Reading:
    """A briefing takes the project's items from the inventory alone, which follows no link out of it."""

    def __init__(
        self, view: View, sources: Sources, kinds: Collection[Kind], kept: Kept, holders: list[str] | None
    ):
        root, folder = Path(view.root), Path(view.folder)
        self._view = view
        self._sources = sources
        self._kept = kept
        self._agent = AGENTS[view.agent_id] if view.agent_id else None
        self._environment = replace(AgentEnvironment.current(folder), disk=DiskWithout(kept))
        self._switches = Switches(lambda name, file: None)
        self.inventory = Inventory.load(
            folder if Project.around(folder).root == root else root,
            personal=view.personal,
            kinds=kinds,
            everywhere=view.holds == EVERY_SKILL,
            passes_over=kept.hides,
            known_holders=holders,
        )
        if self.inventory.root != root:  # a repository has since been made around it, and is not connected
            self.inventory = Inventory(self.inventory.scans[1:])
        sources.add_inventory(self.inventory)
        self._environment = self.inventory.project.assuming_versions(self._environment)
        excluded = list(self.inventory.scans[0].config.exclude)
        self.basis = [str(self.inventory.root), self._environment.versions, excluded]
        """What the records of all skills rest on, apart from the agents' settings."""
        self.sightings: defaultdict[str, set[str]] = defaultdict(set)
        self.variables = [name for agent in AGENTS.values() for name in agent.home_variables]
        self.unsearched: dict[str, str] = {}
        self.skills = self._skills() if Kind.SKILL in kinds else []
        self.notes = list(self._notes())
        self.existing = self._existing() if view.holds == EVERY_SKILL and Kind.RULE in kinds else []

    def _existing(self) -> list[tuple[ExistingRule, list[str]]]:
        """Each with the ids of the agents that get it."""
        delivery = Delivery(self.inventory.project)
        rules = existing_rules(self.inventory.scans[0], delivery)
        found = [(rule, [reader.id for reader in rule.readers]) for rule in rules]
        self._sources.add_files(delivery.consulted)
        return found

    def _skills(self) -> list[Skill]:
        candidates = self._everywhere() if self._view.holds == EVERY_SKILL else self._for_the_agent()
        found = [(skill, item, entry) for item, entry in candidates if (skill := self._skill(item, entry))]
        places = {
            skill: {str(item.place), *map(str, item.twins), *_place_of(entry)}
            for skill, item, entry in found
            if not (entry and entry.is_command)
        }
        mark_independent(places, self.sightings, self._needed())
        distinct: dict[object, Skill] = {}
        for skill, _, _ in found:
            # In a briefing, a personal copy of a project's skill is no rival.
            is_merged = self._view.holds == BRIEFING and skill.digest
            distinct.setdefault((skill.name, skill.digest) if is_merged else skill.file, skill)
        return list(distinct.values())

    def _needed(self) -> Iterator[str]:
        """The paths that tell more than what a skill is, so that each reading has to get to them."""
        yield from (self._view.folder, *self.unsearched, *self._kept.with_links)
        for scan in self.inventory.scans:
            yield from (folder for folder, noted in scan.found.folders.items() if noted)
            yield from scan.found.with_links

    def _sight(self, place: Path, real: str, *names: str) -> None:
        self.sightings[str(place)].update([real], map(folded, (place.name, *names)))

    def _skill(self, record: Item, entry: Entry | None) -> Skill | None:
        # A copy, so that its bytes can be dropped. `search` follows links as `list` does.
        item = replace(record, off_limits=None) if self._view.holds == EVERY_SKILL else replace(record)
        file, scope = str(item.file), Scope.PERSONAL if item.personal else Scope.PROJECT
        is_readable = item.about.name is not None and _data(item) is not None
        self.sightings[str(item.place)].add(folded(item.name))
        if self._view.holds == EVERY_SKILL and not is_readable:
            self.unsearched[file] = "it is unreadable or too large"
            return None
        if self._view.holds != EVERY_SKILL and (item.unusable or not is_readable):
            broken = Skill(file, item.name, item.unusable or "", "", records.BROKEN, None, None, scope)
            return None if self._view.holds == ITEMS else broken
        name = entry.name if entry and not item.is_attached else item.name
        sidecar = openai_path(item.file)
        return Skill(
            file,
            name,
            _description(self._view, item),
            _digest(item.data),
            self._use(name, item, entry),
            entry.name if entry and entry.state in _KNOWN else None,
            None if os.path.isfile(sidecar) else str(sidecar),
            entry.scope if entry and not item.is_attached else scope,
            prompts=own_prompts.should_fire(self._suites(item), item.name),
        )

    def _suites(self, item: Item) -> list[Path]:
        suites = own_prompts.suites_of(item.place)
        if suites:
            self._sources.add_folder(suites[0].parent)
            self._sources.add_files(suites)
        if self._view.personal:
            return suites
        return [file for file in suites if not self.inventory.scans[0].is_private(os.path.realpath(file))]

    def _for_the_agent(self) -> Iterator[_Candidate]:
        entries = self._ask(self._agent) if self._agent else {}
        shared = self._environment.home.resolve() / Kind.SKILL.folder
        for item in self._skill_records():
            entry = entries.pop(self._environment.at(item.file).real, None)
            # A personal skill in one agent's folder is meant for that agent alone.
            if entry or not self._agent or not item.personal or item.file.is_relative_to(shared):
                yield item, entry
        for entry in entries.values() if self._view.personal else ():
            if entry.scope in _BEYOND_THE_PROJECT and entry.state in _USABLE and not entry.is_command:
                yield from ((item, entry) for item in self._item_for(entry) if not item.unusable)

    def _everywhere(self) -> Iterator[_Candidate]:
        items = [
            item
            for item in self._skill_records()
            if item.is_attached or item.standing is not Standing.GENERATED
        ]
        known = {item: {os.path.realpath(place) for place in (item.place, *item.twins)} for item in items}
        # The agents have nothing to add about the project's attached skills, and need not read them.
        hidden = {real for item in items if item.is_attached and not item.personal for real in known[item]}
        disk = WatchedDisk(self._sources, self._kept, hides=hidden.__contains__)
        self._environment = replace(self._environment, disk=disk)
        entries: dict[str, Entry] = {}
        for agent in AGENTS.values() if self._view.personal else ():
            entries = self._ask(agent) | entries
        for item in items:
            claimed = [entries.pop(os.path.join(real, item.file.name), None) for real in sorted(known[item])]
            entry = next(filter(None, claimed), None)
            is_agents_own = entry and (entry.is_command or entry.scope not in (Scope.PROJECT, Scope.PERSONAL))
            if entry and is_agents_own and entry.scope is not Scope.BUILTIN:
                yield replace(item, is_attached=False), entry
            elif not is_agents_own:
                yield item, None
        for entry in entries.values():
            if entry.scope is not Scope.BUILTIN:
                yield from ((item, entry) for item in self._item_for(entry))
        for found in (scan.found for scan in self.inventory.scans):
            self.unsearched |= {
                str(path): error.strerror or str(error) for path, error in found.unlistable.items()
            }
            if not found.complete:
                self.unsearched[self._view.root] = "it has too many folders to search them all"

    def _skill_records(self) -> list[Item]:
        items = [item for item in self.inventory.records if item.kind is Kind.SKILL]
        for item in items:
            real = os.path.realpath(item.file)
            for place in item.place, *item.twins:
                self._sight(place, real)
        return items

    def _ask(self, agent: Agent) -> dict[str, Entry]:
        """By real path."""
        consulted: list[Path] = []
        environment = self._environment.watched(consulted.append)
        self._switches = agent.hooking.switches(environment)
        listing = agent.predictor.predict(environment)
        self.variables += agent.switch_variables
        self._sources.add_files(path for path in consulted if path != self._switches.restless)
        self._sources.add_roots(root for root in listing.roots if root.scope in _BEYOND_THE_PROJECT)
        for entry in listing.entries:
            if entry.file:
                self._sight(
                    entry.file.path.parent, entry.file.real, entry.name, entry.name.rpartition(":")[2]
                )
        return {entry.file.real: entry for entry in reversed(listing.entries) if entry.file}

    def _item_for(self, entry: Entry) -> Iterator[Item]:
        """For a skill that only an agent knows of, such as a plugin's."""
        if entry.file:
            self._sources.add_skills([entry.file.path])
            yield Item(kind=Kind.SKILL, path="", personal=True, file=entry.file.path, is_attached=False)

    def _use(self, name: str, item: Item, entry: Entry | None) -> str:
        if entry and _is_in_disabled_plugin(entry):
            return records.DISABLED
        # A link in the agent's own folder may give the skill another name there.
        switches = {self._switches.of(name, item.file), Switch.MANUAL_ONLY if item.manual_only else None}
        if entry and entry.file:
            switches.add(self._switches.of(entry.name, entry.file.path))
        return next((use for switch, use in _USES.items() if switch in switches), records.AUTOMATIC)

    def _instructions(self) -> Instructions | None:
        if not self._agent:
            return None
        consulted: list[Path] = []
        how = self._agent.instructions.in_force(self._environment.watched(consulted.append))
        self._sources.add_files(consulted)
        return how._replace(is_shut_out=False) if how.hook_needs_trust else how

    def _notes(self) -> Iterator[Note]:
        delivery = Delivery(self.inventory.project)
        start = "/".join(self._environment.cwd.parts[len(self.inventory.root.parts) :])
        how = self._instructions() if any(item.kind is Kind.RULE for item in self.inventory.records) else None
        for item in self.inventory.records:
            if item.kind is Kind.SKILL or item.off_limits:
                continue
            file, is_rule = str(item.file), item.kind is Kind.RULE
            if cause := item.unusable:
                priority = Priority.MEDIUM if is_rule else None
                yield Note(file, item.key, "", None, _digest(cause.encode()), item.path, [], priority, cause)
                continue
            loaded = delivery.loads(how, start, item) if is_rule and how else Loaded.NEVER
            yield Note(
                file,
                item.key,
                item.description,
                item.body.strip() if len(item.body) <= records.LONGEST_BODY else None,
                _digest(item.data),
                item.path,
                list(item.patterns),
                item.priority if is_rule else None,
                comes_at_start=loaded is Loaded.AT_START,
                comes_with_read=loaded is Loaded.ON_READ,
                terms="" if is_rule else Text.of(item.name, item.description, item.body).lines,
            )
        self._sources.add_files(delivery.consulted)


def _place_of(entry: Entry | None) -> list[str]:
    return [str(entry.file.path.parent)] if entry and entry.file else []


def _description(view: View, item: Item) -> str:
    """`search` gives it as written, with a block's last line end."""
    if view.holds != EVERY_SKILL:
        return item.description
    return Document.parse(SkillSource(item.place_name, item.data, None)).description or ""


def _data(item: Item) -> bytes | None:
    try:
        return item.data
    except CannotRead:
        return None


def _is_in_disabled_plugin(entry: Entry) -> bool:
    """Hidden, and not by the skill's own files."""
    if entry.scope is not Scope.PLUGIN or entry.state is not State.HIDDEN or not entry.file:
        return False
    cause = entry.reason.path if entry.reason else None
    return not (cause and cause.is_relative_to(entry.file.path.parent))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]

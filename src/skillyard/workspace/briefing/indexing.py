"""Builds the catalog's index from the workspace and the agent's model, and notes what would make it stale."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.hooking import Switch, Switches
from skillyard.agents.listing import LISTED, Entry, Listing, Scope, State
from skillyard.agents.registry import AGENTS
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.parsing import Priority
from skillyard.inventory.project import Project
from skillyard.search import builder
from skillyard.search.index import Index
from skillyard.search.ranking import Document
from skillyard.skill.source import openai_path
from skillyard.workspace.briefing import records, upkeep
from skillyard.workspace.briefing.view import View
from skillyard.workspace.briefing.watching import Sources
from skillyard.workspace.delivery import Delivery, Loaded

_ATTEMPTS = 2
_BEYOND_THE_PROJECT = (Scope.PERSONAL, Scope.PLUGIN, Scope.ADMIN)
_USABLE = (*LISTED, State.OMITTED, State.HIDDEN, State.DEFERRED)
_USES = {Switch.DISABLED: records.DISABLED, Switch.MANUAL_ONLY: records.MANUAL_ONLY}


def build(view: View) -> Index:
    agent = AGENTS[view.agent_id] if view.agent_id else None
    sources = Sources()
    for _ in range(_ATTEMPTS):
        sources.begin()
        reading = _Reading(view, agent, sources)
        skills, notes = (
            [*reading.skills(), *reading.broken_skills()],
            [*reading.notes(), *reading.broken_notes()],
        )
        if sources.is_settled:
            break
    about = {
        "view": vars(view),
        "variables": {name: os.environ.get(name) for name in _variables(agent)},
        "notes": [vars(note) for note in notes],
        "aliases": [
            (skill.file, alias)
            for skill in skills
            for alias in {skill.listed_as or skill.name, *_folder_name(skill)} - {skill.name}
        ],
    }
    upkeep.prune(Path(view.file))
    upkeep.seed(view)
    return builder.update(view.file, map(reading.document, skills), sources.watch, json.dumps(about))


class _Reading:
    """The project's items come from the workspace alone, which follows no link out of the project."""

    def __init__(self, view: View, agent: Agent | None, sources: Sources):
        root, kinds = Path(view.root), Kind if view.skills else (Kind.RULE, Kind.MEMORY)
        self._agent = agent
        self._sources = sources
        self._environment = AgentEnvironment.current(Path(view.folder))
        self._inventory = Inventory.load(
            Path(view.folder) if Project.around(Path(view.folder)).root == root else root,
            personal=view.personal,
            kinds=kinds,
        )
        if self._inventory.root != root:  # a repository has since been made around it, and is not connected
            self._inventory = Inventory(self._inventory.scans[1:])
        self._bodies: dict[str, str] = {}
        self._switches = Switches(lambda name, file: None)
        self._entries: dict[str, Entry] = {}
        sources.add_inventory(self._inventory)
        if agent and view.skills:
            listing = self._ask(agent)
            sources.add_roots(root for root in listing.roots if root.scope in _BEYOND_THE_PROJECT)
            self._entries = {entry.file.real: entry for entry in reversed(listing.entries) if entry.file}

    def skills(self) -> Iterator[records.Skill]:
        seen: set[object] = set()
        for item, entry in self._candidates():
            if (item.name, item.data) not in seen:  # a personal copy of a project's skill is no rival
                seen.add((item.name, item.data))
                self._bodies[str(item.file)] = item.body
                listed_as = entry.name if entry and entry.state in LISTED else None
                use = self._use(item, entry)
                sidecar = openai_path(item.file)
                unwatched = None if os.path.isfile(sidecar) else str(sidecar)
                yield records.Skill(
                    str(item.file), item.name, item.description, *_content(item), use, listed_as, unwatched
                )

    def broken_skills(self) -> Iterator[records.Skill]:
        for item in (broken.item for broken in self._inventory.broken if broken.item):
            if item.kind is Kind.SKILL:
                self._bodies[str(item.file)] = ""
                yield records.Skill(
                    str(item.file), item.name, item.unusable or "", None, "", records.BROKEN, None, None
                )

    def notes(self) -> Iterator[records.Note]:
        delivery = Delivery(self._inventory.project)
        start = "/".join(self._environment.cwd.parts[len(self._inventory.root.parts) :])
        for item in self._inventory.items:
            is_rule = item.kind is Kind.RULE
            loaded = delivery.loads(self._agent, start, item) if is_rule and self._agent else Loaded.NEVER
            if item.kind is not Kind.SKILL and loaded in (Loaded.NEVER, Loaded.BY_READ_TOOL):
                yield records.Note(
                    str(item.file),
                    item.key,
                    item.description,
                    *_content(item),
                    item.path,
                    list(item.patterns),
                    item.priority if is_rule else None,
                    comes_with_read=loaded is Loaded.BY_READ_TOOL,
                )
        self._sources.add_files(delivery.consulted)

    def broken_notes(self) -> Iterator[records.Note]:
        for broken in self._inventory.broken:
            if (entry := broken.item) and not entry.off_limits and entry.kind is not Kind.SKILL:
                priority = Priority.MEDIUM if entry.kind is Kind.RULE else None
                yield records.Note(
                    str(entry.file),
                    entry.key,
                    "",
                    None,
                    hashlib.sha256(broken.cause.encode()).hexdigest()[:16],
                    entry.path,
                    [],
                    priority,
                    broken.cause,
                )

    def document(self, skill: records.Skill) -> Document:
        rest = {
            key: value for key, value in vars(skill).items() if key not in ("file", "name", "description")
        }
        return Document(skill.file, skill.name, skill.description, self._bodies[skill.file], json.dumps(rest))

    def _ask(self, agent: Agent) -> Listing:
        consulted: list[Path] = []
        environment = self._environment.watched(consulted.append)
        self._switches = agent.hooking.switches(environment)
        listing = agent.predictor.predict(environment)
        self._sources.add_files(path for path in consulted if path != self._switches.restless)
        return listing

    def _candidates(self) -> Iterator[tuple[Item, Entry | None]]:
        unclaimed = dict(self._entries)
        shared = self._environment.home.resolve() / Kind.SKILL.folder
        for item in self._inventory.of_kind(Kind.SKILL):
            entry = unclaimed.pop(self._environment.at(item.file).real, None)
            # A personal skill in one agent's folder is meant for that agent alone.
            if entry or not self._agent or not item.personal or item.file.is_relative_to(shared):
                yield item, entry
        for entry in unclaimed.values():
            if entry.scope in _BEYOND_THE_PROJECT and entry.state in _USABLE and not entry.is_command:
                yield from ((item, entry) for item in self._read(entry))

    def _read(self, entry: Entry) -> Iterator[Item]:
        if entry.file:
            self._sources.add_skills([entry.file.path])
            item = Item(kind=Kind.SKILL, path="", personal=True, file=entry.file.path, listed_name=entry.name)
            yield from () if item.unusable else [item]

    def _use(self, item: Item, entry: Entry | None) -> str:
        if entry and _is_in_disabled_plugin(entry):
            return records.DISABLED
        # A link in the agent's own folder may give the skill another name there.
        places = [(item.name, item.file), *([(entry.name, entry.file.path)] if entry and entry.file else [])]
        switches = {self._switches.of(name, file) for name, file in places}
        switches.add(Switch.MANUAL_ONLY if item.manual_only else None)
        return next((use for switch, use in _USES.items() if switch in switches), records.AUTOMATIC)


def _is_in_disabled_plugin(entry: Entry) -> bool:
    """Hidden, and not by the skill's own files."""
    if entry.scope is not Scope.PLUGIN or entry.state is not State.HIDDEN or not entry.file:
        return False
    cause = entry.reason.path if entry.reason else None
    return not (cause and cause.is_relative_to(entry.file.path.parent))


def _content(item: Item) -> tuple[str | None, str]:
    body = item.body.strip() if len(item.body) <= records.LONGEST_BODY else None
    return body, _digest(item)


def _digest(entry: Item) -> str:
    return hashlib.sha256(entry.data).hexdigest()[:16]


def _folder_name(skill: records.Skill) -> list[str]:
    """Some agents know a skill by its folder. A plugin's skill keeps its prefix."""
    return [] if ":" in skill.name else [Path(skill.file).parent.name]


def _variables(agent: Agent | None) -> list[str]:
    homes = [name for other in AGENTS.values() for name in other.home_variables]
    return [*homes, *(agent.switch_variables if agent else ())]

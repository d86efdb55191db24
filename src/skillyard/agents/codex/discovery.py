"""Every skill that Codex comes across, read and named, before the switches and the budget."""

import os
from collections.abc import Iterator
from dataclasses import replace

from msgspec import Struct, field

from skillyard.agents import loading
from skillyard.agents.codex import parser, plugins, policy
from skillyard.agents.codex.manifests import Namespaces
from skillyard.agents.codex.releases import Traits
from skillyard.agents.codex.roots import SearchPlace, scan
from skillyard.agents.listing import Entry, Notice, Reason, Scope, State
from skillyard.agents.reading import Reading, Rejection
from skillyard.agents.settings import SettingsReader
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE, SkillSource, openai_path

MAX_QUALIFIED_NAME_LENGTH = 129


class Skill(Struct):
    entry: Entry
    """FULL as long as nothing has spoken against it."""
    place: SearchPlace
    path: str
    """As Codex writes it: the root with links resolved, and below that the way the walk took."""
    real: str
    text: str = ""
    """The description, or for a built-in skill a filler of its size."""


class Discovery(Struct):
    namespaces: Namespaces
    skills: list[Skill] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


def discover(places: list[SearchPlace], reader: SettingsReader, traits: Traits) -> Discovery:
    found = Discovery(Namespaces(reader))
    sightings: list[tuple[SearchPlace, Node]] = []
    for place in places:
        root = place.root.folder
        if place.root.scope is Scope.BUILTIN:  # Codex replaces whatever lies there
            found.skills += _built_in(place, traits)
            continue
        result = scan(root)
        sightings += [(place, file) for file in result.files.values() if not plugins.why_refused(root, file)]
        if result.limit_reached and place.is_searched:
            text = f"Codex stops looking after {result.limit_reached} below one root, and may miss skills"
            fix = "move dependencies, data and unused skills out of this folder"
            found.notices.append(Notice(Reason(text, fix, root.path)))

    # A path that Codex does not take must not claim a file that it reaches by another.
    sightings.sort(key=lambda sighting: sighting[1].is_link or not sighting[0].is_searched)
    found.skills += [_skill(place, file, found) for place, file in loading.each_once(sightings)]
    _prefer_skills_to_commands(found.skills)
    return found


def written(path: str) -> str:
    return path.replace("\\", "/")


def _built_in(place: SearchPlace, traits: Traits) -> Iterator[Skill]:
    for name, builtin in traits.builtins.items():
        real = os.path.join(place.root.folder.real, name, SKILL_FILE)
        entry = Entry(name, Scope.BUILTIN, State.FULL, builtin_length=builtin.length)
        yield Skill(entry, place, written(real), real, builtin.filler)


def _skill(place: SearchPlace, file: Node, found: Discovery) -> Skill:
    root, folder = place.root.folder, file.parent or file
    namespace = place.plugin.name if place.plugin else found.namespaces.of(folder)
    prefix = f"{namespace}:" if namespace else ""
    folder_name = os.path.basename(folder.real)

    def read(source: SkillSource) -> Entry | Rejection:
        reading = parser.read(replace(source, folder_name=folder_name) if folder.is_link else source)
        if isinstance(reading, Rejection):
            return reading
        if len(prefix + reading.name) > MAX_QUALIFIED_NAME_LENGTH:
            text = f"with the plugin's name, the name is longer than {MAX_QUALIFIED_NAME_LENGTH} characters"
            return Rejection(text, "name", "shorten one")
        entry = _entry(prefix, reading, place, file)
        if source.openai_yaml is not None and entry.state is State.FULL:
            found.notices += _apply_policy(entry, file, source.openai_yaml)
        return entry

    entry = loading.load(file, read)
    if isinstance(entry, Rejection):
        entry = loading.dropped(prefix + folder.name, file, place.root, entry)
    path = root.real + str(file.path)[len(str(root.path)) :]
    return Skill(entry, place, written(path), file.real, entry.description or "")


def _entry(prefix: str, reading: Reading, place: SearchPlace, file: Node) -> Entry:
    entry = Entry(prefix + reading.name, place.root.scope, State.FULL, file, place.root, reading.description)
    if plugin := place.plugin:
        entry.is_command = place.root.folder.path == plugin.folder / plugins.COMMANDS_FOLDER
        if not place.is_searched:
            entry.state = State.HIDDEN if plugin.off else State.DROPPED
            entry.reason, entry.unpredictable = plugin.off or plugin.fault, plugin.depends_on_account
    return entry


def _apply_policy(entry: Entry, file: Node, openai_yaml: bytes) -> list[Notice]:
    def reason(text: str, fix: str, key: bytes) -> Reason:
        line = openai_yaml.count(b"\n", 0, openai_yaml.find(key)) + 1
        return Reason(text, fix, openai_path(file.path), line)

    implicit, products = b"allow_implicit_invocation", b"products"
    verdict = policy.read(openai_yaml)
    if verdict.for_other_products:
        text, fix = "`policy.products` leaves out Codex", "add `codex` to the list"
        entry.settle(State.HIDDEN, reason(text, fix, products))
    elif verdict.manual_only:
        text = "`policy.allow_implicit_invocation` is false, so only `$name` in a prompt starts it"
        fix = "set it to true if the model should start the skill"
        entry.settle(State.HIDDEN, reason(text, fix, implicit))
    elif verdict.fault and (key := next((key for key in (implicit, products) if key in openai_yaml), None)):
        text = f"openai.yaml is ignored, its policy included: {verdict.fault}"
        return [Notice(reason(text, "correct the file", key))]
    return []


def _prefer_skills_to_commands(skills: list[Skill]) -> None:
    """Equal names are otherwise all listed, but a plugin's command yields to its skill."""
    readable = [(s.place.plugin.folder, s.entry) for s in skills if s.place.plugin and s.text]
    native = {(plugin, entry.name): entry.file for plugin, entry in readable if not entry.is_command}
    for plugin, entry in readable:
        if entry.is_command and entry.state is State.FULL and (winner := native.get((plugin, entry.name))):
            text = "the plugin has a skill of the same name"
            entry.settle(State.SHADOWED, Reason(text, "rename one", winner.path))

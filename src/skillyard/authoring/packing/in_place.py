"""Making a collection's own folder a plugin. Its manifests are the author's, so they are edited."""

import os
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path

from skillyard.agents.packaging import PLUGIN_PARTS, Blueprint, Json, any_agents_statements, encoded
from skillyard.agents.settings import read_json
from skillyard.authoring.packing.gathering import Part, Skill, part_at
from skillyard.authoring.packing.options import Extras
from skillyard.authoring.packing.output import Record, in_the_way, read_record
from skillyard.authoring.packing.plugin import Plugin, manifests_of
from skillyard.changes.content import File, snapshot
from skillyard.changes.plan import Change, Step
from skillyard.errors import UnusableInput
from skillyard.inventory.fingerprints import alike, fingerprint
from skillyard.skill.findings import Finding, Place, Severity
from skillyard.skill.source import SKILL_FILE

SKILLS = "skills"
RELEASE_RECORD = ".skillyard-release.json"
"""Not the record of a packed folder, which would mark the skills here as copies."""


def other_parts(top: Path) -> list[Part]:
    """The hooks, commands and so on that agents load from a plugin's folder by themselves."""
    paths = (part.path.partition("/")[0] for part in PLUGIN_PARTS)
    return [part_at(top / path) for path in paths if os.path.exists(top / path)]


def too_deep(skills: Sequence[Skill], top: Path) -> Iterator[Finding]:
    for skill in (skill for skill in skills if skill.place.parent != top / SKILLS):
        message = "not every agent finds a plugin's skill at this depth"
        fix = f"move it to {SKILLS}/{skill.folder_name}, or pack into another folder"
        yield Finding("deep-skill", Severity.WARNING, Place(skill.place / SKILL_FILE), message, fix)


def change(
    summary: str, top: Path, plugin: Plugin, plain: Blueprint, extras: Extras, record: Record
) -> Change:
    """`plain` is the plugin without options. A field that they do not affect stays as the author has it."""
    written = read_record(top / RELEASE_RECORD).files
    manifests, defaults = manifests_of(plugin.blueprint), manifests_of(plain)
    sources = {path.resolve() for path in (*extras.settings, extras.hooks_file) if path}
    made, steps = {}, []
    for name, file in plugin.files.items():
        path = top / name
        if name.startswith(f"{SKILLS}/") or path.resolve() in sources:
            continue
        if not path.resolve().is_relative_to(top):
            raise in_the_way([path])
        before = snapshot(path)
        if isinstance(before, File) and name in defaults:
            file = _edited(path, before, manifests[name], defaults[name], plugin.blueprint)
        elif before == file and name not in written:
            continue
        elif before is not None and before != file and not _is_ours(path, written.get(name)):
            raise in_the_way([path])
        made[name] = file
        steps.append(Step(path, before, file))
    steps += _for_other_agents(top, plugin)
    path = top / RELEASE_RECORD
    return Change(summary, [*steps, Step(path, snapshot(path), record.listing(made))])


def _for_other_agents(top: Path, plugin: Plugin) -> Iterator[Step]:
    """Only the version, in the manifests of agents that Skillyard writes none for."""
    version = plugin.blueprint.version
    for manifest, _, about in any_agents_statements(top):
        path = manifest.path
        is_ours = path.relative_to(top).as_posix() in plugin.files
        if not is_ours and about.get("version", version) != version and path.resolve() == path:
            yield Step(path, snapshot(path), File(encoded(manifest.data | {"version": version})))


def _is_ours(path: Path, recorded: str | None) -> bool:
    return isinstance(found := snapshot(path), File) and alike(recorded, fingerprint(found))


def _edited(path: Path, before: File, wanted: Json, default: Json, plugin: Blueprint) -> File:
    manifest = read_json(path)
    if manifest.problem:
        raise UnusableInput(f"{manifest.problem.text}.")
    data = deepcopy(manifest.data)
    if "plugins" in wanted:
        data |= {key: value for key, value in wanted.items() if key not in data and key != "description"}
        _list(data, wanted["plugins"][0], plugin.version)
    else:
        _revise(data, wanted, default)
        data |= {"name": plugin.name, "version": plugin.version}
    return before if data == manifest.data else File(encoded(data))


def _list(marketplace: Json, wanted: Json, version: str) -> None:
    entries = marketplace["plugins"] if isinstance(marketplace["plugins"], list) else []
    listed = [entry for entry in entries if isinstance(entry, dict)]
    own = [entry for entry in listed if entry.get("source") in (wanted["source"], ".", "./")]
    for entry in own:
        if "version" in entry:
            entry["version"] = version
    if len(own) == 1:
        own[0]["name"] = wanted["name"]
    elif not own and all(entry.get("name") != wanted["name"] for entry in listed):
        marketplace["plugins"] = [*entries, wanted]


def _revise(data: Json, wanted: Json, default: Json) -> None:
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(data.get(key), dict):
            _revise(data[key], value, default.get(key, {}))
        elif key not in data or value != default.get(key):
            data[key] = value

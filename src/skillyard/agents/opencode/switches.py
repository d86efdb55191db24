"""`permission.skill`, in which the last matching pattern decides."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from skillyard.agents.editing.edits import Edits
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry
from skillyard.agents.opencode import config, permissions, places
from skillyard.agents.opencode.config import Origin
from skillyard.agents.settings import SettingsFile
from skillyard.agents.switching import Mode, NoSuchSwitch, Room

_RULES = ("permission", "skill")
_NAMES = ("opencode.jsonc", "opencode.json")  # strongest first


def switch(edits: Edits, entries: Sequence[Entry], mode: Mode, everywhere: bool) -> None:
    if mode not in (Mode.ON, Mode.OFF):
        raise NoSuchSwitch(mode)
    for name in dict.fromkeys(entry.name for entry in entries):
        if mode is Mode.ON:
            _remove_rules(edits, name, "deny")
        elif not everywhere:
            _remove_rules(edits, name, "allow", only_ours=True)
        settings = config.load(edits.environment)
        is_denied = permissions.denial(name, permissions.rules(settings)) is not None
        if is_denied == (mode is Mode.ON) or (everywhere and mode is Mode.OFF):
            _add_rule(edits, _own_file(edits, everywhere), name, "allow" if mode is Mode.ON else "deny")


def off(environment: AgentEnvironment, skills: Mapping[str, Path]) -> list[str]:
    rules = permissions.rules(config.load(environment))
    return [
        name
        for name in skills
        if permissions.denial(name, [rule for rule in rules if rule.pattern in _patterns(name)])
    ]


def room(edits: Edits) -> Room:
    return Room()


def _patterns(name: str) -> tuple[str, str]:
    """Both match the name. A pattern keeps its first place, so a taken one may not have the last word."""
    return name, f"{name} *"


def _add_rule(edits: Edits, file: SettingsFile, name: str, action: str) -> None:
    if any(file.get(str, *_RULES, pattern) == action for pattern in _patterns(name)):
        return
    for keys in (_RULES[:1], _RULES):
        if for_all := file.get(str, *keys):
            edits.set(file, keys, {"*": for_all})
    taken = SettingsFile(file.path, config.load(edits.environment).merged).get(dict, *_RULES) or {}
    plain, other = _patterns(name)
    edits.set(file, [*_RULES, plain if taken.get(name, action) == action else other], action)


def _remove_rules(edits: Edits, name: str, action: str, *, only_ours: bool = False) -> None:
    for layer in config.load(edits.environment).layers:
        file = layer.file
        if layer.origin is not Origin.FILE or not edits.may_edit(file.path):
            continue
        for keys in ((*_RULES, pattern) for pattern in _patterns(name)):
            if file.get(str, *keys) == action and not (only_ours and edits.original(file, keys)):
                edits.remove(file, keys)
        for table in (_RULES, _RULES[:1]):
            before = edits.original(file, table)
            now = edits.environment.reader.jsonc(file.path).get(dict, *table)
            if isinstance(before, str) and now == {"*": before}:
                edits.set(file, table, before)


def _own_file(edits: Edits, everywhere: bool) -> SettingsFile:
    """The strongest file that exists, or else a new `opencode.json`."""
    environment = edits.environment
    if everywhere or places.project_config_is_off(environment):
        folders = [places.global_folder(environment)]
    else:
        folders = [edits.root / ".opencode", edits.root]
    found = [environment.reader.jsonc(folder / name) for folder in folders for name in _NAMES]
    return next((file for file in found if file.text or file.problem), found[-1])

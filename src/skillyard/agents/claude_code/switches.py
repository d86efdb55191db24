"""`skillOverrides`, and the share of the context window that the listing may take."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from skillyard.agents.claude_code import budget, places, settings
from skillyard.agents.editing.edits import Cannot, Edits
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Scope
from skillyard.agents.settings import SettingsFile
from skillyard.agents.switching import Mode, Room, Setting

_OVERRIDES = "skillOverrides"
_LOCAL = ".claude/settings.local.json"
_FRACTIONS = [thousandths / 1000 for thousandths in range(1, 101)]


def switch(edits: Edits, entries: Sequence[Entry], mode: Mode, everywhere: bool) -> None:
    if any(entry.scope is Scope.PLUGIN for entry in entries):
        if mode is Mode.ON:
            return
        raise Cannot("it has no switch for one skill of a plugin; `claude plugin disable` turns off all")
    personal = places.config_folder(edits.environment) / "settings.json"
    own = _read(edits, personal) if everywhere else _local(edits)
    files = settings.load(edits.environment).files
    names = dict.fromkeys(entry.name for entry in entries)
    if mode is Mode.ON:
        for name in names:
            _lift(edits, (_OVERRIDES, name), files, own)
        return
    state = "user-invocable-only" if mode is Mode.MANUAL_ONLY else mode.value
    edits.update(own, [_OVERRIDES], dict.fromkeys(names, state))
    for stronger in files[[file.path for file in files].index(own.path) + 1 :]:
        for name in names if stronger.path.is_relative_to(edits.root) else ():
            if stronger.get(str, _OVERRIDES, name):
                edits.remove(stronger, [_OVERRIDES, name])


def off(environment: AgentEnvironment, skills: Mapping[str, Path]) -> list[str]:
    states = {key: setting.value for key, setting in settings.load(environment).table(_OVERRIDES).items()}
    return [name for name, file in skills.items() if states.get(file.parent.name, states.get(name)) == "off"]


def room(edits: Edits) -> Room:
    allowance = budget.allowance(settings.load(edits.environment))
    if allowance.source == budget.BUDGET_VARIABLE:
        return Room(demotion=Mode.NAME_ONLY)
    file, now = _local(edits), allowance.setting.value or budget.DEFAULT_FRACTION
    budgets = [Setting(file, [budget.FRACTION_KEY], fraction) for fraction in _FRACTIONS if fraction > now]
    return Room(budgets=budgets, demotion=Mode.NAME_ONLY)


def _lift(edits: Edits, keys: tuple[str, str], files: list[SettingsFile], own: SettingsFile) -> None:
    if own.problem:
        edits.set(own, keys, "on")  # refused, with the cause
    managed = settings.managed_paths(edits.environment)
    for file in reversed(files):
        if (state := file.get(str, *keys)) == "on":
            return
        if state is None:
            continue
        if file.path in managed or not edits.may_edit(file.path):
            edits.set(own, keys, "on")
            return
        if edits.original(file, keys) == "on":
            edits.set(file, keys, "on")
            return
        edits.remove(file, keys)


def _local(edits: Edits) -> SettingsFile:
    """The checkout's local file is the only one of a project's that counts in its subfolders too."""
    if not edits.environment.personal:  # for the whole team
        return _read(edits, edits.root / ".claude/settings.json")
    checkout = places.main_checkout(edits.environment)
    folder = checkout if checkout and checkout.is_relative_to(edits.root) else edits.environment.cwd
    return _read(edits, folder / _LOCAL)


def _read(edits: Edits, path: Path) -> SettingsFile:
    file = edits.environment.reader.json(path)
    return replace(file, problem=file.problem or next(iter(settings.invalid_values(file)), None))

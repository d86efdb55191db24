"""Puts the hook and the server into a settings file, and takes them out again."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from skillyard.agents.editing.draft import SettingsDraft
from skillyard.agents.hooking import SERVER_OPTION, TEAM_SERVER_NAME, TOKEN_VARIABLE, Default, Hook, Server
from skillyard.agents.settings import Keys

SettingsEntry = Hook | Server | Default

_TARGETS = ("url", "command", "shell")


class Edit(NamedTuple):
    action: str
    """`add`, `update`, `remove`, or `keep` for something of the user's that stands in our place."""
    what: str
    value: Any = None


def add(draft: SettingsDraft, entries: Sequence[SettingsEntry]) -> list[Edit]:
    """What is there already keeps its place and the user's own fields. Only its target is put right."""
    edits = []
    for entry in entries:
        if isinstance(entry, Default):
            if draft.get([entry.key]) is None:
                draft.set([entry.key], entry.value)
                edits.append(Edit("add", _name(entry), entry.value))
        elif any(_places(draft, entry)):
            edits += _repair(draft, entry)
        elif isinstance(entry, Hook):
            _add_hook(draft, entry)
            edits.append(Edit("add", _name(entry), entry.group))
        elif draft.get([entry.table, entry.name]) is None:
            draft.set([entry.table, entry.name], entry.fields)
            edits.append(Edit("add", _name(entry), entry.fields))
        else:
            edits.append(Edit("keep", _name(entry)))
    return edits


def remove(draft: SettingsDraft, entries: Sequence[SettingsEntry], original: SettingsDraft) -> list[Edit]:
    """What is left empty goes too, unless `original` had it."""
    edits = []
    for entry in entries:
        if isinstance(entry, Default):
            if draft.get([entry.key]) == entry.value and original.get([entry.key]) is None:
                draft.remove([entry.key])
                edits.append(Edit("remove", _name(entry)))
            continue
        for keys in reversed(list(_places(draft, entry))):
            edits.append(Edit("remove", _name(entry)))
            _take_out(draft, entry, keys, keep=lambda above: original.get(above) is not None)
    return edits


def _repair(draft: SettingsDraft, entry: Hook | Server) -> Iterator[Edit]:
    if isinstance(entry, Hook):
        for keys in reversed(_repeats(draft, entry)):
            _take_out(draft, entry, keys, keep=lambda above: True)
            yield Edit("remove", f"a repeat of {_name(entry)}")
    fields = entry.handler if isinstance(entry, Hook) else entry.fields
    for keys in list(_places(draft, entry)):
        for target in (name for name in _TARGETS if name in fields):
            if draft.get([*keys, target]) != fields[target]:
                draft.set([*keys, target], fields[target])
                yield Edit("update", _name(entry), fields[target])


def _repeats(draft: SettingsDraft, hook: Hook) -> list[Keys]:
    found = list(hook.found_in(draft.data))
    matchers = [group.get("matcher") for _, group, _ in found]
    return [keys for number, (keys, _, _) in enumerate(found) if matchers[number] in matchers[:number]]


def _take_out(draft: SettingsDraft, entry: Hook | Server, keys: Keys, keep: Callable[[Keys], bool]) -> None:
    if isinstance(entry, Hook) and len(draft.get(keys[:-1])) == 1:
        is_last = keys[2] == len(draft.get(keys[:2])) - 1
        if entry.is_known_by_position and not is_last:
            draft.remove(keys)  # the empty group holds the position
            return
        keys = keys[:-2]
    draft.prune(keys, keep=keep)


def _add_hook(draft: SettingsDraft, hook: Hook) -> None:
    keys = ("hooks", hook.event)
    groups, emptied = draft.get(keys), {**hook.group, "hooks": []}
    if isinstance(groups, list) and emptied in groups:
        draft.append([*keys, groups.index(emptied), "hooks"], hook.handler)
    else:
        draft.append(keys, hook.group)


def _places(draft: SettingsDraft, entry: Hook | Server) -> Iterator[Keys]:
    if isinstance(entry, Hook):
        yield from (keys for keys, _, _ in entry.found_in(draft.data))
        return
    keys = (entry.table, entry.name)
    words = draft.get([*keys, "args"]) or draft.get([*keys, "command"])
    names_token = entry.name == TEAM_SERVER_NAME and TOKEN_VARIABLE in str(draft.get(keys))
    if names_token or (isinstance(words, list) and SERVER_OPTION in words):
        yield keys


def _name(entry: SettingsEntry) -> str:
    if isinstance(entry, Default):
        return entry.key
    return f"hooks.{entry.event}" if isinstance(entry, Hook) else f"{entry.table}.{entry.name}"

"""Puts the hook and the server into a settings file, and takes them out again."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from skillyard.agents.hooking import SERVER_NAME, SERVER_OPTION, Hook, Keys, Server
from skillyard.editing.draft import Draft


class Edit(NamedTuple):
    action: str
    """`add`, `update`, `remove`, or `keep` for something of the user's that stands in our place."""
    what: str
    value: Any = None


def add(draft: Draft, entries: Sequence[Hook | Server]) -> list[Edit]:
    """What is there already keeps its place and the user's own fields. Only its program is put right."""
    edits = []
    for entry in entries:
        places = list(_places(draft, entry))
        if places:
            command = (entry.handler if isinstance(entry, Hook) else entry.fields)["command"]
            for keys in places:
                if draft.get([*keys, "command"]) != command:
                    draft.set([*keys, "command"], command)
                    edits.append(Edit("update", _name(entry), command))
        elif isinstance(entry, Hook):
            draft.append(["hooks", entry.event], entry.group)
            edits.append(Edit("add", _name(entry), entry.group))
        elif draft.get([entry.table, SERVER_NAME]) is None:
            draft.set([entry.table, SERVER_NAME], entry.fields)
            edits.append(Edit("add", _name(entry), entry.fields))
        else:
            edits.append(Edit("keep", _name(entry)))
    return edits


def remove(draft: Draft, entries: Sequence[Hook | Server], original: Draft) -> list[Edit]:
    """What is left empty goes too, unless `original` had it."""
    edits = []
    for entry in entries:
        for keys in reversed(list(_places(draft, entry))):
            if isinstance(entry, Hook) and len(draft.get(keys[:-1])) == 1:
                keys = keys[:-2]  # the whole group
            draft.remove(keys)
            for above in (keys[:length] for length in range(len(keys) - 1, 0, -1)):
                if draft.get(above) in ({}, []) and original.get(above) is None:
                    draft.remove(above)
            edits.append(Edit("remove", _name(entry)))
    return edits


def _places(draft: Draft, entry: Hook | Server) -> Iterator[Keys]:
    if isinstance(entry, Hook):
        yield from (keys for keys, _, _ in entry.found_in(draft.data))
        return
    keys = (entry.table, SERVER_NAME)
    words = draft.get([*keys, "args"]) or draft.get([*keys, "command"])
    if isinstance(words, list) and SERVER_OPTION in words:
        yield keys


def _name(entry: Hook | Server) -> str:
    return f"hooks.{entry.event}" if isinstance(entry, Hook) else f"{entry.table}.{SERVER_NAME}"

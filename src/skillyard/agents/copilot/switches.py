"""`disabledSkills`, and `disable-model-invocation`. The budget can be raised only in the environment."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from skillyard.agents import marked_yaml
from skillyard.agents.copilot import settings
from skillyard.agents.editing.edits import Cannot, Edits
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Scope
from skillyard.agents.switching import Mode, NoSuchSwitch, Room
from skillyard.skill import fences


def switch(edits: Edits, entries: Sequence[Entry], mode: Mode, everywhere: bool) -> None:
    if mode is Mode.NAME_ONLY:
        raise NoSuchSwitch(mode)
    config = settings.load(edits.environment)
    is_there = settings.DISABLED in config.user.data
    key = settings.spelling(config.user, settings.DISABLED) if is_there else settings.DISABLED
    names = dict.fromkeys(entry.name for entry in entries)
    disabled = config.user.get(list, settings.DISABLED) or []
    if mode is Mode.OFF:
        edits.extend(config.user, [key], [name for name in names if name not in disabled])
        return
    for index, name in reversed(list(enumerate(disabled))):
        if name in names:
            edits.remove(config.user, [key, index])
    for entry, file in ((entry, entry.file.path) for entry in entries if entry.file):
        text = edits.text(file)
        if mode is Mode.ON:
            edits.write(file, marked_yaml.unmarked(text))
        elif entry.scope in (Scope.PROJECT, Scope.PERSONAL) and (bounds := fences.find(text)):
            fields = marked_yaml.marked(
                text[bounds.start : bounds.end], ("disable-model-invocation",), "true"
            )
            edits.write(file, text[: bounds.start] + fields + text[bounds.end :])
        else:
            raise Cannot("its switch for that is in the frontmatter, which is missing or not yours")


def off(environment: AgentEnvironment, skills: Mapping[str, Path]) -> list[str]:
    disabled = settings.load(environment).disabled
    return [name for name in skills if name in disabled]


def room(edits: Edits) -> Room:
    return Room()

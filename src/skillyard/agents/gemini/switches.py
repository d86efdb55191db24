"""`skills.disabled`. The lists of all files add up, so a project cannot bring back what the home hides."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from skillyard.agents.editing.edits import Edits
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.gemini import files, settings
from skillyard.agents.listing import Entry, Scope
from skillyard.agents.switching import Mode, NoSuchSwitch, Room


def switch(edits: Edits, entries: Sequence[Entry], mode: Mode, everywhere: bool) -> None:
    if mode not in (Mode.ON, Mode.OFF):
        raise NoSuchSwitch(mode)
    environment = edits.environment
    user, project = files.user_settings(environment), files.project_settings(environment)
    names = {entry.name.lower(): entry.name for entry in entries}
    if mode is Mode.ON:
        for file in {user.path: user, project.path: project}.values():
            for index, name in reversed(list(enumerate(file.get(list, *settings.DISABLED) or ()))):
                if str(name).lower() in names:
                    edits.remove(file, [*settings.DISABLED, index])
        return
    # In an untrusted folder the project's settings do not count, but then neither do its skills.
    config = settings.load(environment)
    is_own = all(entry.scope is Scope.PROJECT for entry in entries)
    file = user if everywhere or (config.distrust and not is_own) else project
    there = {name.lower() for one in (user, file) for name in config.disabled(one)}
    edits.extend(file, settings.DISABLED, [name for folded, name in names.items() if folded not in there])


def off(environment: AgentEnvironment, skills: Mapping[str, Path]) -> list[str]:
    config = settings.load(environment)  # it lacks the project's file where the folder is not trusted
    disabled = {
        *config.disabled_skills(),
        *map(str.lower, config.disabled(files.project_settings(environment))),
    }
    return [name for name in skills if name.lower() in disabled]


def room(edits: Edits) -> Room:
    return Room()

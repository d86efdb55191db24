"""What the agents would list once some edits are saved."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

from skillyard.agents.agent import Agent
from skillyard.agents.editing.edits import Edits
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Listing
from skillyard.agents.settings import SettingsReader
from skillyard.changes.plan import Change
from skillyard.skill.disk import Disk, Node


def predict(agent: Agent, environment: AgentEnvironment, contents: Mapping[str, bytes]) -> Listing:
    if any(path.endswith((".md", ".yaml")) for path in contents):
        environment = replace(environment, disk=_PlannedDisk(contents))
    return agent.predictor.predict(replace(environment, reader=SettingsReader(planned=contents)))


def by_file(listing: Listing) -> dict[str, Entry]:
    return {entry.file.real: entry for entry in reversed(listing.entries) if entry.file}


def later(entries: list[Entry], listing: Listing) -> list[Entry]:
    """What has become of these entries in a later listing."""
    now = by_file(listing)
    return [now.get(entry.file.real, entry) for entry in entries if entry.file]


def change_of(summary: str, all_edits: Iterable[Edits]) -> Change:
    parts = [edits.steps() for edits in all_edits]
    tidy = sorted({folder for _, folders in parts for folder in folders}, reverse=True)
    return Change(summary, [step for steps, _ in parts for step in steps], tidy=tidy)


class _NewEntry(NamedTuple):
    """As much of `os.DirEntry` as a node asks for."""

    name: str
    holds_more: bool

    def is_symlink(self) -> bool:
        return False

    def is_dir(self) -> bool:
        return self.holds_more

    def is_file(self) -> bool:
        return not self.holds_more


class _PlannedDisk(Disk):
    def __init__(self, contents: Mapping[str, bytes]):
        super().__init__(unsaved=contents)
        self._planned = contents

    def entries(self, folder: Node) -> list[os.DirEntry[str]]:
        found = {entry.name: entry for entry in super().entries(folder)}
        prefix = os.path.join(folder.real, "")
        for path in (path for path in self._planned if path.startswith(prefix)):
            name, *rest = Path(path.removeprefix(prefix)).parts
            found.setdefault(name, cast("os.DirEntry[str]", _NewEntry(name, bool(rest))))
        return [found[name] for name in sorted(found)]

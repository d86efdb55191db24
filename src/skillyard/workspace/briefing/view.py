"""What an index is built for, and where it is kept."""

import os
import zlib

from skillyard.agents import protocol
from skillyard.util import folders

NOTES = "notes"
"""Rules and memories alone, which is quick to check. It is all that a tool call needs."""
BRIEFING = "briefing"
"""Those, and the skills that one agent may use."""
ITEMS = "items"
"""The inventory's skills, rules and memories, all of them ranked."""
EVERY_SKILL = "every skill"
"""Also the skills that are attached to no folder, and every agent's plugins, commands and rule files."""


class View:
    """For an agent that starts in `folder`. Without one, no agent's settings or plugins count."""

    def __init__(
        self, root: str, folder: str, agent_id: str | None, personal: bool = True, holds: str = BRIEFING
    ):
        self.layout = 11
        """Raise it when the records change."""
        self.root = os.path.realpath(root)
        self.folder = os.path.realpath(folder)
        self.agent_id = agent_id
        self.program_folder = protocol.program_folder(agent_id) if agent_id and holds != NOTES else None
        self.personal = personal
        self.holds = holds

    @property
    def family(self) -> str:
        """Starts the names of the indexes that hold much the same."""
        return _short((self.root, self.personal, self.holds == NOTES))

    @property
    def file(self) -> str:
        name = f"{self.family}-{_short((self.folder, self.agent_id, self.holds))}.sqlite"
        return os.path.join(folders.cache("briefings"), name)

    def fits(self, built_for: object, variables: dict[str, str | None]) -> bool:
        return built_for == vars(self) and all(os.environ.get(name) == old for name, old in variables.items())


def _short(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"

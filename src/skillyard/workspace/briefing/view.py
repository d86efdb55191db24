"""What an index is built for, and where it is kept."""

import os
import zlib

from skillyard.util import folders


class View:
    def __init__(self, root: str, folder: str, agent_id: str | None, personal: bool, skills: bool):
        self.layout = 5
        """Raise it when the records change."""
        self.root = root
        self.folder = folder
        self.agent_id = agent_id
        self.personal = personal
        self.skills = skills

    @property
    def family(self) -> str:
        """Starts the names of the indexes that hold much the same."""
        return _short((self.root, self.personal, self.skills))

    @property
    def file(self) -> str:
        name = f"{self.family}-{_short((self.folder, self.agent_id))}.sqlite"
        return os.path.join(folders.cache("briefings"), name)


def _short(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"

"""Plugin manifests. One puts its name before every skill below it, whether or not the plugin is installed."""

import os
from pathlib import Path

from skillyard.agents.rust import WHITESPACE
from skillyard.agents.settings import FROM_DISK, SettingsFile, SettingsReader
from skillyard.skill.disk import Node

MANIFEST_FILE = "plugin.json"
MANIFEST_FOLDERS = (".codex-plugin", ".claude-plugin", ".cursor-plugin")


def manifest_in(folder: str | Path, reader: SettingsReader = FROM_DISK) -> SettingsFile | None:
    """The first one that exists. Codex tries no other if it is broken."""
    paths = [os.path.join(folder, name, MANIFEST_FILE) for name in MANIFEST_FOLDERS]
    if reader.before_reading:  # one that appears later renames the skills
        for path in paths:
            reader.before_reading(Path(path))
    return next((reader.json(Path(path), bom=False) for path in paths if os.path.isfile(path)), None)


def name_in(manifest: SettingsFile, folder_name: str) -> str | None:
    """None if Codex cannot read the manifest."""
    name = manifest.data.get("name", "")
    if manifest.problem or not manifest.text.strip() or not isinstance(name, str):
        return None
    return name if name.strip(WHITESPACE) else folder_name


class Namespaces:
    def __init__(self, reader: SettingsReader):
        self._reader = reader
        self.manifests: list[SettingsFile] = []
        """All that were looked at."""
        self._by_folder: dict[str, str | None] = {}

    def of(self, folder: Node) -> str | None:
        """The name in the nearest readable manifest at or above where a folder really lies."""
        has_own = any(name in folder.children for name in MANIFEST_FOLDERS)
        place = folder.real if has_own else os.path.dirname(folder.real)
        passed = []
        while place not in self._by_folder:
            passed.append(place)
            name, above = self._declared_in(place), os.path.dirname(place)
            if name or above == place:
                self._by_folder[place] = name
            else:
                place = above
        self._by_folder.update(dict.fromkeys(passed, self._by_folder[place]))
        return self._by_folder[place]

    def _declared_in(self, folder: str) -> str | None:
        if manifest := manifest_in(folder, self._reader):
            self.manifests.append(manifest)
            return name_in(manifest, os.path.basename(folder))
        return None

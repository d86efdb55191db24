"""The skills that need not be read again after a change.

They are hidden from the inventory and the agents, which then read only the rest. That gives the same records
as a full reading, since one skill affects another only by sharing a name with it, or by holding it.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from skillyard.skill.disk import Disk, Node
from skillyard.workspace.briefing.records import Skill

Sightings = Mapping[str, Collection[str]]
"""By each folder in which a skill was come across, the names that it has there and its real path."""


class Kept:
    def __init__(self, skills: Iterable[Skill] = ()) -> None:
        self.skills = {skill.file: skill for skill in skills if skill.places}
        self._owners = {place: skill.file for skill in self.skills.values() for place in skill.places}
        self._unmet = set(self._owners)
        self.with_links: set[str] = set()
        """Folders that link to a folder. Agents follow such a link only if no other path led there first."""

    def hides(self, place: str) -> bool:
        self._unmet.discard(place)
        return self._owners.get(place) in self.skills

    def give_up_around(self, path: str) -> bool:
        """Gives up the skill in which a changed path lies. False if there is none."""
        owners = self._owners.keys() & _with_parents([path])
        for place in owners:
            self.skills.pop(self._owners[place], None)
        return bool(owners)

    def give_up_after(self, sightings: Sightings) -> bool:
        """Gives up those that a reading did not get to, or whose names or folders it met in another skill."""
        names = {name for own in sightings.values() for name in own}
        inside = tuple(os.path.join(place, "") for place in sightings)
        affected = [
            file
            for file, skill in self.skills.items()
            if not names.isdisjoint(skill.names)
            or any(place in self._unmet or place.startswith(inside) for place in skill.places)
        ]
        for file in affected:
            del self.skills[file]
        return bool(affected)


class DiskWithout(Disk):
    """Lists no skill that is kept."""

    def __init__(self, kept: Kept, hides: Callable[[str], bool] | None = None):
        super().__init__(keep_contents=False, hides=hides)
        self._kept = kept

    def entries(self, folder: Node) -> list[os.DirEntry[str]]:
        prefix = os.path.join(folder.path, "")
        entries = [entry for entry in super().entries(folder) if not self._kept.hides(prefix + entry.name)]
        if any(entry.is_symlink() and os.path.isdir(entry) for entry in entries):
            self._kept.with_links.add(str(folder.path))
        return entries


def mark_independent(places: Mapping[Skill, set[str]], sightings: Sightings, needed: Iterable[str]) -> None:
    """Sets `places` and `names` of the skills that can be kept. None of those may hold a `needed` path."""
    names = {skill: {name for place in own for name in sightings[place]} for skill, own in places.items()}
    others = (sightings[place] for place in set(sightings).difference(*places.values()))
    counts = Counter(name for own in (*names.values(), *others) for name in own)
    holders = _with_parents({*needed, *map(os.path.dirname, sightings)})
    for skill, own in places.items():
        if holders.isdisjoint(own) and all(counts[name] == 1 for name in names[skill]):
            skill.places = {place: _inode(place) for place in sorted(own)}
            skill.names = sorted(names[skill])


def is_in_place(skill: Skill) -> bool:
    """Once a folder has changed, a link to the skill may lead elsewhere."""
    return all(_inode(place) == inode for place, inode in skill.places.items())


def _inode(place: str) -> int | None:
    try:
        return os.stat(place).st_ino
    except OSError:
        return None


def _with_parents(paths: Iterable[str]) -> set[str]:
    return {str(place) for path in paths for place in (path, *Path(path).parents)}

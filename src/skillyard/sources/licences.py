"""The licence under which a source gives a skill that has none in its own folder."""

import re
from functools import cache

from skillyard.sources.discovery import above
from skillyard.sources.tree import Tree, joined

_ENDING = r"([-_.](mit|apache|bsd|[al]?gpl|mpl|cc)[\w-]*(\.\d)?)?(\.md|\.txt|\.rst)?"
_LICENCE = re.compile(rf"((mit-|un)?licen[cs]e|copying){_ENDING}", re.IGNORECASE)
_NOTICE = re.compile(rf"notice{_ENDING}", re.IGNORECASE)  # some licences require that it goes along


def is_licence(name: str) -> bool:
    return bool(_LICENCE.fullmatch(name) or _NOTICE.fullmatch(name))


class Licences:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        # All the skills of a folder ask about that folder, which has a name for each of them.
        self._names_in = cache(lambda folder: list(filter(is_licence, tree.folders.get(folder, ()))))

    def paths_for(self, skill_folder: str) -> dict[str, str]:
        """The files of the nearest folder above it that has a licence, by their names."""
        own = {name.lower() for name in self._names_in(self._tree.find(skill_folder) or "")}
        if any(map(_LICENCE.fullmatch, own)):
            return {}
        for folder in above(skill_folder):
            names = (name for name in self._names_in(folder) if name.lower() not in own)
            paths = {name: path for name in names if self._tree.file(path := joined(folder, name))}
            if any(map(_LICENCE.fullmatch, paths)):
                return paths
        return {}
